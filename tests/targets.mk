# Tests on other processors and with other programs. Each needs packages of its own, as in `make deps test-mqtt`.
.PHONY: test-cortex-m7 test-arm64 test-fmu test-mqtt

test-standalone: $(BUILD)/sheave

test-cortex-m7: $(BUILD)/tests/standalone $(BUILD)/sheave
	@for level in -O2 -Os; do ON_CORTEX_M7=$$level SHEAVE=$(abspath $(BUILD))/sheave CK_DEFAULT_TIMEOUT=300 $< || exit; done

# FMPY is a Python that has FMPy, which Debian does not package.
FMPY ?= python3
test-fmu: $(BUILD)/sheave
	@SHEAVE=$(abspath $<) $(FMPY) -B tests/fmu/test_fmu.py

test-mqtt: $(BUILD)/sheave
	@SHEAVE=$(abspath $<) python3 -B tests/mqtt/test_mqtt.py

# The tests that need nothing but the library, built for 64-bit Arm and run under QEMU.
ARM64_SUPPORT  := main rig snapshots allocations cart rail
BEYOND_LIBRARY := "(io|analysis|workbench|report|export|cli)/|jansson|lapacke|sheave/workbench|"support/(?!(suite|hoist|$(subst $() ,|,$(ARM64_SUPPORT)))\.h)
ARM64_TESTS     = $(patsubst tests/test_%.c,arm64-%,$(shell grep -LP '$(BEYOND_LIBRARY)' tests/test_*.c))
ARM64_ROOT     := $(abspath $(BUILD))/arm64-packages
ARM64_LIBS     := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu
ARM64_INCLUDES := $(ARM64_ROOT)/usr/include $(ARM64_ROOT)/usr/include/aarch64-linux-gnu/openblas-pthread

$(ARM64_ROOT)/unpacked: tests/arm64.sh
	bash $< $(@D) libyaml-dev check libsubunit-dev libopenblas-pthread-dev
	@touch $@

test-arm64: $(ARM64_ROOT)/unpacked
	@$(MAKE) BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc PACKAGE_FLAGS='$(ARM64_INCLUDES:%=-isystem %)' \
	    ARM64_LIBS=$(ARM64_LIBS) CFLAGS='$(filter-out -g,$(CFLAGS))' $(ARM64_TESTS)

$(BUILD)/tests/library.a: $(LIBRARY_OBJECTS) $(call objects,$(ARM64_SUPPORT:%=tests/support/%.c))
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/%.arm64: $(BUILD)/objects/tests/test_%.o $(BUILD)/tests/library.a
	@$(LINK) $^ $(addprefix $(ARM64_LIBS)/,libyaml.a libcheck_pic.a libsubunit.a openblas-pthread/libopenblas.a) -lm -o $@

arm64-%: $(BUILD)/tests/%.arm64
	@OPENBLAS_NUM_THREADS=1 CK_DEFAULT_TIMEOUT=600 qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu $<
