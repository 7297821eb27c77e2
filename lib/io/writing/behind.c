#include "io/writing/behind.h"

#include "core/relay.h"
#include "io/writing/writer.h"

#include <stdatomic.h>
#include <string.h>

typedef struct WriteBlock {
    int64_t *times;
    double *numbers; // for each row its values, then its covariance
    int count;
} WriteBlock;

struct Behind {
    Relay relay;
    Result *result;
    size_t values, width; // numbers in a row: without its covariance, and with it
    int block_rows;
    WriteBlock blocks[RELAY_BLOCKS];
    WriteBlock *filling; // or NULL
    atomic_bool failed;  // set after `error`; later rows are thrown away
    sheave_error error;
};

static void write_block(Behind *behind, const WriteBlock *block) {
    Result *result = behind->result;
    for (int i = 0; i < block->count && !behind->failed; i++) {
        const double *numbers = block->numbers + (size_t)i * behind->width;
        ResultRow row = {block->times[i], numbers, .covariance = numbers + behind->values};
        if (result->writer->write(result, &row, &behind->error) != SHEAVE_OK)
            behind->failed = true;
    }
}

static void *consume(void *context) {
    Behind *behind = context;
    for (int index; (index = relay_full_block(&behind->relay, 0)) >= 0; relay_emptied(&behind->relay))
        write_block(behind, &behind->blocks[index]);
    return NULL;
}

Behind *behind_start(Result *result) {
    const ResultRequest *request = &result->request;
    Behind *behind = NEW(&result->arena, Behind, 1);
    if (!behind)
        return NULL;
    behind->result = result;
    behind->values = (size_t)request->column_count;
    behind->width = behind->values + (size_t)request->state_count * (size_t)request->state_count;
    behind->block_rows = relay_block_rows((behind->width + 1) * sizeof(double));
    for (WriteBlock *block = behind->blocks; block < behind->blocks + RELAY_BLOCKS; block++) {
        block->times = NEW(&result->arena, int64_t, behind->block_rows);
        block->numbers = NEW(&result->arena, double, (size_t)behind->block_rows * behind->width);
        if (!block->times || !block->numbers)
            return NULL;
    }
    return relay_start(&behind->relay, consume, behind) ? behind : NULL;
}

static sheave_status check(const Behind *behind, sheave_error *error) {
    return behind->failed ? fail(error, behind->error.status, "%s", behind->error.message) : SHEAVE_OK;
}

static void hand_over(Behind *behind) {
    if (behind->filling)
        relay_filled(&behind->relay);
    behind->filling = NULL;
}

sheave_status behind_write(Behind *behind, const ResultRow *row, sheave_error *error) {
    if (!behind->filling) {
        behind->filling = &behind->blocks[relay_empty_block(&behind->relay)];
        behind->filling->count = 0;
        TRY(check(behind, error));
    }
    WriteBlock *block = behind->filling;
    double *numbers = block->numbers + (size_t)block->count * behind->width;
    memcpy(numbers, row->values, behind->values * sizeof *numbers);
    if (behind->width > behind->values)
        memcpy(numbers + behind->values, row->covariance, (behind->width - behind->values) * sizeof *numbers);
    block->times[block->count++] = row->time;
    if (block->count == behind->block_rows)
        hand_over(behind);
    return SHEAVE_OK;
}

sheave_status behind_drain(Behind *behind, sheave_error *error) {
    if (!behind)
        return SHEAVE_OK;
    hand_over(behind);
    relay_drain(&behind->relay, 0);
    return check(behind, error);
}

void behind_end(Behind *behind) {
    if (behind)
        relay_end(&behind->relay);
}
