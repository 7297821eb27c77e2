// The sections that say how a model is run: solver, filter, start and simulate.
#include "core/names.h"
#include "model/parts/builder.h"

#include <string.h>

enum {
    MOST_PASSES = 50,
    MOST_HISTORY = 100000,
    MOST_GAP_STEPS = 10000000
};

static const double LARGEST_ALPHA = 1e12;

static MethodName method_name(Part *whole, const Node *node) {
    return node ? (MethodName){node_text(whole->arena, node), node_place(whole->arena, node)} : (MethodName){0};
}

// By bisection.
double normal_bound(double probability) {
    double low = 0, high = 40;
    for (int i = 0; i < 60; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) > 1 - probability ? &low : &high) = middle;
    }
    return high;
}

double read_gate(Part *part, const Node *node, double otherwise) {
    if (!node)
        return otherwise;
    if (node_is_among(node, "off false"))
        return 0;
    double probability = read_number(part, node, 0);
    if (!(probability >= 0.5 && probability < 1))
        refuse(part, node, "%s is the probability that a sound reading passes; give one such as 0.9999, or off",
               node->path);
    return normal_bound(probability);
}

static void read_solver(Part *whole, Methods *methods) {
    const Node *solver = optional(whole, "solver");
    node_check_keys(whole->arena, solver,
                    "formulation integrator max_step stabilization frequency damping_ratio alpha passes");
    methods->formulation = method_name(whole, node_get(solver, "formulation"));
    methods->integrator = node_choice(whole->arena, node_get(solver, "integrator"), "auto explicit implicit damped");
    methods->max_step = read_positive(whole, node_get(solver, "max_step"), USUAL_MAX_STEP);
    if (methods->max_step < 1e-7)
        refuse(whole, node_get(solver, "max_step"),
               "solver.max_step is too short to get anywhere; give 0.1 us or more");
    int stabilization = node_choice(whole->arena, node_get(solver, "stabilization"), "projection feedback both");
    methods->projection = stabilization != 1;
    methods->feedback = stabilization != 0;
    methods->frequency = read_positive(whole, node_get(solver, "frequency"), 0);
    methods->damping = read_positive(whole, node_get(solver, "damping_ratio"), 1);
    methods->alpha = read_positive(whole, node_get(solver, "alpha"), 1e6);
    if (methods->alpha > LARGEST_ALPHA)
        refuse(whole, node_get(solver, "alpha"), "solver.alpha would drown the masses in rounding; give 1e12 or less");
    double passes = read_positive(whole, node_get(solver, "passes"), 0);
    if (passes != floor(passes) || passes > MOST_PASSES)
        refuse(whole, node_get(solver, "passes"), "solver.passes is out of range; give a whole number from 1 to %d",
               MOST_PASSES);
    methods->passes = (int)passes;
}

static int read_history(Part *whole, const Node *node) {
    double steps = read_number(whole, node, 0);
    if (!(steps >= 0 && steps <= MOST_HISTORY) || steps != floor(steps) || (node && name_matches("* s", node->text)))
        refuse(whole, node, "filter.history counts rows, not seconds; give a whole number from 0 to %d", MOST_HISTORY);
    return (int)steps;
}

