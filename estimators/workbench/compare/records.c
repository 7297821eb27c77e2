// The figures of a comparison for programs to read: the same flat records as CSV or as JSON.
#include "workbench/compare/compare.h"

#include "core/numbers.h"
#include "io/json.h"
#include "io/output.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct JsonRecord {
    json_t *fields;
    bool incomplete; // memory ran out
} JsonRecord;

static void put(JsonRecord *record, const char *key, const char *ending, json_t *value) {
    json_t *name = json_sprintf("%s%s", key, ending);
    record->incomplete |= json_object_set_new(record->fields, json_string_value(name), value) != 0;
    json_decref(name);
}

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *text_or_null(const char *text) {
    return text ? json_any_string(text) : json_null();
}

static void put_attempt(JsonRecord *record, const Comparison *comparison, const Contender *entry, int seed) {
    const EntryResult *attempt = &entry->attempts[seed];
    put(record, "seed", "",
        comparison->simulating ? json_integer(comparison->simulating->first_seed + seed) : json_null());
    for (Measure measure = 0; measure < MEASURES; measure++)
        put(record, measure_names[measure].key, "", number_or_null(attempt->marks.measures[measure]));
    put(record, "moments", "", json_integer(attempt->marks.moments));
    put(record, "problem", "", text_or_null(attempt->problem));
}

static void put_totals(JsonRecord *record, const Comparison *comparison, const Contender *entry) {
    put(record, "seeds", "", json_integer(comparison->seeds));
    put(record, "failed", "", json_integer(entry->failures));
    for (Measure measure = 0; measure < MEASURES; measure++) {
        const Spread *spread = &entry->spreads[measure];
        const char *key = measure_names[measure].key;
        put(record, key, "", number_or_null(spread->mean));
        put(record, key, "_spread", number_or_null(spread->sd));
        put(record, key, "_min", number_or_null(spread->least));
        put(record, key, "_max", number_or_null(spread->most));
    }
    put(record, "problem", "", text_or_null(entry->failures ? entry->first_failure->problem : NULL));
}

// For one seed, or for all of them if `seed` is -1. NULL if memory ran out.
static json_t *record_of(const Comparison *comparison, const Contender *entry, int seed) {
    JsonRecord record = {.fields = json_object()};
    put(&record, "estimator", "", json_any_string(entry->name));
    // A sweep's prefix keeps a parameter that is called `seed` or `filter` apart from the other fields.
    for (int i = 0; i < comparison->axes.count; i++)
        put(&record, i < METHOD_AXES ? "" : "sweep.", comparison->axes.items[i].name, text_or_null(entry->values[i]));
    if (seed < 0)
        put_totals(&record, comparison, entry);
    else
        put_attempt(&record, comparison, entry, seed);
    if (record.incomplete)
        json_decref(record.fields);
    return record.incomplete ? NULL : record.fields;
}

// A spreadsheet would take a text that begins like a formula for one, unless an apostrophe comes first.
static void print_text(FILE *stream, const char *text) {
    char *end;
    number_read(text, &end);
    if (*end && strchr("=+-@\t\r", *text)) {
        json_t *guarded = json_sprintf("'%s", text);
        csv_fwrite(stream, json_string_value(guarded), json_string_length(guarded));
        json_decref(guarded);
    } else if (strpbrk(text, ",;\"\t\r\n")) {
        csv_fwrite(stream, text, strlen(text));
    } else {
        fputs(text, stream);
    }
}

static void print_csv_row(FILE *stream, json_t *record, bool keys) {
    const char *key, *separator = "";
    json_t *value;
    json_object_foreach(record, key, value) {
        fputs(separator, stream);
        separator = ",";
        if (keys || json_is_string(value))
            print_text(stream, keys ? key : json_string_value(value));
        else if (json_is_integer(value))
            fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else if (json_is_real(value))
            fputs(number_text(json_real_value(value)).text, stream);
    }
    fputc('\n', stream);
}

static void print_record(FILE *stream, json_t *record, bool json, bool first) {
    if (json) {
        fputs(first ? "[\n" : ",\n", stream);
        json_dumpf(record, stream, 0);
        return;
    }
    if (first)
        print_csv_row(stream, record, true);
    print_csv_row(stream, record, false);
}

// The records are each entry's totals, or seed by seed each entry's attempts.
static int record_count(const Compare *compare) {
    return (compare->options.each_seed ? compare->comparison.seeds : 1) * compare->comparison.entries.count;
}

static json_t *record_at(const Compare *compare, int index) {
    const Comparison *comparison = &compare->comparison;
    const Contender *entry = &comparison->entries.items[index % comparison->entries.count];
    return record_of(comparison, entry, compare->options.each_seed ? index / comparison->entries.count : -1);
}

void summarize_comparison(Section to, const Compare *compare) {
    const Comparison *comparison = &compare->comparison;
    put_text(to, "headline", compare->account.headline);
    put_json(to, "best", compare->best ? json_integer(compare->best - comparison->entries.items) : json_null());
    Section units = put_object(to, "units"), records = put_list(to, "records");
    for (Measure measure = 0; measure < MEASURES; measure++)
        put_text(units, measure_names[measure].key,
                 measure_unit(comparison, measure) ? measure_unit(comparison, measure) : "");
    for (int i = 0; records.json && i < record_count(compare); i++)
        put_json(records, NULL, record_at(compare, i));
}

sheave_status write_records(Compare *compare, sheave_error *error) {
    const CompareOptions *options = &compare->options;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool whole = stream != NULL;
    for (int i = 0; whole && i < record_count(compare); i++) {
        json_t *record = record_at(compare, i);
        if ((whole = record != NULL))
            print_record(stream, record, options->json, i == 0);
        json_decref(record);
    }
    whole = whole && fputs(options->json ? "\n]\n" : "", stream) >= 0 && !ferror(stream);
    whole &= stream && fclose(stream) == 0 && text;
    sheave_status status = whole
                               ? output_save(options->output, compare->workbench.task->inputs.items, text, size, error)
                               : out_of_memory(error);
    free(text);
    return status;
}
