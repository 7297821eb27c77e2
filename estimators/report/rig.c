// Records a run's poses, and hands drawings to the page's script (page/rig_content.js).
#include "report/rig.h"

#include "analysis/poses/film.h"
#include "content.h"

#include <math.h>
#include <stdlib.h>

enum {
    FILM_BYTES = 1000000,   // of all runs on a page
    NUMBERS_KEPT = 1000000, // in the poses of all the runs that have ended
    FEWEST_FRAMES = 2
};

// What rounding leaves of a zero, in SI units.
static const double NEXT_TO_NOTHING = 1e-12;

struct RunRig {
    Poser poser; // until the run ends
    Film film;
    bool places[]; // whether each of the drawing's vectors is a place
};

// ---- The glyphs ----

static json_t *indices_json(Report *report, const VectorIndices *indices) {
    json_t *list = json_array();
    FOR_EACH (index, *indices)
        content_append(report, list, json_integer(*index));
    return list;
}

static json_t *drawing_json(Report *report, const Drawing *drawing) {
#define GLYPH_NAME(kind, name) name,
    static const char *const kinds[] = {GLYPH_KINDS(GLYPH_NAME)};
    json_t *glyphs = json_array(), *anchors = json_array(), *uncertain = json_array();
    FOR_EACH (glyph, drawing->glyphs)
        content_append(report, glyphs,
                       json_pack("{ss so so so si si}", "kind", kinds[glyph->kind], "part", content_text(glyph->part),
                                 "places", indices_json(report, &glyph->places), "directions",
                                 indices_json(report, &glyph->directions), "host", glyph->host, "pull", glyph->pull));
    for (int i = 0; i < drawing->vectors.count; i++) {
        if (drawing->vectors.items[i].anchor)
            content_append(report, anchors, json_integer(i));
        if (drawing->vectors.items[i].sums_at >= 0)
            content_append(report, uncertain, json_integer(i));
    }
    return json_pack("{so so so si s[fff]}", "glyphs", glyphs, "anchors", anchors, "uncertain", uncertain, "vectors",
                     drawing->vectors.count, "up", drawing->up[0], drawing->up[1], drawing->up[2]);
}

// ---- The poses: each of their numbers is a channel ----

// As words: a step, an origin, and then each value as whole steps from the one before. So a path far from the origin
// keeps its detail, and a smooth one takes few digits.
static void print_steps(const double *values, int count, double origin, double step, FILE *stream) {
    fprintf(stream, "%.17g %.17g", step, origin);
    double before = 0;
    for (int i = 0; i < count; i++) {
        double steps = round((values[i] - origin) / step);
        fprintf(stream, " %.17g", isfinite(steps) ? steps - before + 0.0 : NAN);
        before = isfinite(steps) ? steps : before;
    }
}

static void print_digits(const double *values, int count, int digits, FILE *stream) {
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s%.*g", i ? " " : "", digits, fabs(values[i]) < NEXT_TO_NOTHING ? 0 : values[i]);
}

typedef struct Precision {
    int digits;          // of each value; or 0 for steps,
    double share, limit; // which are this share of the range, and no larger than the limit
} Precision;

// A number, or null, if the channel never changes; otherwise words.
static json_t *channel_json(const double *values, int count, Precision precision) {
    double low = INFINITY, high = -INFINITY;
    int known = 0;
    for (int i = 0; i < count; i++) {
        known += isfinite(values[i]) != 0;
        low = isfinite(values[i]) ? fmin(low, values[i]) : low;
        high = isfinite(values[i]) ? fmax(high, values[i]) : high;
    }
    if (!known || (known == count && high - low < NEXT_TO_NOTHING))
        return content_number(fabs(low) < NEXT_TO_NOTHING ? 0 : low);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    double step = fmax(fmin(precision.share * (high - low), precision.limit), NEXT_TO_NOTHING);
    if (precision.digits)
        print_digits(values, count, precision.digits, stream);
    else
        print_steps(values, count, isfinite(values[0]) ? values[0] : low, step, stream);
    bool failed = ferror(stream);
    json_t *result = fclose(stream) == 0 && !failed ? json_stringn(text, size) : NULL;
    free(text);
    return result;
}

static Precision precision_of(const PoseLayout *layout, int channel, bool is_place) {
    if (channel < layout->truth_at)
        return is_place ? (Precision){0, 1e-4, 1e-4} : (Precision){0, 5e-4, INFINITY};
    bool tension = channel >= layout->pulls_at && (channel - layout->pulls_at) % PULL_FIELDS == FIELD_TENSION;
    return (Precision){.digits = tension ? 6 : 3};
}

// ---- A run's film ----

static RunRig *present_rig(const Report *report) {
    return report && !report->out_of_memory && report->runs && !report->runs->ended ? report->runs->rig : NULL;
}

static void thin_earlier_films(const ReportRun *latest) {
    int runs = 1;
    for (const ReportRun *run = latest->earlier; run; run = run->earlier)
        runs++;
    for (const ReportRun *run = latest->earlier; run; run = run->earlier)
        if (run->rig)
            film_thin(&run->rig->film, FEWEST_FRAMES + NUMBERS_KEPT / runs / run->rig->film.layout.width);
}