void read_methods(Builder *builder) {
    Part *whole = builder->whole;
    Methods *methods = &builder->model->methods;
    read_solver(whole, methods);

    const Node *filter = optional(whole, "filter");
    node_check_keys(whole->arena, filter, "method quantization adapt robust gate max_gap hypotheses history");
    methods->filter = method_name(whole, node_get(filter, "method"));
    methods->edge_aware = node_choice(whole->arena, node_get(filter, "quantization"), "edge gaussian") == 0;
    methods->adapt = node_flag(whole->arena, node_get(filter, "adapt"), false) && !builder->model->simulation;
    methods->robust = node_flag(whole->arena, node_get(filter, "robust"), false);
    methods->gate = read_gate(whole, node_get(filter, "gate"), 0);
    methods->history = read_history(whole, node_get(filter, "history"));
    methods->max_gap = read_positive(whole, node_get(filter, "max_gap"), 1e4 * methods->max_step);
    if (methods->max_gap > MOST_GAP_STEPS * methods->max_step)
        refuse(whole, node_get(filter, "max_gap"),
               "filter.max_gap would take over %d sub-steps to cross; shorten it, or lengthen solver.max_step",
               MOST_GAP_STEPS);

    double hypotheses = read_positive(whole, node_get(filter, "hypotheses"), MOST_HYPOTHESES);
    if (hypotheses != floor(hypotheses) || hypotheses > MOST_HYPOTHESES)
        refuse(whole, node_get(filter, "hypotheses"),
               "filter.hypotheses is out of range; give a whole number from 1 to %d", MOST_HYPOTHESES);
    methods->hypotheses = (int)hypotheses;

    methods->still = node_choice(whole->arena, optional(whole, "motion"), "continuous still") == 1;
    methods->equilibrium = node_choice(whole->arena, optional(whole, "start"), "stated equilibrium") == 1;
    const Node *simulate = optional(whole, "simulate");
    node_check_keys(whole->arena, simulate, "set inputs signals rates disturbances random_start");
    methods->disturbances = node_flag(whole->arena, node_get(simulate, "disturbances"), false);
    methods->random_start = node_flag(whole->arena, node_get(simulate, "random_start"), false);
}

static const Node *simulation_map(Builder *builder, const char *key) {
    static const Node none = {.kind = NODE_MAP};
    const Node *map = node_get(node_get(builder->root, "simulate"), key);
    if (map && map->kind != NODE_MAP && (map->kind == NODE_LIST || *map->text))
        refuse(builder->whole, map, "%s is not a map; write it as {name: value, ...}", map->path);
    return map ? map : &none;
}

static _Noreturn void refuse_entry(Builder *builder, const Node *key, const char *noun, Spelling *spelling) {
    refuse(builder->whole, key, "the model has no %s '%s'; %s", noun, key->text,
           spelling->offered ? spelling_advice(spelling) : "remove this entry");
}

static void read_script(Builder *builder, const Node *key, Expr script, const Node *node) {
    Spelling spelling = {.wrong = key->text};
    FOR_EACH (input, builder->inputs) {
        if (!strcmp(input->name, key->text)) {
            input->script = script;
            input->script_node = node;
            return;
        }
        spelling_offer(&spelling, input->name);
    }
    refuse_entry(builder, key, "input", &spelling);
}

static void check_signal(Builder *builder, const Node *key) {
    if (is_switched_off(builder, arena_print(builder->arena, "%.*s", (int)strcspn(key->text, "."), key->text)))
        return;
    Spelling spelling = {.wrong = key->text};
    FOR_EACH (name, builder->signal_names) {
        if (!strcmp(*name, key->text))
            return;
        spelling_offer(&spelling, *name);
    }
    if (!is_switched_off(builder, key->text))
        refuse_entry(builder, key, "signal", &spelling);
}

static void read_rate(Builder *builder, const Node *key, const Node *node) {
    Spelling spelling = {.wrong = key->text};
    bool found = is_switched_off(builder, key->text);
    FOR_EACH (reading, builder->readings) {
        spelling_offer(&spelling, (*reading)->part->name);
        if (name_matches(key->text, (*reading)->part->name)) {
            (*reading)->sensor.interval = 1 / read_positive(builder->whole, node, 0);
            found = true;
        }
    }
    if (!found)
        refuse_entry(builder, key, "sensor", &spelling);
}

void read_simulation(Builder *builder) {
    if (!builder->model->simulation)
        return;
    const Node *inputs = simulation_map(builder, "inputs"), *signals = simulation_map(builder, "signals");
    const Node *rates = simulation_map(builder, "rates");
    Expr *scripts = NEW(builder->arena, Expr, inputs->count);
    for (int i = 0; i < inputs->count; i++)
        scripts[i] = read_value(builder->whole, inputs->items[i], LEVEL_FORCE, 0);
    for (int i = 0; i < inputs->count; i++)
        read_script(builder, inputs->keys[i], scripts[i], inputs->items[i]);
    for (int i = 0; i < signals->count; i++)
        check_signal(builder, signals->keys[i]);
    for (int i = 0; i < rates->count; i++)
        read_rate(builder, rates->keys[i], rates->items[i]);
}
