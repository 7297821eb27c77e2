// The section alarms:. Each condition is taken apart into its comparisons, so that each has a margin with an sd.
#include "core/names.h"
#include "model/equations/equations.h"

#include <string.h>

#define ALARM_KEYS "of above below when probability for hysteresis within latch acknowledge severity message needs"

enum {
    MOST_CLAUSES = 255,
    MOST_STEPS_AHEAD = 100000
};

typedef struct AlarmDraft {
    Equations *equations;
    Part *whole;
    const Node *node;
    Alarm *alarm;
    LIST(Clause) clauses;
    const char *unit; // that a condition's comparisons share: NULL before the first, "" if they differ
} AlarmDraft;

static int add_row(AlarmDraft *draft, const Node *node, Expr value) {
    Equations *equations = draft->equations;
    if (equations->model->kinematic && value->kinds & ON_MULTIPLIER)
        refuse(draft->whole, node, "%s depends on a force, but the model has no masses or forces; give it those",
               node->path);
    *PUSH(equations->arena, equations->alarm_rows) = value;
    return equations->alarm_rows.count - 1;
}

static int add_clause(AlarmDraft *draft, Clause clause) {
    if (draft->clauses.count == MOST_CLAUSES)
        refuse(draft->whole, draft->node, "%s has too many comparisons; split it into several alarms",
               draft->node->path);
    *PUSH(draft->equations->arena, draft->clauses) = clause;
    return draft->clauses.count - 1;
}

static int add_margin(AlarmDraft *draft, ClauseKind kind, Expr margin, bool graded) {
    return add_clause(draft, (Clause){kind, add_row(draft, draft->node, margin), graded, -1, -1});
}

static bool is_comparison(Expr x) {
    return x->operation == OP_LESS || x->operation == OP_EQUAL;
}

// The parser writes `and` and `or` as sums and products of comparisons, and `not x` as x == 0.
static bool joins_comparisons(Expr x) {
    return (x->operation == OP_ADD || x->operation == OP_MUL) && is_comparison(x->operands[0]) &&
           is_comparison(x->operands[1]);
}

static Expr negated_in(Expr x) {
    if (x->operation != OP_EQUAL)
        return NULL;
    return is_zero(x->operands[1]) ? x->operands[0] : is_zero(x->operands[0]) ? x->operands[1] : NULL;
}

static void note_unit(AlarmDraft *draft, Expr comparison) {
    const Quantity *known = quantity_of(comparison->operands[0]);
    known = known && *known->unit ? known : quantity_of(comparison->operands[1]);
    const char *unit = known ? known->unit : "";
    draft->unit = !draft->unit || !strcmp(draft->unit, unit) ? unit : "";
}

// The clause for "x is other than 0", or for its opposite if not `wanted`.
static int add_condition(AlarmDraft *draft, Expr x, bool wanted) {
    if (negated_in(x))
        return add_condition(draft, negated_in(x), !wanted);
    if (joins_comparisons(x)) {
        int left = add_condition(draft, x->operands[0], wanted), right = add_condition(draft, x->operands[1], wanted);
        return add_clause(draft, (Clause){(x->operation == OP_MUL) == wanted ? CLAUSE_AND : CLAUSE_OR, -1, .left = left,
                                          .right = right});
    }
    if (x->operation == OP_LESS) {
        note_unit(draft, x);
        Expr margin = sub(x->operands[1], x->operands[0]);
        return add_margin(draft, wanted ? CLAUSE_POSITIVE : CLAUSE_NOT_NEGATIVE, wanted ? margin : neg(margin), true);
    }
    Expr unless = plus(apply2(OP_EQUAL, x, x->graph->zero), -0.5);
    return add_margin(draft, CLAUSE_POSITIVE, wanted ? neg(unless) : unless, false);
}

static void refuse_beside(const AlarmDraft *draft, const char *key, const char *other) {
    if (node_get(draft->node, key))
        refuse(draft->whole, node_get(draft->node, key), "an alarm with '%s' takes no '%s'; remove one of them", other,
               key);
}

