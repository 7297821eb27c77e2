// The catalogue, the model that uses every key, and the model reference must keep up with one another.
#include "support/command.h"
#include "support/rig.h"

#include "core/names.h"
#include "graph/parser.h"
#include "model/parts/builder.h"

// The second extends the first release's with the keys that came later.
#define FIRST_FIXTURE "tests/fixtures/model-1.yaml"
#define FIXTURE "tests/fixtures/model-1-more.yaml"

// Where each kind of part stands in a model, and in the reference.
static const struct Kind {
    ModelSection section;
    const char *key, *chooser, *heading;
    const PartType *type; // if there is no chooser
} KINDS[] = {
    {SECTION_PARAMETERS, "parameters", NULL, "## Parameters", &parameter_type},
    {SECTION_SIGNALS, "signals", NULL, "## Signals", &signal_type},
    {SECTION_OUTPUTS, "outputs", NULL, "## Outputs", &output_type},
    {SECTION_BODIES, "bodies", "joint", "## Bodies", NULL},
    {SECTION_ELEMENTS, "elements", "type", "## Elements", NULL},
    {SECTION_SENSORS, "sensors", "type", "## Sensors", NULL},
};

static const PartType *type_at(const struct Kind *kind, int index) {
    return kind->chooser ? part_type(kind->section, index) : index ? NULL : kind->type;
}

// Takes the first of a list of words, or gives NULL at its end.
static const char *next_word(const char **words) {
    *words += strspn(*words, " ");
    int length = (int)strcspn(*words, " ");
    *words += length;
    return length ? text_of("%.*s", length, *words - length) : NULL;
}

// A NULL type stands for any.
static bool is_used(const Node *parts, const struct Kind *kind, const PartType *type, const char *key) {
    for (int i = 0; i < parts->count; i++)
        if (node_get(parts->items[i], key) &&
            (!type || !kind->chooser || !strcmp(node_get(parts->items[i], kind->chooser)->text, type->name)))
            return true;
    return false;
}

START_TEST(the_fixture_uses_every_key) {
    const Node *root = model_document(rig_model(FIXTURE, NULL))->root;
    for (const char *keys = MODEL_KEYS, *key; (key = next_word(&keys));)
        assert_contains(text_of("%s%s", file_text(FIRST_FIXTURE), file_text(FIXTURE)), text_of("\n%s:", key));
    for (const struct Kind *kind = KINDS; kind < KINDS + COUNT(KINDS); kind++) {
        const Node *parts = node_get(root, kind->key);
        for (const char *keys = kind->chooser ? shared_keys(kind->section) : "", *key; (key = next_word(&keys));)
            ck_assert_msg(is_used(parts, kind, NULL, key), "none of the %s has '%s'", kind->key, key);
        for (int i = 0; type_at(kind, i); i++) {
            const PartType *type = type_at(kind, i);
            for (const char *keys = text_of("%s %s", kind->chooser ? kind->chooser : "", type->keys), *key;
                 (key = next_word(&keys));)
                ck_assert_msg(is_used(parts, kind, type, key), "no %s has '%s'", type->name, key);
        }
    }
}

START_TEST(the_fixture_runs_and_is_followed) {
    const char *fixture = _i ? FIXTURE : FIRST_FIXTURE;
    Rig *truth = rig_simulator(fixture, NULL, 1), *rig = rig_observer(fixture, NULL);
    for (int step = 0; step <= 100; step++) {
        rig_step(truth, step * 0.01);
        rig_pass_on(truth, rig);
        rig_step(rig, step * 0.01);
    }
    ck_assert_double_gt(rig_value(truth, "cart.x"), 0.1);
    ck_assert_double_lt(rig_sd(rig, "load_mass.value"), 0.03);
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_COLUMNS); i++) {
        const char *name = sheave_model_name(rig->model, SHEAVE_COLUMNS, i);
        double miss = fabs(rig_value(rig, name) - rig_value(truth, name));
        ck_assert_msg(miss <= 5 * rig_sd(rig, name) + 1e-6, "%s misses by %g, with an sd of %g", name, miss,
                      rig_sd(rig, name));
    }
}

