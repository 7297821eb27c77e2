// Snapshots: an observer as little-endian words of eight bytes, each an integer or a double. With n states:
//
//     4                   "SHEAVEsn", the format, the size in bytes, and a hash of the mechanism (identity.c)
//     8                   whether it has started; the last and the first time; steps, restarts and events; the
//                         log-likelihood in two parts
//     n + 1               the state, and the time in seconds
//     1 per constraint    whether it holds
//     1 per angle         where an unwrapped angle last was
//     1 + n * n           0 and the covariance P, or 1 and a factor U with P = U'U, row by row
//     28 per sensor       the timing of its readings, its count and zero, a possible reset, and its health
//     14 per input        the timing of its readings, the last three of them, and its value, rate and acceleration
//     2 + k per block     a hash of its name, k, and k words
//     1                   the 64-bit FNV-1a hash of all the bytes before
//
// Each parameter and noise level has a block, with the value that the host set or NaN. So has all else that an observer
// remembers, and each rival hypothesis has one that repeats the rows above. Format 1 has only the parameters' blocks.
#include "observer/adapt.h"
#include "observer/hypotheses.h"
#include "observer/snapshot_words.h"

enum {
    FORMAT = 2,
    HEADER_WORDS = 4 // magic, format, size, mechanism
};
static const char MAGIC[WORD] = "SHEAVEsn";

#define WALK_FIELD(Type, name) walk_word(walk, &fields->name);

static void walk_watch(Walk *walk, Watch *fields) {
    WATCH_FIELDS(WALK_FIELD)
}

static void walk_track(Walk *walk, Track *fields) {
    walk_watch(walk, &fields->watch);
    TRACK_FIELDS(WALK_FIELD)
}

static void walk_ledger(Walk *walk, Ledger *fields) {
    LEDGER_FIELDS(WALK_FIELD)
}

static void walk_inputs(Walk *walk, const sheave_observer *observer) {
    double *inputs = observer->motion->memory + observer->motion->shape.input_at;
    for (int i = 0; i < observer->inputs; i++) {
        walk_watch(walk, &observer->input_watches[i]);
        walk_word(walk, &observer->histories[i].count);
        walk_words(walk, observer->histories[i].times, 3);
        walk_words(walk, observer->histories[i].values, 3);
        for (ptrdiff_t order = 0; order < 3; order++)
            walk_word(walk, inputs + order * PADDED(observer->inputs) + i);
    }
}

// Gives whether the uncertainty is a factor. Tolerances are states that hold only zeros, and are left out.
static bool walk_estimate(Walk *walk, const sheave_observer *observer) {
    const Shape *shape = &observer->motion->shape;
    double *memory = observer->motion->memory;
    int states = shape->states - shape->tolerances;
    walk_ledger(walk, observer->ledger);
    walk_words(walk, memory + shape->state_at, states);
    walk_word(walk, memory + shape->time_at);
    walk_words(walk, memory + shape->mode_at, shape->rows);
    walk_words(walk, memory + shape->turn_at, shape->turns);
    int64_t factored = observer->filter.method->factored;
    walk_word(walk, &factored);
    for (ptrdiff_t i = 0; i < states; i++)
        walk_words(walk, observer->filter.uncertainty + i * PADDED(shape->states), states);
    for (int i = 0; i < observer->sensors; i++)
        walk_track(walk, &observer->tracks[i]);
    walk_inputs(walk, observer);
    return factored;
}

// A value that the host set, or NaN for the file's own.
static double walk_setting(Blocks *blocks, const char *name, double value) {
    return walk_block(blocks, name, &value, 1, WORD) && isfinite(value) ? value : NAN;
}

// `restored` is the observer if the snapshot is being read, else NULL.
static void walk_settings(Blocks *blocks, const sheave_observer *observer, sheave_observer *restored) {
    const sheave_model *model = observer->model;
    double *memory = observer->motion->memory;
    for (int i = 0; i < model->lists[SHEAVE_PARAMETERS].count; i++) {
        const Parameter *parameter = &model->parameters[i];
        double value = walk_setting(blocks, sheave_model_name(model, SHEAVE_PARAMETERS, i),
                                    observer->set_by_host[i] ? memory[parameter->value_at] : NAN);
        if (restored && parameter->value_at >= 0) {
            restored->set_by_host[i] = !isnan(value) && !parameter->frozen;
            memory[parameter->value_at] = restored->set_by_host[i] ? value : parameter->info.value;
        }
    }
    for (int i = 0; i < model->noise_levels.count; i++) {
        double value = walk_setting(blocks, model->noise_levels.items[i].path, observer->host_levels[i]);
        if (restored)
            observer_put_level(restored, i, value);
    }
}

