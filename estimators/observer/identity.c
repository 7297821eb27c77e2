// What makes two models the same mechanism. Snapshots hold this hash, so later versions must compute the same one.
#include "core/hash.h"
#include "observer/observer.h"

#define TUNING_KEYS "start unknown sd slip gate acceleration angular_acceleration walk unit"

// A sum, so that the order of keys does not matter; nor do spaces.
static uint64_t node_hash(const Node *node, int depth) {
    if (!node)
        return 0;
    uint64_t hash = 0;
    if (node->kind == NODE_TEXT) {
        hash = hash_text(HASH_START, node->path);
        for (const char *at = node->text; *at; at++)
            hash = *at == ' ' ? hash : hash_bytes(hash, at, 1);
    }
    for (int i = 0; i < node->count; i++)
        if (node->kind == NODE_LIST || depth == 0 || !node_is_among(node->keys[i], TUNING_KEYS))
            hash += node_hash(node->items[i], depth + 1);
    return hash;
}

uint64_t mechanism_hash(const sheave_model *model) {
    static const char *const SECTIONS[] = {"bodies", "elements", "sensors"};
    static const sheave_list LISTS[] = {SHEAVE_STATES, SHEAVE_INPUTS, SHEAVE_SENSORS};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        for (int k = 0; k < model->lists[LISTS[i]].count - (LISTS[i] == SHEAVE_STATES ? model->shape.tolerances : 0);
             k++)
            hash = hash_text(hash, model->lists[LISTS[i]].items[k].name);
    for (int i = 0; i < model->shape.rows; i++)
        hash = hash_text(hash, model->rows[i].part);
    for (size_t i = 0; i < sizeof SECTIONS / sizeof *SECTIONS; i++)
        hash += node_hash(node_get(model->document->root, SECTIONS[i]), 0);
    return hash;
}
