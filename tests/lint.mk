# `make lint` is all that can be checked without running anything. `make tidy FILES='a.c b.c'` checks just those.
C_FILES = $(shell find lib estimators tests bench docs -name '*.[ch]' -o -name '*.cpp')
FILES  ?= $(C_FILES)
# Those in tests/standalone/ need generated code, or another processor.
TIDIED := $(addprefix tidy/,$(filter-out tests/standalone/%,$(filter %.c %.cpp,$(FILES))))

.PHONY: lint format check-format conventions typecheck ruff tidy arm $(TIDIED)
lint: check-format conventions typecheck tidy arm

format:
	@python3 -B tests/conventions.py --mend
	@clang-format -i $(FILES)

check-format:
	@clang-format --dry-run -Werror $(FILES)

conventions:
	@python3 -B tests/conventions.py

typecheck:
	mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy $(shell find estimators bench docs -name '*.py')

# All Python, the tests too. Debian has no ruff, so this is no part of `make lint`.
RUFF ?= ruff
ruff:
	$(RUFF) check --no-cache .

# The analyser gets a tenth of its usual steps for each function, which makes it several times as quick.
TIDY = clang-tidy --quiet $(@:tidy/%=%) -- -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
tidy: $(TIDIED)

# The object comes first for the sake of whatever the file includes from build/generated/.
$(filter %.c,$(TIDIED)): tidy/%.c: $(BUILD)/objects/%.o
	@$(TIDY) $(SOURCE_FLAGS)

$(filter %.cpp,$(TIDIED)):
	@$(TIDY) -std=c++17 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3))

# Compiles the command and the workbench for 64-bit Arm, and links nothing. test-arm64 builds and runs the library.
ARM_SOURCES := $(TOOL_SOURCES) $(call sources,estimators/export)
arm:
	@$(MAKE) -s BUILD=$(BUILD)/arm CC='clang --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include' \
	    CFLAGS=-Werror $(ARM_SOURCES:%.c=$(BUILD)/arm/objects/%.o)