// Alarms go by name, so that one stays latched when others are added.
static void walk_alarms(Blocks *blocks, const sheave_observer *observer, sheave_observer *restored) {
    for (int i = 0; i < observer_alarms(observer); i++) {
        const Alarm *alarm = &observer->model->alarms[i];
        bool found = walk_block(blocks, alarm->judgement_key, &observer->judgements[i], sizeof(Judgement) / WORD, WORD);
        found &= walk_block(blocks, alarm->latch_key, &observer->latches[i], offsetof(Latch, shown) / WORD, WORD);
        if (restored)
            alarm_resume(restored, i, found);
    }
}

// These names hold a space, so they cannot clash with any that a model could give.
#define WALK_LEDGER_ADDITION(Type, name) walk_block(blocks, "ledger " #name, &observer->ledger->name, 1, WORD);
#define WALK_TRACK_ADDITION(Type, name)                                                                                \
    walk_block(blocks, "sensor " #name, (char *)observer->tracks + offsetof(Track, name), (size_t)observer->sensors,   \
               sizeof(Track));
#define WALK_LASTING_BLOCK(Type, name, size)                                                                           \
    walk_block(blocks, "block " #name, observer->name, size(observer) / WORD, WORD);

static void walk_blocks(Blocks *blocks, const sheave_observer *observer, sheave_observer *restored) {
    LEDGER_ADDITIONS(WALK_LEDGER_ADDITION)
    TRACK_ADDITIONS(WALK_TRACK_ADDITION)
    LASTING_BLOCKS(WALK_LASTING_BLOCK)
    walk_alarms(blocks, observer, restored);
    size_t records = (size_t)(RECORD_COUNT - RECORD_PEAK_VARIANCE) * (size_t)observer->model->shape.lines;
    walk_block(blocks, "line records", motion_records(observer->motion, RECORD_PEAK_VARIANCE), records, WORD);
    walk_settings(blocks, observer, restored);
}

// The uncertainty has come from a filter that keeps it in the other form.
static void convert_uncertainty(sheave_observer *observer, bool factored) {
    Filter *filter = &observer->filter;
    ptrdiff_t width = PADDED(observer->states);
    double *covariance = observer->matrices[0];
    for (ptrdiff_t i = 0; i < observer->states; i++) {
        row_scaled(covariance + i * width, !factored, filter->uncertainty + i * width, width);
        for (ptrdiff_t k = 0; factored && k < observer->states; k++)
            add_scaled(covariance + i * width, filter->uncertainty[k * width + i], filter->uncertainty + k * width,
                       width);
    }
    filter->method->set_covariance(filter, covariance);
}

static void read_estimate(Blocks *blocks, sheave_observer *observer) {
    bool factored = walk_estimate(&blocks->walk, observer);
    if (factored != observer->filter.method->factored)
        convert_uncertainty(observer, factored);
    walk_blocks(blocks, observer, observer);
    if (adapts(observer))
        adapt_reapply(observer);
}

// The rivals' blocks come last. Each holds an estimate with blocks of its own. An empty slot's is zeros in a `whole`
// snapshot, whose size never changes, and is left out where the host has less room.
static uint64_t rival_name(int slot) {
    return hash_bytes(hash_text(HASH_START, "rival "), &(unsigned char){(unsigned char)slot}, 1);
}

// Each rival is loaded into the observer in turn to be written, and the leader is then put back.
static void write_rivals(Blocks *blocks, sheave_observer *observer, bool whole) {
    Ranking *ranking = &observer->hypotheses->ranking;
    size_t size = blocks->walk.at - (size_t)HEADER_WORDS * WORD;
    bool lent = blocks->walk.out && ranking->rivals;
    walk_block(blocks, "ranking of hypotheses", ranking, sizeof *ranking / WORD, WORD);
    if (lent)
        memento_save(observer, slot_memento(observer, (int)ranking->leader));
    for (int slot = 0; slot < slot_count(observer); slot++) {
        bool alive = slot != ranking->leader && is_alive(ranking, slot);
        if (!alive && !whole)
            continue;
        walk_words(&blocks->walk, (uint64_t[]){rival_name(slot), size / WORD}, 2);
        if (lent && alive) {
            memento_restore(observer, slot_memento(observer, slot));
            walk_estimate(&blocks->walk, observer);
            walk_blocks(blocks, observer, NULL);
            continue;
        }
        if (blocks->walk.out)
            memset(blocks->walk.out + blocks->walk.at, 0, size);
        blocks->walk.at += size;
    }
    if (lent)
        memento_restore(observer, slot_memento(observer, (int)ranking->leader));
}

static void write_blocks(Blocks *blocks, const sheave_observer *observer, bool whole) {
    walk_blocks(blocks, observer, NULL);
    if (slot_count(observer) > 1)
        write_rivals(blocks, (sheave_observer *)observer, whole);
}

// `fixed` is the size of an estimate's fixed part. A model that keeps fewer hypotheses than were saved keeps the
// leader.
static void read_rivals(Blocks *blocks, size_t fixed, sheave_observer *observer) {
    Ranking *ranking = &observer->hypotheses->ranking;
    walk_block(blocks, "ranking of hypotheses", ranking, sizeof *ranking / WORD, WORD);
    if (ranking->leader < 0 || ranking->leader >= slot_count(observer))
        *ranking = (Ranking){0};
    int64_t rivals = 0;
    for (int slot = 0; slot < slot_count(observer); slot++) {
        if (slot == ranking->leader || !is_alive(ranking, slot))
            continue;
        size_t at = find_block(blocks, rival_name(slot), ANY_COUNT),
               size = at ? word_at(blocks->walk.in, at - WORD) * WORD : 0;
        if (size < fixed) {
            ranking->log_weights[slot] = -INFINITY;
            continue;
        }
        read_estimate(&(Blocks){{.in = blocks->walk.in, .at = at}, at + size, true}, observer);
        memento_save(observer, slot_memento(observer, slot));
        rivals++;
    }
    ranking->rivals = rivals;
}

static size_t estimate_end(const sheave_observer *observer) {
    Walk walk = {.at = (size_t)HEADER_WORDS * WORD};
    walk_estimate(&walk, observer);
    return walk.at;
}

static size_t snapshot_size(const sheave_observer *observer, bool whole) {
    Blocks blocks = {.walk.at = estimate_end(observer)};
    write_blocks(&blocks, observer, whole);
    return blocks.walk.at + WORD;
}

size_t sheave_observer_snapshot_size(const sheave_observer *observer) {
    return observer ? snapshot_size(observer, true) : 0;
}

sheave_status sheave_observer_save(const sheave_observer *observer, void *bytes, size_t size, sheave_error *error) {
    TRY(observer_check(observer, error));
    size_t most = snapshot_size(observer, true), needed = size >= most ? most : snapshot_size(observer, false);
    if (!bytes || size < needed)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is no room for the snapshot; give %zu bytes", most);
    memcpy(bytes, MAGIC, WORD);
    Walk walk = {.out = bytes, .at = WORD};
    walk_words(&walk, (uint64_t[]){FORMAT, needed, observer->mechanism}, HEADER_WORDS - 1);
    walk_estimate(&walk, observer);
    Blocks blocks = {.walk = walk};
    write_blocks(&blocks, observer, needed == most);
    walk_word(&blocks.walk, &(uint64_t){hash_bytes(HASH_START, bytes, blocks.walk.at)});
    return SHEAVE_OK;
}

// Gives the size without the checksum.
static sheave_status check_snapshot(const sheave_observer *observer, const unsigned char *bytes, size_t *size,
                                    sheave_error *error) {
    size_t least = (size_t)(HEADER_WORDS + 1) * WORD;
    if (!bytes || *size < least || memcmp(bytes, MAGIC, WORD) != 0)
        return fail(error, SHEAVE_BAD_INPUT, "this is not a snapshot of Sheave's; start afresh without it");
    uint64_t stated = word_at(bytes, (size_t)2 * WORD);
    if (stated < least || stated > *size ||
        word_at(bytes, stated - WORD) != hash_bytes(HASH_START, bytes, stated - WORD))
        return fail(error, SHEAVE_BAD_INPUT, "the snapshot is damaged or cut short; use another, or start afresh");
    if (word_at(bytes, WORD) < 1 || word_at(bytes, WORD) > FORMAT)
        return fail(error, SHEAVE_BAD_INPUT, "the snapshot is in a later format; use the Sheave that saved it");
    *size = stated - WORD;
    if (word_at(bytes, (size_t)3 * WORD) != observer->mechanism || *size < estimate_end(observer))
        return fail(error, SHEAVE_BAD_INPUT,
                    "the snapshot is of another mechanism than %s; use the model that made it, or start afresh",
                    observer->model->name);
    return SHEAVE_OK;
}

sheave_status sheave_observer_restore(sheave_observer *observer, const void *bytes, size_t size, sheave_error *error) {
    TRY(observer_check(observer, error));
    TRY(check_snapshot(observer, bytes, &size, error));
    size_t header = (size_t)HEADER_WORDS * WORD;
    Blocks blocks = {{.in = bytes, .at = estimate_end(observer)}, size, .counted = word_at(bytes, WORD) > 1};
    if (slot_count(observer) > 1)
        read_rivals(&blocks, blocks.walk.at - header, observer);
    blocks.walk.at = header;
    read_estimate(&blocks, observer);
    spread_refresh(observer);
    motion_refresh(observer->motion);
    sheave_observer_discard(observer);
    observer->revision++;
    observer->breaks++;
    return SHEAVE_OK;
}
