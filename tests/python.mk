# The Python package's tests. Those of bags need BAG_PYTHON, a Python with rosbags and matplotlib, and Debian's rosbag.
BAG_PYTHON ?= python3
UNITTEST    = -B -m unittest discover -q $(if $(ONLY),-k $(ONLY))

.PHONY: test-python test-bags
test: test-python

test-python test-bags test-docs: python
test-python test-bags test-docs: export PYTHONPATH = $(abspath $(BUILD)/python):$(abspath tests/python)
test-python test-bags test-docs: export MPLBACKEND = agg
test-python test-bags: export OPENBLAS_NUM_THREADS = 1
test-python test-bags: export SHEAVE = $(abspath $(BUILD))/sheave

test-python: $(BUILD)/sheave
	@$(PYTHON) $(UNITTEST) -s tests/python

test-bags: $(BUILD)/sheave
	@ROSBAG_PYTHON=$(PYTHON) $(BAG_PYTHON) $(UNITTEST) -s tests/bags