static const char *read_condition(AlarmDraft *draft, const Node *when) {
    refuse_beside(draft, "of", "when");
    refuse_beside(draft, "above", "when");
    refuse_beside(draft, "below", "when");
    Expr condition = read_value(draft->whole, when, LEVEL_ANY, 0);
    if (!is_comparison(condition) && !joins_comparisons(condition) &&
        condition->kinds & ~(unsigned)(ON_PARAMETER | ON_TIME | ON_INPUT | ON_MODE))
        refuse(draft->whole, when, "%s is a quantity, not a condition; compare it with a limit, as in '%s > 1'",
               when->path, when->text);
    draft->alarm->value_row = -1;
    draft->alarm->root = add_condition(draft, condition, true);
    return draft->unit ? draft->unit : "";
}

static bool is_fixed(Expr x) {
    return !(x->kinds & ~(unsigned)LEVEL_PARAMETER);
}

// Gives the quantity's unit.
static const char *read_limits(AlarmDraft *draft) {
    const Node *of = node_get(draft->node, "of");
    const Node *above = node_get(draft->node, "above"), *below = node_get(draft->node, "below");
    if (!of || !(above || below))
        refuse(draft->whole, draft->node, "%s has nothing to watch; give it 'of' with 'above' or 'below', or 'when'",
               draft->node->path);
    Expr value = read_value(draft->whole, of, LEVEL_ANY, 0);
    Expr high = read_value(draft->whole, above, LEVEL_ANY, 0), low = read_value(draft->whole, below, LEVEL_ANY, 0);
    if (above && below && is_fixed(high) && is_fixed(low) && nominal_value(low) >= nominal_value(high))
        refuse(draft->whole, below, "%s would always be raised; 'above' is the upper limit, and 'below' the lower",
               draft->node->path);
    int over = above ? add_margin(draft, CLAUSE_POSITIVE, sub(value, high), true) : -1;
    int under = below ? add_margin(draft, CLAUSE_POSITIVE, sub(low, value), true) : -1;
    draft->alarm->root = above && below ? add_clause(draft, (Clause){CLAUSE_OR, -1, .left = over, .right = under}) : 0;
    draft->alarm->value_row = add_row(draft, of, value);
    const Quantity *same = quantity_of(value);
    return same ? same->unit : "";
}

static double read_extent(const AlarmDraft *draft, const char *key) {
    const Node *node = node_get(draft->node, key);
    double value = read_number(draft->whole, node, 0);
    if (value < 0)
        refuse(draft->whole, node, "%s is negative; give 0 or more", node->path);
    return value;
}

static void read_probability(const AlarmDraft *draft) {
    const Node *node = node_get(draft->node, "probability");
    double probability = draft->alarm->info.probability = read_number(draft->whole, node, 0.5);
    if (!(probability > 0 && probability < 1))
        refuse(draft->whole, node, "%s must lie between 0 and 1; give one such as 0.99", node->path);
    double both_sides = 2 * probability - 1;
    draft->alarm->certainty = both_sides == 0 ? 0 : copysign(normal_bound(fabs(both_sides)), both_sides);
}

static void read_handling(AlarmDraft *draft) {
    Arena *arena = draft->equations->arena;
    sheave_alarm_info *info = &draft->alarm->info;
    const Node *severity = node_get(draft->node, "severity"), *message = node_get(draft->node, "message");
    const Node *acknowledge = node_get(draft->node, "acknowledge");
    info->severity = severity ? node_choice(arena, severity, "notice warning critical") : SHEAVE_SEVERITY_WARNING;
    info->message = message ? node_text(arena, message) : "";
    info->latches = node_flag(arena, node_get(draft->node, "latch"), false);
    info->hold = read_extent(draft, "for");
    info->hysteresis = read_extent(draft, "hysteresis");
    info->within = read_extent(draft, "within");
    if (info->within > MOST_STEPS_AHEAD * draft->equations->model->methods.max_step)
        refuse(draft->whole, node_get(draft->node, "within"),
               "%s looks over %d times solver.max_step ahead; shorten it", draft->node->path, MOST_STEPS_AHEAD);
    draft->alarm->acknowledge_row =
        acknowledge ? add_row(draft, acknowledge, read_value(draft->whole, acknowledge, LEVEL_ANY, 0)) : -1;
}

