# Each tests/test_NAME.c is one program, run from the project's root. `make test-NAME` runs one.
# The slowest come first, so that none is left running alone at the end.
SLOW_TESTS   := observer_conformance compiled docs standalone late
TEST_NAMES   := $(SLOW_TESTS) $(filter-out $(SLOW_TESTS),$(patsubst tests/test_%.c,%,$(wildcard tests/test_*.c)))
TESTS        := $(TEST_NAMES:%=test-%)
TEST_SUPPORT := $(call objects,$(call sources,tests/support)) $(call wide_objects,$(call sources,tests/support))
TEST_LIBS     = $(shell pkg-config --libs check)
PYTHON       ?= /usr/bin/python3

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/%: $(BUILD)/objects/tests/test_%.o $(BUILD)/tests/support.a $(BUILD)/internal.a
	@$(LINK) $^ $(TEST_LINK_FLAGS) $(COMMAND_LIBS) $(TEST_LIBS) -o $@

$(BUILD)/tests/cli_faults: TEST_LINK_FLAGS = $(patsubst %,-Xlinker --wrap=sheave_%,model_load model_parse observer_create)
$(BUILD)/tests/parallel: TEST_LINK_FLAGS = -Xlinker --wrap=pthread_create

.PHONY: test test-code test-sanitizers test-packages stage $(TESTS)
test: $(TESTS)

$(TESTS): test-%: $(BUILD)/tests/%
	@SHEAVE=$(abspath $(BUILD))/sheave OPENBLAS_NUM_THREADS=1 CK_DEFAULT_TIMEOUT=120 $(TEST_ENVIRONMENT) $<

# The tests named cli_* run the command.
$(filter test-cli_%,$(TESTS)): $(BUILD)/sheave

# These meet Sheave as its users do: installed, here under build/stage/.
INSTALLED_TESTS := test-docs test-installed
STAGE           := $(abspath $(BUILD))/stage

$(INSTALLED_TESTS): stage
$(INSTALLED_TESTS): TEST_ENVIRONMENT = PKG_CONFIG_PATH="$(STAGE)/lib/pkgconfig:$$PKG_CONFIG_PATH" \
    LD_LIBRARY_PATH="$(STAGE)/lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" PATH="$(STAGE)/tools:$$PATH"

# The stage's cc does not optimise, which would take most of the tests' time. test-fmu and test-cli_native let it.
# It calls the system's own, since a cache such as ccache would find the stage's on the PATH and loop.
wrap = printf '\#!/bin/sh\nexec %s "$$@" $(3)\n' "$(2)" | install -D /dev/stdin $(STAGE)/tools/$(1)
stage: installable
	@rm -rf $(STAGE)
	@$(MAKE) -s install DESTDIR= PREFIX=$(STAGE) LIBDIR=$(STAGE)/lib LDCONFIG=true
	@$(call wrap,python3,$$(command -v $(PYTHON)))
	@$(call wrap,cc,$$(command -pv cc),-O0 -Dalways_inline=)

test-code: $(filter-out $(INSTALLED_TESTS),$(TESTS))

# The vector kernels take most of these tests' time, so they alone are worth optimising fully.
SANITIZED = -O1 -g1 -fno-omit-frame-pointer $(filter -Werror,$(CFLAGS)) -fno-sanitize-recover=all
# Their usual status, 1, would pass for the command's refusal of bad input.
test-sanitizers: export ASAN_OPTIONS = exitcode=99
test-sanitizers: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
test-sanitizers:
	@$(MAKE) BUILD=$(BUILD)/address CFLAGS='$(SANITIZED) -fsanitize=address,undefined' KERNEL_CFLAGS=-O2 test-code

# These build the same sources four times, so they share a compiler cache. It starts empty. Their -I flags differ only
# in the build folder, and each header's content is still checked.
test-packages: export CCACHE_IGNOREOPTIONS = -I*
test-packages: export CCACHE_DEPEND = 1
test-packages: export PATH := /usr/lib/ccache:$(PATH)
test-packages: export CCACHE_DIR = $(abspath $(BUILD))/packages-cache
test-packages:
	@rm -rf "$$CCACHE_DIR"
	+@bash tests/packages.sh
	+@PYTHON=$(PYTHON) bash tests/python/packages.sh