static bool start_film(Report *report, ReportRun *run, const Poser *poser) {
    const Drawing *drawing = &poser->drawing;
    RunRig *rig = run->rig = calloc(1, sizeof *rig + sizeof(bool) * (size_t)drawing->vectors.count);
    if (!rig)
        return false;
    rig->poser = *poser;
    for (int i = 0; i < drawing->vectors.count; i++)
        rig->places[i] = drawing->vectors.items[i].is_place;
    content_set(report, run->content, "rig", drawing_json(report, drawing));
    report->out_of_memory |= !film_start(&rig->film, &rig->poser);
    return true;
}

// A rig that cannot be drawn costs the page only its drawing.
void rig_begin(Report *report, ReportRun *run, const sheave_model *model) {
    thin_earlier_films(run);
    Poser poser;
    sheave_error error;
    if (poser_create(model, &poser, &error) != SHEAVE_OK)
        report_finding(report, TONE_NOTE, "The rig cannot be drawn: %s", error.message);
    else if (poser.drawing.vectors.count > 0)
        report->out_of_memory |= !start_film(report, run, &poser);
    if (!run->rig)
        poser_free(&poser);
}

void report_pose(Report *report, int64_t time, const sheave_observer *observer) {
    RunRig *rig = present_rig(report);
    if (rig)
        film_add_row(&rig->film, time, observer);
}

void report_smoothed_poses(Report *report, sheave_smoother *smoother, int64_t from, int64_t to) {
    RunRig *rig = present_rig(report);
    if (rig)
        film_watch_smoother(&rig->film, smoother, from, to);
}

void rig_add_truth(RunRig *rig, int64_t time, const double *values, const double *truth) {
    if (rig && truth)
        film_add_truth(&rig->film, time, values, truth);
}

void rig_end(Report *report, ReportRun *run) {
    RunRig *rig = run->rig;
    if (!rig)
        return;
    report->out_of_memory |= !film_finish(&rig->film);
    json_t *given = json_array();
    FOR_EACH (column, run->columns)
        if (rig->film.given[column - run->columns.items])
            content_append(report, given, content_text(column->name));
    content_set(report, json_object_get(run->content, "rig"), "given", given);
    poser_free(&rig->poser);
}

void rig_free(RunRig *rig) {
    if (!rig)
        return;
    film_free(&rig->film);
    poser_free(&rig->poser);
    free(rig);
}

// `values` has room for a number from each frame.
static json_t *film_json(Report *report, const RunRig *rig, double *values) {
    const Film *film = &rig->film;
    json_t *channels = json_array();
    for (int channel = 0; channel < film->layout.width; channel++) {
        for (int i = 0; i < film->count; i++)
            values[i] = film->frames[i]->pose[channel];
        bool is_place = channel < film->layout.truth_at && rig->places[channel / 3];
        content_append(report, channels,
                       channel_json(values, film->count, precision_of(&film->layout, channel, is_place)));
    }
    for (int i = 0; i < film->count; i++)
        values[i] = (double)film->frames[i]->time / 1e9;
    return json_pack("{si sI so so}", "count", film->count, "rows", (json_int_t)film->rows, "times",
                     channel_json(values, film->count, (Precision){0, 1e-4, 1e-6}), "channels", channels);
}

static void put_film(Report *report, ReportRun *run, size_t room) {
    Film *film = &run->rig->film;
    double *values = malloc(sizeof(double) * (size_t)film->count);
    json_t *content = values ? film_json(report, run->rig, values) : NULL;
    while (content && film->count > FEWEST_FRAMES && json_dumpb(content, NULL, 0, JSON_COMPACT) > room) {
        json_decref(content);
        film_thin(film, film->count - 1);
        content = film_json(report, run->rig, values);
    }
    free(values);
    content_set(report, json_object_get(run->content, "rig"), "film", content);
}

void rigs_of_runs(Report *report) {
    size_t runs = json_array_size(json_object_get(report->root, "runs"));
    for (ReportRun *run = report->runs; run && !report->out_of_memory; run = run->earlier)
        if (run->rig && run->rig->film.count > 0)
            put_film(report, run, FILM_BYTES / runs);
}

// ---- Clips ----

void report_rig(Report *report, const Poser *poser) {
    json_t *block = json_pack("{ss so s[]}", "kind", "rig", "rig", drawing_json(report, &poser->drawing), "entries");
    content_append(report, json_object_get(report->scope, "blocks"), block);
    report->entries = report->out_of_memory ? NULL : json_object_get(block, "entries");
}

void report_clip(Report *report, const Poser *poser, Clip clip, ClipLabel label) {
    const PoseLayout *layout = &poser->layout;
    json_t *channels = json_array(), *misses = json_array();
    double values[MODE_POSES];
    for (int channel = 0; channel < layout->width; channel++) {
        for (int i = 0; i < clip.count; i++)
            values[i] = clip.poses[i * layout->width + channel];
        bool is_place = channel < layout->truth_at && poser->drawing.vectors.items[channel / 3].is_place;
        content_append(report, channels, channel_json(values, clip.count, precision_of(layout, channel, is_place)));
    }
    for (int i = 0; clip.misses && i < poser->drawing.glyphs.count; i++)
        content_append(report, misses, content_number(clip.misses[i]));
    content_append(report, report->entries,
                   json_pack("{so so sf sb sb si so so}", "title", content_text(label.title), "note",
                             content_text(label.note), "period", label.period, "cyclic", label.cyclic, "faulty",
                             label.faulty, "count", clip.count, "channels", channels, "misses", misses));
}
