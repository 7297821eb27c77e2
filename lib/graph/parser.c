// Recursive descent. From loosest to tightest: or, and, not, comparisons, + -, * /, signs, ^ (to the right).
#include "graph/parser.h"

#include "core/names.h"
#include "core/numbers.h"
#include "core/units.h"

#include <string.h>

enum {
    DEEPEST_EXPRESSION = 64,
    MOST_ARGUMENTS = 3
};

typedef struct Parser {
    const Scope *scope;
    Arena *arena;
    const char *text, *at;
    const char *unit_end; // of the last unit
    bool unit_converts;   // that one is not an SI unit
    int depth;
} Parser;

static Expr root(const Expr *x) {
    return safe_root(x[0]);
}

static Expr smaller(const Expr *x) {
    return choose(apply2(OP_LESS, x[1], x[0]), x[1], x[0]);
}

static Expr larger(const Expr *x) {
    return choose(apply2(OP_LESS, x[0], x[1]), x[1], x[0]);
}

// Unlike OP_ABS, it has a slope at 0, so that an estimate that starts there keeps its sd.
static Expr magnitude(const Expr *x) {
    return larger((Expr[]){x[0], neg(x[0])});
}

static Expr clamp(const Expr *x) {
    return smaller((Expr[]){larger(x), x[2]});
}

static Expr hypotenuse(const Expr *x) {
    return safe_root(add(square(x[0]), square(x[1])));
}

static Expr condition(const Expr *x) {
    return choose(x[0], x[1], x[2]);
}

static const struct Function {
    const char *name;
    int arguments;
    Operation operation;
    Expr (*build)(const Expr *arguments); // where no one operation does it
} FUNCTIONS[] = {
    {"sin", 1, OP_SIN, NULL},   {"cos", 1, OP_COS, NULL},     {"tan", 1, OP_TAN, NULL},     {"asin", 1, OP_ASIN, NULL},
    {"acos", 1, OP_ACOS, NULL}, {"atan", 1, OP_ATAN, NULL},   {"atan2", 2, OP_ATAN2, NULL}, {"exp", 1, OP_EXP, NULL},
    {"ln", 1, OP_LOG, NULL},    {"tanh", 1, OP_TANH, NULL},   {"abs", 1, 0, magnitude},     {"sign", 1, OP_SIGN, NULL},
    {"wrap", 1, OP_WRAP, NULL}, {"floor", 1, OP_FLOOR, NULL}, {"sqrt", 1, 0, root},         {"min", 2, 0, smaller},
    {"max", 2, 0, larger},      {"clamp", 3, 0, clamp},       {"hypot", 2, 0, hypotenuse},  {"if", 3, 0, condition},
};

const char *function_name(int index) {
    return (size_t)index < sizeof FUNCTIONS / sizeof *FUNCTIONS ? FUNCTIONS[index].name : NULL;
}

static _Noreturn void refuse(const Parser *parser, const char *problem) {
    arena_raise(parser->arena, SHEAVE_BAD_INPUT, "%s: in '%.200s', %s", parser->scope->place, parser->text, problem);
}

static _Noreturn void expected(const Parser *parser, const char *what) {
    if (!*parser->at)
        refuse(parser, arena_print(parser->arena, "the text ends too soon; add %s", what));
    refuse(parser, arena_print(parser->arena, "'%.20s' is not expected; put %s there", parser->at, what));
}

static void skip_spaces(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool take(Parser *parser, const char *token) {
    size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0 || (is_name_start(*token) && is_name_part(parser->at[length])))
        return false;
    parser->at += length;
    skip_spaces(parser);
    return true;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_name_part(text[length]) || text[length] == '%')
        length++;
    return is_name_start(*text) || *text == '%' ? length : 0;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool at_keyword(const Parser *parser) {
    Parser ahead = *parser;
    return take(&ahead, "and") || take(&ahead, "or");
}

static _Noreturn void unknown_unit(const Parser *parser, const char *word) {
    Spelling spelling = {.wrong = word};
    for (int i = 0; unit_name(i); i++)
        spelling_offer(&spelling, unit_name(i));
    const char *advice = strcmp(word, "g") == 0   ? "write gram, or gn for standard gravity"
                         : strcmp(word, "t") == 0 ? "write tonne, or * t for the time"
                                                  : spelling_advice(&spelling);
    refuse(parser, arena_print(parser->arena, "'%s' is not a unit, and a product needs a *; %s", word, advice));
}

