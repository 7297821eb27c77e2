// Finds the likeliest mistake, mends it, and looks again while the run is still in doubt.
#include "analysis/culprits/search.h"

enum {
    LARGEST_UNDOUBTED = 100 // the most states of a model that is searched although its run looks sound
};

static void tell_remaining(const Search *search, const Findings *remaining, Grade grade, Culprits *culprits) {
    FOR_EACH (finding, *remaining) {
        if (finding->grade < GRADE_CARE)
            continue;
        Finding rest = *finding;
        rest.grade = rest.grade < grade ? rest.grade : grade;
        rest.text = arena_print(search->arena, "Once that is mended: %s", rest.text);
        findings_merge(search->arena, &culprits->findings, &(Findings){&rest, 1, 1});
    }
}

static void tell_culprits(const Search *search, Culprit *found, Culprits *culprits) {
    Grade grade = GRADE_UNRELIABLE;
    for (int i = 0; i < culprits->found; i++) {
        const Mistake *mistake = last_mistake(&found[i].mended.attempt);
        bool mild = mistake->kind == MISTAKE_DELAY || mistake->kind == MISTAKE_DISTURBED;
        if (mild && culprits->unmended != VERDICT_UNRELIABLE)
            grade = GRADE_CARE;
        tell_mistake(search, mistake, grade, gain_text(search->arena, found[i].gain, i == 0, found[i].mended.doubtful),
                     &culprits->findings);
        FOR_EACH (rival, found[i].rivals)
            tell_mistake(search, rival, GRADE_NOTE, AS_LIKELY, &culprits->findings);
    }
    tell_remaining(search, &found[culprits->found - 1].mended.findings, grade, culprits);
}

// Whether plain mistakes of the log explain it. A disturbance or a stray sensor can explain nearly anything, so a wrong
// number that does as well is the better answer.
static bool is_explained(Judged *mended) {
    if (mended->doubtful || mended->attempt.count == 0)
        return false;
    MistakeKind kind = last_mistake(&mended->attempt)->kind;
    return kind != MISTAKE_DISTURBED && kind != MISTAKE_ASTRAY;
}

// Each row of an estimate that runs away takes all the sub-steps that it may.
static bool is_quick_to_run(const Search *search, const Judged *judged) {
    return search->model->shape.states <= LARGEST_UNDOUBTED && !findings_find(&judged->findings, "coarse_steps");
}

typedef struct Searching {
    Search search;
    int64_t undoubted_rows;
    sheave_model *lean; // the model without the features that cost time and do not affect the likelihood
    Culprits *culprits;
} Searching;

static void count_readings(Search *search) {
    search->readings = NEW(search->arena, int64_t, search->channels);
    for (int64_t index = 0; index < search->rows; index++)
        for (int i = 0; i < search->channels; i++)
            search->readings[i] += recording_row(search->log, index).cells[i].present;
}

static void search_log(void *context) {
    Searching *searching = context;
    Search *search = &searching->search;
    Culprits *culprits = searching->culprits;
    Texts settings = study_settings(search->arena, search->study);
    sheave_error error;
    study_drop_tolerances(search->arena, search->study, &settings);
    insist(search->arena, study_load(search->study, &settings, &searching->lean, &error), &error);
    search->model = searching->lean;
    search->misfits = NEW(search->arena, double, search->feed.sensors);
    Judged base = judge_fully(search, (Attempt){0});
    Judged stated = base;
    Findings unmended = base.findings;
    culprits->unmended = findings_verdict(&unmended);
    if (!base.doubtful && searching->undoubted_rows < search->rows) {
        search->rows = searching->undoubted_rows;
        trace_attempt(search, &base.attempt, NULL);
    }
    count_readings(search);
    Culprit found[MOST_MISTAKES] = {0};
    bool worthwhile = base.doubtful || search->model->shape.states <= LARGEST_UNDOUBTED;
    int count = 0;
    while (worthwhile && count < MOST_MISTAKES && find_culprit(search, &base, &found[count], &culprits->tried)) {
        base = found[count++].mended;
        worthwhile = base.doubtful;
    }
    Grade grade = culprits->unmended == VERDICT_UNRELIABLE ? GRADE_UNRELIABLE : GRADE_CARE;
    Findings remaining;
    culprits->found = count;
    if (stated.doubtful && !is_explained(&base) && is_quick_to_run(search, &stated) &&
        find_wrong_dimension(search, &stated, searching->undoubted_rows, grade, culprits, &remaining)) {
        culprits->found = 1;
        tell_remaining(search, &remaining, grade, culprits);
    } else if (count) {
        tell_culprits(search, found, culprits);
    }
    // The texts may point into the lean model, which is about to be freed.
    Findings told = culprits->found ? culprits->findings : unmended;
    culprits->findings = (Findings){0};
    findings_merge(search->arena, &culprits->findings, &told);
}

sheave_status culprits_find(Arena *arena, const Study *study, const Recording *log, int64_t rows, Culprits *culprits,
                            sheave_error *error) {
    *culprits = (Culprits){0};
    Searching searching = {
        {arena, study, study->model, log, .rows = log->count, .channels = log->width}, rows, .culprits = culprits};
    TRY(feed_create(study->model, &searching.search.feed, error));
    sheave_status status = arena_guard(arena, search_log, &searching, error);
    feed_free(&searching.search.feed);
    sheave_model_free(searching.lean);
    return status;
}
