// Finds the filters that no other clearly beats.
#include "workbench/compare/compare.h"

#include <math.h>

static const double LEAST_LEAD = 0.01, LEAST_LEAD_IN_TIME = 0.1; // as shares
static const double SURE_LEAD = 0.5; // a lead this large counts whatever the scatter, which one bad seed can inflate
static const double STANDARD_ERRORS = 3;

// Both saw the same logs, so their difference is taken seed by seed.
static double error_of_difference(const Contender *a, const Contender *b, Measure measure, int seeds) {
    double sum = 0, squares = 0, count = 0;
    for (int seed = 0; seed < seeds; seed++) {
        double difference = a->attempts[seed].marks.measures[measure] - b->attempts[seed].marks.measures[measure];
        if (!isnan(difference)) {
            sum += difference;
            squares += difference * difference;
            count++;
        }
    }
    return count > 1 ? sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count) : 0;
}

bool is_clearly_behind(const Comparison *comparison, const Contender *entry, const Contender *other, Measure measure) {
    double theirs = other->spreads[measure].mean, lag = entry->spreads[measure].mean - theirs;
    double lead_in_time = comparison->seeds > 1 ? LEAST_LEAD_IN_TIME : SURE_LEAD; // one timing has no known scatter
    return lag > theirs * (measure == MEASURE_STEP_TIME ? lead_in_time : LEAST_LEAD) &&
           lag > fmin(theirs * SURE_LEAD,
                      STANDARD_ERRORS * error_of_difference(entry, other, measure, comparison->seeds));
}

// A filter that failed on some seeds is spared their errors, so it cannot win against one that failed on fewer.
ContenderField field_of(Comparison *comparison, int scene) {
    ContenderField field = {0};
    int fewest = comparison->seeds - 1;
    FOR_EACH (entry, comparison->entries) {
        if (entry->kind != ENTRY_FILTER || (scene != ALL_SCENES && entry->scene != scene) || entry->failures > fewest)
            continue;
        field.count = entry->failures < fewest ? 0 : field.count;
        fewest = entry->failures;
        *PUSH(&comparison->arena, field) = entry;
    }
    return field;
}

// The field must not be empty.
static const Contender *least_of(const ContenderField *field, Measure measure) {
    const Contender *least = field->items[0];
    FOR_EACH (entry, *field)
        if ((*entry)->spreads[measure].mean < least->spreads[measure].mean)
            least = *entry;
    return least;
}

ContenderField leaders_of(Comparison *comparison, const ContenderField *field, Measure measure) {
    ContenderField leaders = {0};
    if (field->count == 0)
        return leaders;
    const Contender *least = least_of(field, measure);
    FOR_EACH (entry, *field)
        if (!is_clearly_behind(comparison, *entry, least, measure))
            *PUSH(&comparison->arena, leaders) = *entry;
    return leaders;
}

const Contender *first_of_the_least(const ContenderField *field, Measure measure) {
    if (field->count == 0)
        return NULL;
    const Contender *least = least_of(field, measure);
    FOR_EACH (entry, *field)
        if ((*entry)->spreads[measure].mean <= (1 + LEAST_LEAD) * least->spreads[measure].mean)
            return *entry;
    return least;
}