// One word of a unit with its power, such as "s^2".
static double unit_factor(Parser *parser) {
    size_t length = word_length(parser->at);
    double size = unit_word(parser->at, length);
    if (size == 0)
        unknown_unit(parser, arena_print(parser->arena, "%.*s", (int)length, parser->at));
    parser->at += length;
    if (parser->at[0] == '^' && is_digit(parser->at[1]) && !is_digit(parser->at[2]) && parser->at[2] != '.') {
        size = pow(size, parser->at[1] - '0');
        parser->at += 2;
    }
    return size;
}

static bool at_unit_divisor(const Parser *parser) {
    size_t length = *parser->at == '/' ? word_length(parser->at + 1) : 0;
    if (!length || unit_word(parser->at + 1, length) == 0)
        return false;
    const char *word = arena_print(parser->arena, "%.*s", (int)length, parser->at + 1);
    if (parser->scope->defines && parser->scope->defines(parser->scope->context, word))
        refuse(parser, arena_print(parser->arena,
                                   "'%s' is both a unit and a name; rename it, or write ' / %s' to "
                                   "divide by the name",
                                   word, word));
    return true;
}

// "kg m^2" and "deg/s": words multiply, and a slash with no spaces divides.
static double units(Parser *parser) {
    double scale = 1;
    for (; word_length(parser->at) && !at_keyword(parser); skip_spaces(parser)) {
        scale *= unit_factor(parser);
        if (!at_unit_divisor(parser))
            continue;
        while (at_unit_divisor(parser)) {
            parser->at++;
            scale /= unit_factor(parser);
        }
        skip_spaces(parser);
        break;
    }
    return scale;
}

static Expr number(Parser *parser) {
    char *end;
    double value = number_read(parser->at, &end);
    if (end == parser->at)
        expected(parser, "a number");
    parser->at = end;
    skip_spaces(parser);
    const char *unit = parser->at;
    double scale = units(parser);
    if (parser->at != unit) {
        parser->unit_end = parser->at;
        parser->unit_converts = scale != 1;
    }
    return constant(parser->scope->graph, value * scale);
}

static Expr disjunction(Parser *parser);

static Expr resolve(Parser *parser, const char *name, Expr argument) {
    if (!parser->scope->resolve)
        refuse(parser, arena_print(parser->arena, "the name '%s' has no meaning here; give a number", name));
    return parser->scope->resolve(parser->scope->context, name, argument);
}

static Expr call(Parser *parser, const char *name) {
    Expr arguments[MOST_ARGUMENTS] = {0};
    int count = 0;
    do
        arguments[count++] = disjunction(parser);
    while (count < MOST_ARGUMENTS && take(parser, ","));
    if (!take(parser, ")"))
        expected(parser, "')' (and quote an expression that has commas)");

    const struct Function *function = NULL;
    for (int i = 0; function_name(i); i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0)
            function = &FUNCTIONS[i];
    if (!function) {
        Expr result = resolve(parser, name, arguments[0]);
        if (count == 1)
            return result;
    }
    if (!function || count != function->arguments)
        refuse(parser, arena_print(parser->arena, "%s has %d arguments; give it %d", name, count,
                                   function ? function->arguments : 1));
    if (function->build)
        return function->build(arguments);
    return count == 1 ? apply(function->operation, arguments[0])
                      : apply2(function->operation, arguments[0], arguments[1]);
}

static Expr primary(Parser *parser) {
    if (take(parser, "(")) {
        Expr inner = disjunction(parser);
        if (!take(parser, ")"))
            expected(parser, "')'");
        return inner;
    }
    if (is_digit(*parser->at) || *parser->at == '.')
        return number(parser);
    if (!is_name_start(*parser->at))
        expected(parser, "a number or a name");
    const char *start = parser->at;
    while (is_name_part(*parser->at) || *parser->at == '.')
        parser->at++;
    const char *name = arena_print(parser->arena, "%.*s", (int)(parser->at - start), start);
    skip_spaces(parser);
    if (take(parser, "("))
        return call(parser, name);
    return strcmp(name, "pi") == 0 ? constant(parser->scope->graph, M_PI) : resolve(parser, name, NULL);
}

