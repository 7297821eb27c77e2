# The report's page is built into the command. `make DYGRAPHS=FILE` says where dygraph.min.js will be at run time.
REPORT_PAGE    := estimators/report/page
# Every script and style sheet in the folder joins the page: basics.js first, and page.js, which starts it, last.
REPORT_ENDS    := $(REPORT_PAGE)/basics.js $(REPORT_PAGE)/page.js
REPORT_SCRIPTS := $(firstword $(REPORT_ENDS)) $(filter-out $(REPORT_ENDS),$(sort $(wildcard $(REPORT_PAGE)/*.js))) \
                  $(lastword $(REPORT_ENDS))
REPORT_PARTS   := $(addprefix $(BUILD)/generated/report/page.,html.inc css.inc js.inc)

$(BUILD)/generated/report/page.html.inc: $(REPORT_PAGE)/page.html
$(BUILD)/generated/report/page.css.inc: $(sort $(wildcard $(REPORT_PAGE)/*.css))
$(BUILD)/generated/report/page.js.inc: $(REPORT_SCRIPTS)
$(REPORT_PARTS):
	@mkdir -p $(@D)
	@{ od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g'; echo 0; } > $@

$(call objects,estimators/report/page.c): $(REPORT_PARTS)
$(call objects,estimators/report/page.c): INCLUDES += $(if $(DYGRAPHS),-DDYGRAPHS_PATH='"$(DYGRAPHS)"')

# The test in a browser is no part of `make test`. It needs chromium on the PATH, or named by CHROMIUM.
.PHONY: test-report
test-report: $(BUILD)/sheave
	@SHEAVE=$(abspath $<) python3 -B -m unittest discover -s tests/browser $(if $(ONLY),-k $(ONLY))
