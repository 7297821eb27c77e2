// The mistakes that people make with a log.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/thresholds.h"

#include <stdlib.h>
#include <string.h>

// A radius for a diameter, lines for quadrature counts, turns or degrees for radians, and a prefix such as milli.
static const double FACTORS[] = {2, 4, 2 * M_PI, 180 / M_PI, 1000};
// In readings. The best is refined.
static const int LAGS[] = {1, 4, 16};
// A quick motion makes the best so sharp that it may lie unnoticed between those.
static const int FINER_LAGS[] = {2, 3, 5, 6, 8, 10, 13, 20, 25, 32};
static const double DISTURBANCES[] = {4, 16, 100};

// These decide only between mistakes that explain the readings equally well.
static const double INPUT_COST = 1, GROUP_COST = 1, SWAP_COST = 2, FACTOR_COST = 2, DELAY_COST = 3, SUDDEN_COST = 5;

enum {
    MOST_CHANNELS = 20, // of each sort that are tried one by one
    FINELY_TRIED = 3    // sensors
};

static Indices single(Arena *arena, int index) {
    Indices indices = {0};
    *PUSH(arena, indices) = index;
    return indices;
}

static void propose(const Search *search, Attempts *attempts, const Attempt *base, Mistake mistake) {
    Attempt *attempt = PUSH(search->arena, *attempts);
    *attempt = *base;
    attempt->curve = NULL;
    attempt->mistakes[attempt->count++] = mistake;
}

// Inputs count in their order, and sensors by how badly they fit.
static bool is_among_first(const Search *search, int channel, int count) {
    int inputs = search->feed.inputs, before = channel < inputs ? channel : 0;
    for (int i = inputs; channel >= inputs && i < search->channels; i++) {
        double ours = search->misfits[channel - inputs], theirs = search->misfits[i - inputs];
        before += theirs > ours || (theirs == ours && i < channel);
    }
    return search->readings[channel] > 0 && before < count;
}

static bool is_tried(const Search *search, int channel) {
    return is_among_first(search, channel, MOST_CHANNELS);
}

static bool same_part(const Search *search, int a, int b) {
    return strcmp(channel_entry(search, a)->part, channel_entry(search, b)->part) == 0;
}

// All the inputs, all the counts, or all the other sensors of one unit.
static bool same_sort(const Search *search, int a, int b) {
    return !channel_sensor(search, a) == !channel_sensor(search, b) &&
           channel_counts(search, a) == channel_counts(search, b) &&
           (channel_counts(search, a) || strcmp(channel_entry(search, a)->unit, channel_entry(search, b)->unit) == 0);
}

static void add_group(const Search *search, Groups *groups, int first, bool alike(const Search *, int, int)) {
    Indices group = {0};
    for (int i = 0; i < search->channels; i++)
        if (search->readings[i] > 0 && alike(search, first, i))
            *PUSH(search->arena, group) = i;
    FOR_EACH (other, *groups)
        if (group.count > 0 && same_indices(*other, group))
            return;
    *PUSH(search->arena, *groups) = group;
}

// A mistake in one line of a model file is often made for several channels at once.
static Groups channel_groups(const Search *search, const Indices *tried) {
    Groups groups = {0};
    FOR_EACH (channel, *tried)
        *PUSH(search->arena, groups) = single(search->arena, *channel);
    FOR_EACH (channel, *tried) {
        add_group(search, &groups, *channel, same_part);
        add_group(search, &groups, *channel, same_sort);
    }
    return groups;
}

static void propose_delay(const Search *search, Attempts *attempts, const Attempt *base, Indices group, int lag,
                          double cost) {
    if (!search->model->methods.still && search->readings[group.items[0]] > (int64_t)FEWEST_JUDGED * lag)
        propose(search, attempts, base, (Mistake){MISTAKE_DELAY, group, .lag = lag, .cost = cost + DELAY_COST});
}

static void propose_for_group(const Search *search, Attempts *attempts, const Attempt *base, Indices group) {
    double cost = (channel_sensor(search, group.items[0]) ? 0 : INPUT_COST) + (group.count > 1 ? GROUP_COST : 0);
    propose(search, attempts, base, (Mistake){MISTAKE_SCALE, group, .factor = -1, .cost = cost});
    for (size_t i = 0; i < 2 * sizeof FACTORS / sizeof *FACTORS; i++) {
        double factor = i % 2 ? FACTORS[i / 2] : 1 / FACTORS[i / 2];
        propose(search, attempts, base, (Mistake){MISTAKE_SCALE, group, factor, .cost = cost + FACTOR_COST});
    }
    for (size_t i = 0; i < sizeof LAGS / sizeof *LAGS; i++)
        propose_delay(search, attempts, base, group, LAGS[i], cost);
}

