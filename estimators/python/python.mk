# `make python` lays the package out with its libraries in build/python/, which can go on PYTHONPATH or into a wheel.
PYTHON_PACKAGE := $(BUILD)/python/sheave
PYTHON_SOURCES := $(wildcard estimators/python/sheave/*.py) estimators/python/sheave/py.typed
PYTHON_FILES   := $(PYTHON_SOURCES:estimators/%=$(BUILD)/%) \
                  $(addprefix $(PYTHON_PACKAGE)/libraries/,libsheave.so libsheave-workbench.so packages.txt)

.PHONY: python sdist
python: $(PYTHON_FILES)

$(PYTHON_PACKAGE)/libraries/%.so: $(BUILD)/%.so
	@install -D -m 644 $< $@

# For the message that tells what to install, where a wheel meets a system that lacks a library.
$(PYTHON_PACKAGE)/libraries/packages.txt: lib/packaging/deps.mk
	@mkdir -p $(@D)
	@sed -n '/^BUILD_PACKAGES/,/[^\\]$$/p' $< | grep -oE '\b[a-z0-9-]*lib[a-z0-9-]*' | xargs > $@

$(PYTHON_PACKAGE)/%: estimators/python/sheave/%
	@install -D -m 644 $< $@

sdist:
	@BUILD=$(BUILD) python3 -B estimators/python/sheave_build.py
