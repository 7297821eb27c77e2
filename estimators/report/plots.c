// Hands a run's traces to the page's script.
#include "content.h"

#include <stdlib.h>

enum {
    VALUE_DIGITS = 7,
    ERROR_DIGITS = 4,
    SD_DIGITS = 3,
    PATH_DIGITS = 5
};

// Numbers go as words in a string, which takes half the room of a JSON list and a fraction of the memory.
static json_t *words(const Trace *trace, int channel, int digits) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    if (channel < 0)
        trace_print_times(trace, stream);
    else
        trace_print_channel(trace, channel, digits, stream);
    bool failed = ferror(stream);
    json_t *result = fclose(stream) == 0 && !failed ? json_stringn(text, size) : NULL;
    free(text);
    return result;
}

static json_t *trace_json(Report *report, const Trace *trace, int digits) {
    if (trace->count == 0)
        return json_null();
    json_t *channels = json_array();
    for (int c = 0; c < trace->channels; c++)
        content_append(report, channels, words(trace, c, trace->channels == 2 && c == 1 ? SD_DIGITS : digits));
    return json_pack("{so so sb}", "times", words(trace, -1, 0), "channels", channels, "thinned",
                     trace->count < trace->rows);
}

static json_t *spans_json(Report *report, const Spans *spans) {
    json_t *list = json_array();
    for (int i = 0; i < spans->count; i++)
        content_append(report, list,
                       json_pack("[ff]", (double)spans->items[i].from / 1e9, (double)spans->items[i].to / 1e9));
    return list;
}

static json_t *column_json(Report *report, const RunColumn *column) {
    static const char *const kinds[] = {[COLUMN_POSITION] = "position",
                                        [COLUMN_VELOCITY] = "velocity",
                                        [COLUMN_TENSION] = "tension",
                                        [COLUMN_PARAMETER] = "parameter",
                                        [COLUMN_OTHER] = "other"};
    return json_pack("{so so so ss so so so}", "name", content_text(column->name), "unit", content_text(column->unit),
                     "part", content_text(column->part), "kind", kinds[column->kind], "estimate",
                     trace_json(report, &column->estimate, VALUE_DIGITS), "truth",
                     trace_json(report, &column->truth, VALUE_DIGITS), "error",
                     trace_json(report, &column->error, ERROR_DIGITS));
}

static json_t *body_json(Report *report, const RunBody *body) {
    const double *centre = body->centre;
    return json_pack("{so so so so}", "name", content_text(body->label), "path",
                     trace_json(report, &body->path, PATH_DIGITS), "truth",
                     trace_json(report, &body->true_path, PATH_DIGITS), "centre",
                     body->circles ? json_pack("[fff]", centre[0], centre[1], centre[2]) : json_null());
}

void plots_of_run(Report *report, ReportRun *run) {
    json_t *columns = json_array(), *sensors = json_array(), *bodies = json_array();
    FOR_EACH (column, run->columns)
        if (column->estimate.count > 0)
            content_append(report, columns, column_json(report, column));
    FOR_EACH (sensor, run->sensors)
        content_append(report, sensors,
                       json_pack("{so so so so}", "name", content_text(sensor->name), "unit",
                                 content_text(sensor->unit), "used", trace_json(report, &sensor->used, ERROR_DIGITS),
                                 "rejected", trace_json(report, &sensor->rejected, ERROR_DIGITS)));
    FOR_EACH (body, run->bodies)
        if (body->label && body->path.count > 0)
            content_append(report, bodies, body_json(report, body));
    content_set(report, run->content, "columns", columns);
    content_set(report, run->content, "sensors", sensors);
    content_set(report, run->content, "bodies", bodies);
    content_set(report, run->content, "restarts", spans_json(report, &run->restarts));
    content_set(report, run->content, "up", json_integer(run->up));
    content_set(report, run->content, "span",
                json_pack("[ff]", (double)run->first_time / 1e9, (double)run->last_time / 1e9));
}