Attempts mendable_mistakes(const Search *search, const Attempt *base) {
    Attempts attempts = {0};
    Indices tried = {0};
    for (int i = 0; i < search->channels; i++)
        if (is_tried(search, i))
            *PUSH(search->arena, tried) = i;
    Groups groups = channel_groups(search, &tried);
    FOR_EACH (group, groups)
        propose_for_group(search, &attempts, base, *group);
    FOR_EACH (a, tried)
        for (const int *b = tried.items; b < a; b++) {
            if (channel_counts(search, *a) != channel_counts(search, *b))
                continue;
            Indices pair = single(search->arena, *b);
            *PUSH(search->arena, pair) = *a;
            propose(search, &attempts, base, (Mistake){MISTAKE_SWAP, pair, .cost = SWAP_COST});
        }
    return attempts;
}

Attempts finer_delays(const Search *search, const Attempt *base) {
    Attempts attempts = {0};
    for (int i = search->feed.inputs; i < search->channels; i++)
        for (size_t k = 0; k < sizeof FINER_LAGS / sizeof *FINER_LAGS && is_among_first(search, i, FINELY_TRIED); k++)
            propose_delay(search, &attempts, base, single(search->arena, i), FINER_LAGS[k], 0);
    return attempts;
}

static bool is_left_out(const Attempt *attempt, int channel) {
    for (const Mistake *mistake = attempt->mistakes; mistake < attempt->mistakes + attempt->count; mistake++)
        if ((mistake->kind == MISTAKE_STUCK || mistake->kind == MISTAKE_ASTRAY) && mistake->members.items[0] == channel)
            return true;
    return false;
}

// The row from which a sensor only repeats itself, if it does so for long enough to tell; or -1.
static int64_t standstill(const Search *search, int channel) {
    const Sensor *sensor = channel_sensor(search, channel);
    const Cell *last = NULL;
    int64_t onset = -1, repeats = 0;
    for (int64_t index = search->rows - 1; index >= 0; index--) {
        const Cell *cell = &recording_row(search->log, index).cells[channel];
        if (!cell->present)
            continue;
        last = last ? last : cell;
        if (sensor->increments ? cell->count != 0
            : sensor->counts   ? cell->count != last->count
                               : cell->value != last->value)
            break;
        onset = index;
        repeats++;
    }
    return repeats > FEWEST_JUDGED ? onset : -1;
}

Attempts stuck_sensors(const Search *search, const Attempt *base) {
    Attempts attempts = {0};
    for (int i = search->feed.inputs; i < search->channels; i++) {
        int64_t onset = is_tried(search, i) && !is_left_out(base, i) ? standstill(search, i) : -1;
        if (onset >= 0)
            propose(search, &attempts, base, (Mistake){MISTAKE_STUCK, single(search->arena, i), .onset = onset});
    }
    return attempts;
}

// The row at which the log-likelihood begins its deepest fall below the pace that it had kept until then (Page's
// cumulative sum), with a block to spare; or -1.
static int64_t fall_of(const Search *search, const double *curve) {
    int64_t blocks = search->rows / BLOCK_ROWS, start = 2, deepest_start = -1;
    double depth = 0, deepest = DECISIVE, allowance = 0;
    for (int i = search->feed.inputs; i < search->channels; i++)
        allowance += 0.25 * BLOCK_ROWS * (double)search->readings[i] / (double)search->rows;
    allowance /= sqrt(search->feed.sensors);
    for (int64_t block = start; block < blocks; block++) {
        double pace = (curve[start - 1] - curve[0]) / (double)(start - 1);
        depth = fmax(0, depth + pace - (curve[block] - curve[block - 1]) - allowance);
        start = depth > 0 ? start : block + 1;
        deepest_start = depth > deepest ? start : deepest_start;
        deepest = fmax(deepest, depth);
    }
    return deepest_start < 0 ? -1 : (deepest_start - 1) * BLOCK_ROWS;
}

Attempts sudden_mistakes(const Search *search, const Attempt *base, bool doubtful) {
    Attempts attempts = {0};
    int64_t onset = fall_of(search, base->curve);
    if (onset < 0)
        return attempts;
    for (int i = search->feed.inputs; i < search->channels; i++)
        if (doubtful && is_tried(search, i) && !is_left_out(base, i))
            propose(search, &attempts, base,
                    (Mistake){MISTAKE_ASTRAY, single(search->arena, i), .onset = onset, .cost = SUDDEN_COST});
    Groups groups = noise_groups(search);
    FOR_EACH (group, groups)
        for (size_t i = 0; i < sizeof DISTURBANCES / sizeof *DISTURBANCES; i++)
            propose(search, &attempts, base,
                    (Mistake){MISTAKE_DISTURBED, *group, DISTURBANCES[i], .onset = onset, .cost = SUDDEN_COST});
    return attempts;
}