static void read_alarm(Equations *equations, const Node *key, const Node *node, Alarm *alarm) {
    AlarmDraft draft = {equations, equations->builder->whole, node, .alarm = alarm};
    if (!is_name(key->text))
        refuse(draft.whole, key, "'%s' cannot be a name; use letters, digits and _, and begin with a letter",
               key->text);
    node_check_keys(equations->arena, node, ALARM_KEYS);
    alarm->info.size = sizeof alarm->info;
    alarm->judgement_key = arena_print(equations->arena, "alarm %s", key->text);
    alarm->latch_key = arena_print(equations->arena, "latch %s", key->text);
    const char *unit = node_get(node, "when") ? read_condition(&draft, node_get(node, "when")) : read_limits(&draft);
    read_probability(&draft);
    read_handling(&draft);
    alarm->clauses = draft.clauses.items;
    *PUSH(equations->arena, equations->model->lists[SHEAVE_ALARMS]) =
        (Entry){key->text, unit, .part = key->text, .axis = -1, .integral = -1};
}

static const char *source_name(const Builder *builder, int source) {
    int inputs = builder->inputs.count;
    return source < inputs ? builder->inputs.items[source].name : builder->readings.items[source - inputs]->name;
}

// A sensor's own name stands for all of its axes.
static void mark_needed(const Builder *builder, const Node *node, bool *needs) {
    int inputs = builder->inputs.count;
    Spelling spelling = {.wrong = node_text(builder->arena, node)};
    bool found = false;
    for (int i = 0; i < inputs + builder->readings.count; i++) {
        const char *name = source_name(builder, i);
        const char *other =
            i < inputs ? arena_print(builder->arena, "log.%s", name) : builder->readings.items[i - inputs]->part->name;
        spelling_offer(&spelling, name);
        if (name_matches(node->text, name) || name_matches(node->text, other))
            found = needs[i] = true;
    }
    if (!found)
        refuse(builder->whole, node, "the model has no sensor or input '%s'; %s", node->text,
               spelling_advice(&spelling));
}

// A button is pressed seldom, so its silence means nothing.
static bool acknowledges(const Equations *equations, Expr input) {
    for (int i = 0; i < equations->model->lists[SHEAVE_ALARMS].count; i++) {
        int row = equations->model->alarms[i].acknowledge_row;
        if (row >= 0 && depends_on(equations->alarm_rows.items[row], input))
            return true;
    }
    return false;
}

static void read_needs(const Equations *equations, const Node *list, Alarm *alarm) {
    const Builder *builder = equations->builder;
    int inputs = builder->inputs.count;
    bool *needs = NEW(equations->arena, bool, inputs + builder->readings.count);
    alarm->needs = needs;
    alarm->needs_named = list != NULL;
    for (int i = 0; !list && i < inputs + builder->readings.count; i++)
        needs[i] = i >= inputs || !acknowledges(equations, builder->inputs.items[i].value);
    for (int i = 0; list && i < (list->kind == NODE_LIST ? list->count : 1); i++)
        mark_needed(builder, list->kind == NODE_LIST ? list->items[i] : list, needs);
}

void read_alarms(Equations *equations) {
    const Node *map = node_get(equations->builder->root, "alarms");
    if (!map || (map->kind == NODE_TEXT && (!*map->text || node_is_among(map, "off"))))
        return;
    if (map->kind != NODE_MAP)
        node_raise(equations->arena, map, "alarms is not a map; write each alarm on a line of its own, as 'name: ...'");
    Alarm *alarms = equations->model->alarms = NEW(equations->arena, Alarm, map->count);
    for (int i = 0; i < map->count; i++)
        read_alarm(equations, map->keys[i], map->items[i], &alarms[i]);
    for (int i = 0; i < map->count; i++)
        read_needs(equations, node_get(map->items[i], "needs"), &alarms[i]);
}
