# `sheave compile --standalone` prints the runtime's own sources. They are gathered by folder at every build.
RUNTIME_SOURCES := $(call sources,lib/core lib/linalg lib/dynamics estimators/observer estimators/filters) \
                   $(wildcard lib/model/*.c)
RUNTIME_HEADERS := $(shell find lib estimators/observer estimators/filters estimators/include -name '*.h' -not -path 'lib/io/*')
EXPORT_TOOLS    := $(wildcard estimators/export/tools/*.py)
EMBED            = python3 -B estimators/export/tools/embed.py

$(BUILD)/generated/export/texts.inc: $(RUNTIME_SOURCES) $(RUNTIME_HEADERS) $(EXPORT_TOOLS) \
                                     $(wildcard estimators/export/carried/*.h)
	@mkdir -p $(@D)
	@$(EMBED) texts $(RUNTIME_SOURCES) > $@

$(BUILD)/generated/export/layouts.inc: $(filter lib/%,$(RUNTIME_HEADERS)) $(EXPORT_TOOLS)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(INCLUDES) -E -P lib/model/mechanism.h -o $@.i
	@$(EMBED) layouts < $@.i > $@

$(call objects,estimators/export/texts.c): $(BUILD)/generated/export/texts.inc
$(call objects,estimators/export/model_data.c): $(BUILD)/generated/export/layouts.inc

# Only the command packs FMUs, so the workbench needs no libzip.
%/sheave: private COMMAND_LIBS += -lzip
$(BUILD)/internal.a: $(call objects,$(call sources,estimators/export))
