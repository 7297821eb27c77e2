// A check's page: its findings, and the rig at its start with its natural modes.
#include "workbench/check/check.h"

#include "model/model.h"
#include "report/rig.h"

#include <math.h>

enum {
    MOST_MODES = 24,
    MOST_MODE_NUMBERS = 400000 // in the poses of all modes, which keeps the page small
};

// In seconds. A mode is played at its own pace if its period lies between the first two.
static const double SHORTEST_PERIOD = 0.8, LONGEST_PERIOD = 6, GROWTH_TIME = 2;

typedef struct CheckPage {
    const Check *check;
    Report *report;
    Poser poser;
} CheckPage;

static bool is_assembled(const Check *check) {
    sheave_health health = {.size = sizeof health};
    return check->observer && sheave_observer_health(check->observer, &health, NULL) == SHEAVE_OK && health.steps > 0;
}

// Without a log, the simulation is the first to assemble the mechanism.
static bool simulation_failed_to_start(const Check *check) {
    return check->simulator && check->recording.count == 0;
}

static bool is_played(const Mode *mode) {
    return mode->imaginary > 0 || mode->real > 0;
}

static ClipLabel label_of(Arena *arena, const Stability *stability, const Mode *mode) {
    const char *caveat = !stability->steady  ? " The start is neither at rest nor steady, so this is only a guide."
                         : stability->moving ? " It is drawn without the steady motion that carries it."
                                             : "";
    if (mode->imaginary == 0)
        return (ClipLabel){arena_print(arena, "Growing, mostly in %s", mode->coordinate),
                           arena_print(arena, "A small departure of this shape doubles every %s s.%s",
                                       to_digits(arena, M_LN2 / mode->real, 3), caveat),
                           .period = GROWTH_TIME};
    double own = 2 * M_PI / mode->imaginary, period = fmin(fmax(own, SHORTEST_PERIOD), LONGEST_PERIOD);
    const char *pace =
        period == own ? "at its own pace"
                      : arena_print(arena, "%s times too %s", to_digits(arena, fmax(period / own, own / period), 2),
                                    period > own ? "slowly" : "fast");
    return (ClipLabel){
        arena_print(arena, "%s Hz, mostly in %s", to_digits(arena, mode->frequency, 4), mode->coordinate),
        arena_print(
            arena, "Its damping ratio is %.3f%s. It is played %s and at a constant size, over the start in grey.%s",
            round(mode->damping * 1000) / 1000 + 0.0, mode->damping < -0.0005 ? ", so it grows" : "", pace, caveat),
        period, .cyclic = true};
}

// The slowest come first.
static void show_modes(CheckPage *page) {
    Poser *poser = &page->poser;
    const Stability *stability = &page->check->stability;
    int room = MOST_MODE_NUMBERS / (MODE_POSES * poser->layout.truth_at), shown = 0, left_out = 0;
    FOR_EACH (mode, stability->modes) {
        if (!is_played(mode))
            continue;
        if (shown < MOST_MODES && shown <= room) {
            report_clip(page->report, poser, clip_of_mode(poser, stability, mode),
                        label_of(&poser->arena, stability, mode));
            shown++;
        } else {
            left_out++;
        }
    }
    if (left_out)
        report_fact(page->report, "Modes played", "the slowest %d of %d", shown, shown + left_out);
}

static void show_start(CheckPage *page) {
    Poser *poser = &page->poser;
    Clip assembled = clip_of_start(poser, page->check->observer), stated = clip_as_stated(poser);
    report_rig(page->report, poser);
    report_clip(page->report, poser, assembled,
                (ClipLabel){"Assembled start", .note = "The estimate at the first row, with its loops closed."});
    if (stated.poses)
        report_clip(
            page->report, poser, stated,
            (ClipLabel){"As stated", .note = "The starts and guesses in the file, over the assembled start in grey."});
    show_modes(page);
}

// The stated start comes first: there a wrong dimension shows in its own part, and the search spreads it over all.
static void show_failed_start(CheckPage *page) {
    Poser *poser = &page->poser;
    Clip failed = clip_of_failed_start(poser, page->check->observer);
    if (!failed.poses)
        return;
    Clip stated = clip_as_stated(poser);
    report_rig(page->report, poser);
    if (stated.poses)
        report_clip(
            page->report, poser, stated,
            (ClipLabel){"As stated", "The starts and guesses in the file. A guess may miss a little.", .faulty = true});
    report_clip(page->report, poser, failed,
                (ClipLabel){"Failed start", "Where the search for a start ended.", .faulty = true});
}

static void show_rig(void *context) {
    CheckPage *page = context;
    if (is_assembled(page->check))
        show_start(page);
    else
        show_failed_start(page);
}

static void show_structure(Report *report, const Check *check) {
    const sheave_model *model = check->workbench.model;
    report_fact(report, "Degrees of freedom", "%d", check->structure.freedom);
    report_fact(report, "Coordinates", "%d", check->structure.coordinates);
    report_fact(report, "Constraints", "%d", check->structure.constraints);
    if (check->structure.redundant)
        report_fact(report, "Redundant", "%d", check->structure.redundant);
    report_fact(report, "States", "%d", sheave_model_count(model, SHEAVE_STATES));
    report_fact(report, "Sensors", "%d", sheave_model_count(model, SHEAVE_SENSORS));
}

static sheave_status draw(const Check *check, Report *report, sheave_error *error) {
    CheckPage page = {check, .report = report};
    sheave_status status = poser_create(check->observer ? check->workbench.model : check->truth, &page.poser, error);
    if (status == SHEAVE_OK && page.poser.drawing.vectors.count == 0)
        report_finding(report, TONE_NOTE, "The model has no bodies or points, so there is nothing to draw.");
    else if (status == SHEAVE_OK)
        status = arena_guard(&page.poser.arena, show_rig, &page, error);
    poser_free(&page.poser);
    return status;
}

// The page helps most when the mechanism cannot be assembled, but one of a log that could not be read says nothing.
sheave_status check_write_page(const Check *check, sheave_status status, sheave_error *error) {
    Task *task = check->workbench.task;
    Report *report = task->report;
    if (!report || task_stopped(task) || !(check->observer || simulation_failed_to_start(check)))
        return status;
    if (status != SHEAVE_OK)
        report_finding(report, TONE_BAD, "%s", error->message);
    report_findings(report, &task->findings);
    Verdict verdict = status == SHEAVE_OK ? findings_verdict(&task->findings) : VERDICT_UNRELIABLE;
    report_headline(report, "%s", verdict_text(verdict, "model").text);
    if (check->stages_done > CHECK_MECHANISM)
        show_structure(report, check);
    sheave_error later;
    if (draw(check, report, &later) != SHEAVE_OK)
        report_finding(report, TONE_NOTE, "The rig cannot be drawn in full: %s", later.message);
    if (status == SHEAVE_OK)
        return task_write_page(task, error);
    if (task_write_page(task, &later) != SHEAVE_OK)
        task_warn(task, "%s", later.message);
    return status;
}