// From a heading of the reference to the next.
static const char *passage(const char *heading) {
    const char *start = strstr(file_text("docs/model.md"), text_of("\n%s\n", heading));
    ck_assert_msg(start, "docs/model.md has no heading '%s'", heading);
    const char *end = strstr(start + 1, "\n##");
    return text_of("%.*s", (int)(end ? end - start : (ptrdiff_t)strlen(start)), start);
}

static void assert_mentions(const char *text, const char *word) {
    size_t length = strlen(word);
    bool in_code = false;
    for (const char *at = text + 1; *at; at++) {
        if (!strncmp(at, "```", 3)) // an equation does not explain its names
            at = strstr(at + 3, "```") + 3;
        in_code ^= *at == '`';
        if (in_code && !is_name_part(at[-1]) && !strncmp(at, word, length) && !is_name_part(at[length]))
            return;
    }
    ck_abort_msg("docs/model.md lacks `%s` under '%.*s'", word, (int)strcspn(text + 1, "\n"), text + 1);
}

static void assert_mentions_all(const char *text, const char *words) {
    for (const char *word; (word = next_word(&words));)
        assert_mentions(text, word);
}

static void assert_mentions_keys(const char *text, const Node *map) {
    for (int i = 0; map->kind == NODE_MAP && i < map->count; i++)
        assert_mentions(text, map->keys[i]->text);
}

static void assert_mentions_quantities(const char *text, const sheave_model *model, const char *part) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++) {
        const char *name = sheave_model_name(model, SHEAVE_QUANTITIES, i);
        if (name_matches(text_of("%s.*", part), name))
            assert_mentions(text, name + strlen(part) + 1);
    }
}

// The fixture has every type with every key, so its parts offer every quantity.
START_TEST(the_reference_has_every_type_key_and_quantity) {
    const sheave_model *model = rig_model(FIXTURE, NULL);
    const struct Kind *kind = &KINDS[_i];
    const Node *parts = node_get(model_document(model)->root, kind->key);
    const char *shared = passage(kind->heading);
    assert_mentions_all(shared, kind->chooser ? shared_keys(kind->section) : kind->type->keys);
    for (int i = 0; kind->chooser && type_at(kind, i); i++)
        assert_mentions_all(passage(text_of("### %s", type_at(kind, i)->name)), type_at(kind, i)->keys);
    for (int i = 0; i < parts->count; i++) {
        const Node *type = kind->chooser ? node_get(parts->items[i], kind->chooser) : NULL,
                   *start = node_get(parts->items[i], "start");
        const char *own = type ? passage(text_of("### %s", type->text)) : shared;
        assert_mentions_quantities(text_of("%s%s", own, shared), model, parts->keys[i]->text);
        if (start)
            assert_mentions_keys(own, start);
    }
}

START_TEST(the_reference_has_every_setting_and_function) {
    const sheave_model *model = rig_model(FIXTURE, NULL);
    const Node *root = model_document(model)->root;
    assert_mentions_all(passage("## Top-level keys"), MODEL_KEYS);
    assert_mentions_keys(passage("## Solver"), node_get(root, "solver"));
    assert_mentions_keys(passage("## Filter"), node_get(root, "filter"));
    assert_mentions_keys(passage("## Simulate"), node_get(root, "simulate"));
    assert_mentions_keys(passage("## Unknown forces"),
                         node_get(node_get(node_get(root, "signals"), "steering"), "acceleration"));
    assert_mentions_quantities(passage("## The whole mechanism"), model, "system");
    for (int i = 0; function_name(i); i++)
        assert_mentions(passage("## Expressions"), function_name(i));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_fixture_uses_every_key);
    tcase_add_loop_test(tests, the_fixture_runs_and_is_followed, 0, 2);
    tcase_add_loop_test(tests, the_reference_has_every_type_key_and_quantity, 0, COUNT(KINDS));
    tcase_add_test(tests, the_reference_has_every_setting_and_function);
}