static Expr nested(Parser *parser, Expr (*part)(Parser *)) {
    if (++parser->depth > DEEPEST_EXPRESSION)
        refuse(parser, arena_print(parser->arena,
                                   "the nesting is over %d deep; name parts of it under outputs:", DEEPEST_EXPRESSION));
    Expr result = part(parser);
    parser->depth--;
    return result;
}

static Expr factor(Parser *parser);

// The unit of "1/4 in" or "10^3 mm" would go with the second number alone, which is seldom meant.
static Expr second_operand(Parser *parser, const char *first_text, Expr first) {
    bool bare = is_constant(first) && (!parser->unit_end || parser->unit_end <= first_text);
    Expr second = nested(parser, factor);
    if (bare && parser->unit_end == parser->at && parser->unit_converts)
        refuse(parser,
               "it is unclear which number has the unit; write one number, as 0.25 in, or brackets, as 1 / (4 in)");
    return second;
}

static Expr factor(Parser *parser) {
    if (take(parser, "-"))
        return neg(nested(parser, factor));
    if (take(parser, "+"))
        return nested(parser, factor);
    const char *begin = parser->at;
    Expr base = nested(parser, primary);
    return take(parser, "^") || take(parser, "**") ? apply2(OP_POW, base, second_operand(parser, begin, base)) : base;
}

static Expr product(Parser *parser) {
    const char *begin = parser->at;
    for (Expr result = factor(parser);;) {
        if (take(parser, "*"))
            result = mul(result, factor(parser));
        else if (take(parser, "/"))
            result = divide(result, second_operand(parser, begin, result));
        else
            return result;
    }
}

static Expr sum(Parser *parser) {
    for (Expr result = product(parser);;) {
        if (take(parser, "+"))
            result = add(result, product(parser));
        else if (take(parser, "-"))
            result = sub(result, product(parser));
        else
            return result;
    }
}

static Expr is_false(Expr x) {
    return apply2(OP_EQUAL, x, x->graph->zero);
}

static Expr comparison(Parser *parser) {
    Expr left = sum(parser);
    if (take(parser, "<="))
        return is_false(apply2(OP_LESS, sum(parser), left));
    if (take(parser, ">="))
        return is_false(apply2(OP_LESS, left, sum(parser)));
    if (take(parser, "<"))
        return apply2(OP_LESS, left, sum(parser));
    if (take(parser, ">"))
        return apply2(OP_LESS, sum(parser), left);
    if (take(parser, "=="))
        return apply2(OP_EQUAL, left, sum(parser));
    if (take(parser, "!="))
        return is_false(apply2(OP_EQUAL, left, sum(parser)));
    return left;
}

static Expr negation(Parser *parser) {
    return take(parser, "not") ? is_false(nested(parser, negation)) : comparison(parser);
}

static Expr conjunction(Parser *parser) {
    Expr result = negation(parser);
    while (take(parser, "and"))
        result = is_false(add(is_false(result), is_false(negation(parser))));
    return result;
}

static Expr disjunction(Parser *parser) {
    Expr result = conjunction(parser);
    while (take(parser, "or"))
        result = is_false(mul(is_false(result), is_false(conjunction(parser))));
    return result;
}

Expr parse_expression(const Scope *scope, const char *text) {
    Parser parser = {scope, scope->graph->arena, text, .at = text};
    if (strstr(text, "\u00a0") || strstr(text, "\u202f")) // as "36 mm" has when it is copied from a data sheet
        refuse(&parser, "there is a no-break space; type an ordinary one");
    skip_spaces(&parser);
    Expr result = disjunction(&parser);
    if (*parser.at == ',')
        refuse(&parser, "there is a comma; write decimals with a point, and a vector as [x, y, z]");
    if (*parser.at)
        expected(&parser, "an operator");
    Exprs order = graph_order(scope->graph, &result, 1);
    FOR_EACH (at, order)
        if (is_constant(*at) && !isfinite((*at)->value))
            refuse(&parser, "a value is infinite or undefined; look for a division by zero");
    return result;
}
