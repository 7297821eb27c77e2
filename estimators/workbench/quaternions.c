#include "workbench/quaternions.h"

#include "model/model.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

typedef struct TruthListing {
    TruthColumns *truth;
    const sheave_model *model;
    sheave_list list;
} TruthListing;

static int find(const TruthListing *listing, sheave_list list, const char *body, const char *name) {
    int index;
    const char *whole = arena_print(&listing->truth->arena, "%s.%s", body, name);
    return sheave_model_find(listing->model, list, whole, &index, NULL) == SHEAVE_OK ? index : -1;
}

static void add_attitude(const TruthListing *listing, const char *body) {
    static const char *const COMPONENTS[] = {"qw", "qx", "qy", "qz"}, *const ANGLES[] = {"roll", "pitch", "yaw"};
    TruthColumns *truth = listing->truth;
    Attitude attitude;
    for (int i = 0; i < 3; i++)
        attitude.angles[i] = find(listing, listing->list, body, ANGLES[i]);
    for (int i = 0; i < 4; i++) {
        int listed = find(listing, listing->list, body, COMPONENTS[i]);
        attitude.quaternion[i] = listed >= 0 ? listed : truth->columns.count;
        LogColumn column = {arena_print(&truth->arena, "%s.%s", body, COMPONENTS[i]), .optional = true};
        if (listed < 0)
            *PUSH(&truth->arena, truth->columns) = column;
    }
    *PUSH(&truth->arena, truth->attitudes) = attitude;
}

static void list_columns(void *context) {
    const TruthListing *listing = context;
    TruthColumns *truth = listing->truth;
    for (int i = 0; i < sheave_model_count(listing->model, listing->list); i++)
        *PUSH(&truth->arena, truth->columns) =
            (LogColumn){sheave_model_name(listing->model, listing->list, i), .optional = true};
    const Node *bodies = node_get(model_document(listing->model)->root, "bodies");
    for (int i = 0; bodies && i < bodies->count; i++) {
        // A free body's own quaternion is relative to its joint, which may not be the world.
        bool mounted = node_get(bodies->items[i], "parent") || node_get(bodies->items[i], "orientation");
        if (!mounted || find(listing, SHEAVE_QUANTITIES, bodies->keys[i]->text, "qw") < 0)
            add_attitude(listing, bodies->keys[i]->text);
    }
    truth->cells = NEW(&truth->arena, Cell, truth->columns.count);
}

sheave_status truth_columns_list(TruthColumns *truth, const sheave_model *model, sheave_list list,
                                 sheave_error *error) {
    return arena_guard(&truth->arena, list_columns, &(TruthListing){truth, model, list}, error);
}

// The quaternion need not have unit length. An angle that the row gives itself stays.
static void fill_angles(const Attitude *attitude, Cell *cells) {
    double q[4];
    for (int i = 0; i < 4; i++)
        q[i] = cells[attitude->quaternion[i]].present ? cells[attitude->quaternion[i]].value : NAN;
    double w = q[0], x = q[1], y = q[2], z = q[3];
    double up_x = 2 * (x * z - w * y), up_y = 2 * (y * z + w * x), up_z = w * w - x * x - y * y + z * z;
    double angles[3] = {atan2(up_y, up_z), atan2(-up_x, hypot(up_y, up_z)),
                        atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)};
    for (int i = 0; i < 3 && w * w + x * x + y * y + z * z > 0; i++)
        if (attitude->angles[i] >= 0 && !cells[attitude->angles[i]].present)
            cells[attitude->angles[i]] = (Cell){true, .value = angles[i]};
}

static TruthColumns *owner_of(RowSource *rows) {
    return (TruthColumns *)((char *)rows - offsetof(TruthColumns, rows));
}

static sheave_status next_row(RowSource *rows, Row *row, bool *more, sheave_error *error) {
    TruthColumns *truth = owner_of(rows);
    RowSource *source = log_rows(truth->log);
    TRY(source->next(source, row, more, error));
    if (!*more)
        return SHEAVE_OK;
    row->cells = memcpy(truth->cells, row->cells, sizeof(Cell) * (size_t)truth->columns.count);
    FOR_EACH (attitude, truth->attitudes)
        fill_angles(attitude, truth->cells);
    return SHEAVE_OK;
}

static sheave_status rewind_rows(RowSource *rows, sheave_error *error) {
    RowSource *source = log_rows(owner_of(rows)->log);
    return source->rewind(source, error);
}

void truth_columns_attach(TruthColumns *truth, Log *log) {
    truth->log = log;
    truth->rows = (RowSource){log_rows(log)->name, .next = next_row, .rewind = rewind_rows};
}

static bool is_whole(const TruthColumns *truth, const Attitude *attitude) {
    bool whole = true;
    for (int i = 0; i < 4; i++)
        whole &= log_found(truth->log, attitude->quaternion[i]);
    return whole;
}

static bool is_among(const int *cells, int count, int cell) {
    while (count-- > 0)
        if (cells[count] == cell)
            return true;
    return false;
}

bool truth_columns_hold(const TruthColumns *truth, int cell) {
    FOR_EACH (attitude, truth->attitudes)
        if (is_among(attitude->angles, 3, cell) && is_whole(truth, attitude))
            return true;
    return log_found(truth->log, cell);
}

bool truth_columns_convert(const TruthColumns *truth, int cell) {
    FOR_EACH (attitude, truth->attitudes)
        if (is_among(attitude->quaternion, 4, cell) && is_whole(truth, attitude))
            return true;
    return false;
}
