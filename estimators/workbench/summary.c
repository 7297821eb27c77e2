#include "workbench/summary.h"

#include "io/json.h"

#include <math.h>
#include <stdlib.h>

Section summary_start(Summary *summary) {
    summary->root = json_object();
    summary->out_of_memory = !summary->root;
    Section root = summary_root(summary);
    put_count(root, "sheave_summary", SUMMARY_VERSION);
    put_text(root, "sheave_version", SHEAVE_VERSION);
    return root;
}

void summary_free(Summary *summary) {
    json_decref(summary->root);
    *summary = (Summary){0};
}

// json_dumps() overlooks a failed allocation while it writes a key, so the text is measured first.
sheave_status summary_text(const Summary *summary, char **text, sheave_error *error) {
    size_t size = summary->out_of_memory ? 0 : json_dumpb(summary->root, NULL, 0, JSON_INDENT(2));
    *text = size ? calloc(size + 2, 1) : NULL;
    if (*text && json_dumpb(summary->root, *text, size, JSON_INDENT(2)) == size) {
        (*text)[size] = '\n';
        return SHEAVE_OK;
    }
    free(*text);
    *text = NULL;
    return out_of_memory(error);
}

static Section put(Section to, const char *key, json_t *value) {
    if (!to.json) {
        json_decref(value);
        return to;
    }
    bool failed = (key ? json_object_set_new(to.json, key, value) : json_array_append_new(to.json, value)) != 0;
    to.summary->out_of_memory |= failed;
    return (Section){to.summary, failed ? NULL : value};
}

void put_json(Section to, const char *key, json_t *value) {
    put(to, key, value);
}

void put_number(Section to, const char *key, double value) {
    put(to, key, isfinite(value) ? json_real(value) : json_null());
}

void put_count(Section to, const char *key, int64_t value) {
    put(to, key, json_integer(value));
}

void put_time(Section to, const char *key, int64_t nanoseconds) {
    put_number(to, key, (double)nanoseconds / 1e9);
}

void put_flag(Section to, const char *key, bool value) {
    put(to, key, json_boolean(value));
}

void put_text(Section to, const char *key, const char *text) {
    put(to, key, text ? json_any_string(text) : json_null());
}

void put_texts(Section to, const char *key, const Texts *texts) {
    Section list = put_list(to, key);
    FOR_EACH (text, *texts)
        put_text(list, NULL, *text);
}

static Section put_container(Section to, const char *key, json_t *(*make)(void)) {
    json_t *held = key ? json_object_get(to.json, key) : NULL;
    return held ? (Section){to.summary, held} : put(to, key, make());
}

Section put_object(Section to, const char *key) {
    return put_container(to, key, json_object);
}

Section put_list(Section to, const char *key) {
    return put_container(to, key, json_array);
}

Section put_named(Section list, const char *name, const char *unit) {
    Section entry = put_object(list, NULL);
    put_text(entry, "name", name);
    put_text(entry, "unit", unit);
    return entry;
}
