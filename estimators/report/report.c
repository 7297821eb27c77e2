// Collects a report's words, tables and charts.
#include "content.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *content_text(const char *text) {
    char *encoded = malloc(3 * strlen(text) + 1), *end = encoded;
    if (!encoded)
        return NULL;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("<&+%", *c))
            end += sprintf(end, "%%%02X", *c);
        else
            *end++ = (char)*c;
    json_t *result = json_stringn(encoded, (size_t)(end - encoded));
    free(encoded);
    return result;
}

__attribute__((format(printf, 1, 0))) static json_t *formatted(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return NULL;
    json_t *result = content_text(text);
    free(text);
    return result;
}

json_t *content_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

void content_set(Report *report, json_t *object, const char *key, json_t *value) {
    report->out_of_memory |= json_object_set_new(object, key, value) != 0;
}

void content_append(Report *report, json_t *list, json_t *value) {
    report->out_of_memory |= json_array_append_new(list, value) != 0;
}

sheave_status report_create(const char *command, const char *subject, const char *line, Report **report,
                            sheave_error *error) {
    *report = NULL;
    Report *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory(error);
    made->root = made->scope =
        json_pack("{ss so so ss s[] s[] s[] s[]}", "command", command, "subject", content_text(subject), "line",
                  content_text(line), "version", SHEAVE_VERSION, "findings", "facts", "blocks", "runs");
    sheave_status status = made->root ? page_read_dygraphs(&made->dygraphs, error) : out_of_memory(error);
    if (status == SHEAVE_OK)
        *report = made;
    else
        report_free(made);
    return status;
}

void report_free(Report *report) {
    if (!report)
        return;
    for (ReportRun *run = report->runs, *earlier; run; run = earlier) {
        earlier = run->earlier;
        run_free(run);
    }
    json_decref(report->root);
    free(report->dygraphs);
    free(report);
}

void report_headline(Report *report, const char *format, ...) {
    if (!report)
        return;
    va_list arguments;
    va_start(arguments, format);
    content_set(report, report->root, "headline", formatted(format, arguments));
    va_end(arguments);
}

void report_finding(Report *report, Tone tone, const char *format, ...) {
    if (!report)
        return;
    va_list arguments;
    va_start(arguments, format);
    content_append(report, json_object_get(report->scope, "findings"),
                   json_pack("{si so}", "tone", tone, "text", formatted(format, arguments)));
    va_end(arguments);
    if (tone > report->gravest)
        report->gravest = tone;
}

void report_findings(Report *report, const Findings *findings) {
    FOR_EACH (finding, *findings)
        report_finding(report, (Tone)finding->grade, "%s", finding->text);
}

VerdictText verdict_text(Verdict verdict, const char *work) {
    static const char *const words[][2] = {[VERDICT_SOUND] = {"This", " looks sound"},
                                           [VERDICT_CARE] = {"Use this", " with care"},
                                           [VERDICT_UNRELIABLE] = {"Do not rely on this", ""}};
    VerdictText sentence;
    snprintf(sentence.text, sizeof sentence.text, "%s %s%s.", words[verdict][0], work, words[verdict][1]);
    return sentence;
}

void report_fact(Report *report, const char *label, const char *format, ...) {
    if (!report)
        return;
    va_list arguments;
    va_start(arguments, format);
    content_append(report, json_object_get(report->scope, "facts"),
                   json_pack("{so so}", "label", content_text(label), "text", formatted(format, arguments)));
    va_end(arguments);
}

json_t *content_block(Report *report, const char *kind, const char *title) {
    json_t *block = json_pack("{ss so s[]}", "kind", kind, "title", content_text(title), "entries");
    json_t *blocks = json_object_get(report->scope, "blocks");
    content_append(report, blocks, block);
    report->block = block = report->out_of_memory ? NULL : block;
    report->entries = json_object_get(block, "entries");
    return block;
}

void report_table(Report *report, const char *title, const char *note, const char *const *headings) {
    if (!report)
        return;
    json_t *table = content_block(report, "table", title), *list = json_array();
    for (; *headings; headings++)
        content_append(report, list, content_text(*headings));
    content_set(report, table, "headings", list);
    content_set(report, table, "note", content_text(note ? note : ""));
}

void report_cell(Report *report, const char *format, ...) {
    if (!report)
        return;
    va_list arguments;
    va_start(arguments, format);
    content_append(report, report->entries, formatted(format, arguments));
    va_end(arguments);
}

void report_intervals(Report *report, const char *title, const char *axis, bool logarithmic, double reference) {
    if (!report)
        return;
    json_t *chart = content_block(report, "intervals", title);
    content_set(report, chart, "axis", content_text(axis));
    content_set(report, chart, "logarithmic", json_boolean(logarithmic));
    content_set(report, chart, "reference", content_number(reference));
}

void report_interval(Report *report, const char *label, double value, double low, double high, bool muted) {
    if (report)
        content_append(report, report->entries,
                       json_pack("{so so so so sb}", "label", content_text(label), "value", content_number(value),
                                 "low", content_number(low), "high", content_number(high), "muted", muted));
}

void report_curves(Report *report, const char *title, const char *x_axis, const char *y_axis, bool logarithmic) {
    if (!report)
        return;
    json_t *chart = content_block(report, "curves", title);
    content_set(report, chart, "xAxis", content_text(x_axis));
    content_set(report, chart, "yAxis", content_text(y_axis));
    content_set(report, chart, "logarithmic", json_boolean(logarithmic));
}

void report_ranged_point(Report *report, const char *curve, double x, double y, double low, double high) {
    if (report && isfinite(x) && isfinite(y))
        content_append(report, report->entries,
                       json_pack("{so sf sf so so}", "curve", content_text(curve), "x", x, "y", y, "low",
                                 content_number(low), "high", content_number(high)));
}

void report_point(Report *report, const char *curve, double x, double y) {
    report_ranged_point(report, curve, x, y, NAN, NAN);
}

void report_choice(Report *report, const char *name) {
    if (report)
        content_set(report, report->block, "chosen", content_text(name));
}

void report_spans(Report *report, const char *title) {
    if (report)
        content_block(report, "spans", title);
}

void report_span(Report *report, const char *label, const char *state, int64_t from, int64_t to) {
    if (report)
        content_append(report, report->entries,
                       json_pack("[osff]", content_text(label), state, (double)from / 1e9, (double)to / 1e9));
}
