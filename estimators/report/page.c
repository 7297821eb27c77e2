// Puts the page together: its template, style and script, which are built in; dygraphs; and the report's content.
#include "content.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifndef DYGRAPHS_PATH
#define DYGRAPHS_PATH "/usr/share/javascript/dygraphs/dygraph.min.js"
#endif

enum {
    CONTENT_BYTES = 4000000, // leaves room for dygraphs and the script within 5 MB
    FIRST_SAMPLES = 400000
};

static const unsigned char template[] = {
#include "report/page.html.inc"
};
static const unsigned char style[] = {
#include "report/page.css.inc"
};
static const unsigned char script[] = {
#include "report/page.js.inc"
};

sheave_status page_read_dygraphs(char **text, sheave_error *error) {
    const char *path = getenv("SHEAVE_DYGRAPHS");
    path = path && *path ? path : DYGRAPHS_PATH;
    FILE *file = fopen(path, "r");
    size_t capacity = 0;
    bool read = file && getdelim(text, &capacity, '\0', file) > 0;
    const char *problem = !file || ferror(file) ? strerror(errno) : NULL;
    if (file)
        fclose(file);
    if (!problem && (!read || !strstr(*text, "Dygraph") || strcasestr(*text, "</script")))
        problem = "this is some other file";
    if (problem)
        return fail(error, SHEAVE_IO_FAILED,
                    "%s: cannot read dygraphs, which draws a report's plots: %s; install it (Debian: libjs-dygraphs), "
                    "or set SHEAVE_DYGRAPHS to the path of dygraph.min.js",
                    path, problem);
    return SHEAVE_OK;
}

// Gives the page or a run its tone, and a headline unless it has one.
static void give_verdict(Report *report, json_t *scope, Tone gravest) {
    Verdict verdict = gravest == TONE_BAD ? VERDICT_UNRELIABLE : gravest == TONE_WARNING ? VERDICT_CARE : VERDICT_SOUND;
    if (!json_object_get(scope, "headline"))
        content_set(report, scope, "headline", content_text(verdict_text(verdict, "estimate").text));
    content_set(report, scope, "tone", json_integer(gravest));
}

static Tone gravest_of(const json_t *findings) {
    Tone gravest = TONE_GOOD;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        Tone tone = (Tone)json_integer_value(json_object_get(json_array_get(findings, i), "tone"));
        gravest = tone > gravest ? tone : gravest;
    }
    return gravest;
}

static void conclude(Report *report) {
    run_end(report);
    int runs = 0, gravest = 0; // the second counts the runs that are as doubtful as the page
    for (ReportRun *run = report->runs; run; run = run->earlier, runs++) {
        Tone tone = gravest_of(json_object_get(run->content, "findings"));
        give_verdict(report, run->content, tone);
        gravest += tone == report->gravest;
    }
    if (runs > 1 && !json_object_get(report->root, "headline")) {
        if (report->gravest < TONE_WARNING)
            report_headline(report, "All %d estimates look sound.", runs);
        else if (gravest > 0)
            report_headline(report,
                            report->gravest == TONE_BAD ? "Do not rely on %d of these %d estimates."
                                                        : "Use %d of these %d estimates with care.",
                            gravest, runs);
    }
    give_verdict(report, report->root, report->gravest);
}

// The content as JSON, with the traces thinned until it fits. NULL if memory ran out.
static char *content_that_fits(Report *report) {
    for (int samples = FIRST_SAMPLES; !report->out_of_memory; samples -= samples / 3) {
        runs_thin(report->runs, samples);
        for (ReportRun *run = report->runs; run; run = run->earlier)
            plots_of_run(report, run);
        char *content = report->out_of_memory ? NULL : json_dumps(report->root, JSON_COMPACT | JSON_REAL_PRECISION(15));
        if (!content || strlen(content) <= CONTENT_BYTES || samples < FIRST_SAMPLES / 20)
            return content;
        free(content);
    }
    return NULL;
}

// Each @ in the template stands for the next part. NULL if memory ran out.
static char *fill_template(const char *const *parts, size_t count) {
    size_t size = sizeof template;
    for (size_t i = 0; i < count; i++)
        size += strlen(parts[i]);
    char *page = malloc(size), *end = page;
    const char *rest = (const char *)template;
    for (size_t i = 0; page && i < count; i++) {
        size_t length = strcspn(rest, "@");
        end = stpcpy(mempcpy(end, rest, length), parts[i]);
        rest += length + 1;
    }
    if (page)
        memcpy(end, rest, strlen(rest) + 1);
    return page;
}

sheave_status report_page(Report *report, char **page, sheave_error *error) {
    conclude(report);
    rigs_of_runs(report);
    char *content = content_that_fits(report);
    const char *parts[] = {(const char *)style, content, report->dygraphs, (const char *)script};
    *page = content ? fill_template(parts, sizeof parts / sizeof *parts) : NULL;
    free(content);
    return *page ? SHEAVE_OK : out_of_memory(error);
}
