# The study of injected mistakes, and the recorded rigs for anyone who has their data. docs/accuracy.md describes the
# study, and says how DATA is laid out.
SEED  ?= 1
DRAWS ?= 1
# The lifting bridle alone would take minutes.
RIGS  ?= $(foreach rig,$(filter-out %/lifting-bridle/,$(wildcard datasets/*/)),$(firstword $(wildcard $(rig)model.yaml) $(wildcard $(rig)*.yaml)))

$(BUILD)/tests/mistakes: $(call objects,tests/validate/mistakes.c tests/validate/inject.c) $(BUILD)/internal.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(COMMAND_LIBS) -o $@

.PHONY: validate validate-mistakes
validate-mistakes: $(BUILD)/tests/mistakes
	@OPENBLAS_NUM_THREADS=1 $< $(SEED) $(DRAWS) $(RIGS)

validate: $(BUILD)/sheave
	@if [ -n "$(DATA)" ]; then python3 tests/validate/validate.py $< "$(DATA)" && \
	    python3 -B tests/validate/error_bars.py $< "$(DATA)"; \
	else echo 'The recorded rigs were not run; for those, give DATA=FOLDER.'; fi
	@$(MAKE) validate-mistakes
