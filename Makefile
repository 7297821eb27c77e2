# Sheave. `make` builds the command and the libraries into build/; docs/install.md lists the other targets.
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifneq ($(filter deps,$(MAKECMDGOALS)),)
include lib/packaging/deps.mk # installs, then starts make afresh for the other goals
else

BUILD  ?= build
CFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/.*define SHEAVE_VERSION "\(.*\)"/\1/p' lib/include/sheave/error.h)
SONAME  := libsheave.so.$(firstword $(subst ., ,$(VERSION)))
SHARED  := libsheave.so.$(VERSION)
OBJCOPY ?= objcopy

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef
# ISO C turns fused multiply-add off, and errno keeps square roots out of line.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=fast -fno-math-errno -fPIC -fvisibility=hidden -pthread
INCLUDES := -Ilib -Ilib/include -Iestimators -Iestimators/include -I$(BUILD)/generated

LIBRARY_PACKAGES := yaml-0.1 openblas
COMMAND_PACKAGES := lapacke hdf5 jansson zlib
PACKAGE_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARY_PACKAGES) $(COMMAND_PACKAGES)))
LIBRARY_LIBS  = $(shell pkg-config --libs $(LIBRARY_PACKAGES)) -lm
COMMAND_LIBS  = $(shell pkg-config --libs $(COMMAND_PACKAGES)) -lcsv -ldl $(LIBRARY_LIBS)

SOURCE_FLAGS = $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(PACKAGE_FLAGS) $(CPPFLAGS)
COMPILE      = $(CC) $(SOURCE_FLAGS) $(CFLAGS) -MMD -MP
LINK         = $(CC) -pthread $(CFLAGS) $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

LIBRARY_SOURCES := $(call sources,lib/core lib/linalg lib/graph lib/model lib/dynamics estimators/observer estimators/filters)
TOOL_SOURCES    := $(filter-out estimators/cli/main.c,$(call sources,lib/io estimators/analysis estimators/report estimators/workbench estimators/cli))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
TOOL_OBJECTS    := $(call objects,$(TOOL_SOURCES))

# A *.simd.c file is compiled a second time with wide vectors, and the processor picks at start-up (lib/linalg/simd.h).
ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),)
wide_objects = $(patsubst %.c,$(BUILD)/objects/%.wide.o,$(filter %.simd.c,$(1)))
LIBRARY_OBJECTS += $(BUILD)/objects/lib/linalg/covariance.simd.widest.o
$(call objects,lib/linalg/covariance.c): LANGUAGE += -DSIMD_HAS_WIDEST
endif
LIBRARY_OBJECTS += $(call wide_objects,$(LIBRARY_SOURCES))

.PHONY: all clean demo have-packages
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/sheave $(foreach name,libsheave libsheave-workbench,$(BUILD)/$(name).so $(BUILD)/$(name).a)

have-packages:
	@pkg-config --print-errors --short-errors --exists $(LIBRARY_PACKAGES) $(COMMAND_PACKAGES) || \
	    { echo 'Sheave needs packages that are not installed; run `make deps`' >&2; exit 1; }

$(BUILD)/objects/%.o: %.c | have-packages
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/objects/%.wide.o: %.c | have-packages
	@mkdir -p $(@D)
	@echo "cc $< (wide)"
	@$(COMPILE) $(KERNEL_CFLAGS) -mavx2 -mfma -DSIMD_WIDE -c $< -o $@

$(BUILD)/objects/%.widest.o: %.c | have-packages
	@mkdir -p $(@D)
	@echo "cc $< (wide)"
	@$(COMPILE) $(KERNEL_CFLAGS) -mavx512f -mavx512vl -mfma -DSIMD_WIDEST -c $< -o $@

# Everything but main(), with internal symbols visible: for the command, the tests and the benchmarks.
$(BUILD)/internal.a: $(LIBRARY_OBJECTS) $(TOOL_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/sheave: $(call objects,estimators/cli/main.c) $(BUILD)/internal.a
	@echo "link $@"
	@$(LINK) $^ $(COMMAND_LIBS) -o $@

$(BUILD)/$(SHARED): $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--no-undefined $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/libsheave.so: $(BUILD)/$(SHARED)
	@ln -sf $(SHARED) $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# One object with its inner names made local, so that they cannot clash with a host program's.
$(BUILD)/libsheave.a: $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(CC) -r -nostdlib $^ -o $(BUILD)/objects/libsheave.o
	@$(OBJCOPY) --localize-hidden $(BUILD)/objects/libsheave.o
	@$(AR) rcs $@ $(BUILD)/objects/libsheave.o

# Both logs are simulated, and hold their own truth.
demo: $(BUILD)/sheave
	@mkdir -p $(BUILD)/demo
	@for rig in crowfoot axle; do \
	    set -- $< run datasets/$$rig/model.yaml datasets/$$rig/log.csv --truth datasets/$$rig/log.csv \
	        -o $(BUILD)/demo/$$rig.csv --report $(BUILD)/demo/$$rig.html; \
	    printf '\n%s\n' "$$*"; "$$@" || exit; \
	done
	@printf '\n%s\n' 'In $(BUILD)/demo/, crowfoot.csv and axle.csv hold the estimates, and the .html files plot them.'

clean:
	rm -rf $(BUILD)

include lib/packaging/install.mk $(sort $(wildcard lib/*.mk estimators/*/*.mk tests/*.mk bench/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)

endif
