# libsheave-workbench. It is built on libsheave's internals, so it holds a private copy of them, and exports only its list.
WORKBENCH_SONAME  := $(SONAME:libsheave%=libsheave-workbench%)
WORKBENCH_SHARED  := $(SHARED:libsheave%=libsheave-workbench%)
WORKBENCH_SYMBOLS := lib/packaging/workbench-symbols.txt
WORKBENCH_OBJECTS := $(LIBRARY_OBJECTS) $(filter-out $(BUILD)/objects/estimators/cli/%,$(TOOL_OBJECTS))

$(BUILD)/objects/libsheave-workbench.o: $(WORKBENCH_OBJECTS) $(WORKBENCH_SYMBOLS)
	@$(CC) -r -nostdlib $(WORKBENCH_OBJECTS) -o $@
	@$(OBJCOPY) --keep-global-symbols=$(WORKBENCH_SYMBOLS) $@

$(BUILD)/libsheave-workbench.a: $(BUILD)/objects/libsheave-workbench.o
	@echo "link $@"
	@$(AR) rcs $@ $<

$(BUILD)/$(WORKBENCH_SHARED): $(BUILD)/objects/libsheave-workbench.o
	@echo "link $@"
	@$(LINK) -shared -Wl,-soname,$(WORKBENCH_SONAME) -Wl,--no-undefined $< $(COMMAND_LIBS) -o $@

$(BUILD)/libsheave-workbench.so: $(BUILD)/$(WORKBENCH_SHARED)
	@ln -sf $(WORKBENCH_SHARED) $(BUILD)/$(WORKBENCH_SONAME)
	@ln -sf $(WORKBENCH_SONAME) $@
