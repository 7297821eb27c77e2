// Expressions: sharing and folding, the parser, derivatives, splines and tapes.
#include "support/rig.h"

#include "core/random.h"
#include "graph/parser.h"
#include "graph/quaternion.h"
#include "graph/spline.h"
#include "graph/tape.h"

enum {
    VARIABLES = 3 // x, y and z, each of a kind of its own
};

static Arena arena;
static Graph *graph;
static Expr variables[VARIABLES];

static void begin(void) {
    graph = graph_create(&arena, "test");
    for (int i = 0; i < VARIABLES; i++)
        variables[i] = variable(graph, 1U << i, (double[]){0.3, 0.7, -1.9}[i]);
}

static Expr resolve(void *context, const char *name, Expr argument) {
    (void)context;
    if (argument || !strchr("xyz", *name) || name[1])
        arena_raise(&arena, SHEAVE_BAD_INPUT, "no %s", name);
    return variables[*name - 'x'];
}

static Expr parse(const char *text) {
    return parse_expression(&(Scope){graph, "here", NULL, resolve, NULL}, text);
}

START_TEST(equal_expressions_are_one_term) {
    static const char *const PAIRS[][2] = {{"x + y", "y + x"},
                                           {"x * y", "y * x"},
                                           {"x - x", "0"},
                                           {"0 * sin(x) + 1 * y", "y"},
                                           {"--x", "x"},
                                           {"2 * (3 * x)", "6 * x"},
                                           {"(-x) * (-y)", "x * y"},
                                           {"x^2", "x * x"},
                                           {"sin(x)^2 + cos(x)^2", "1"},
                                           {"if(2 > 1, x, y)", "x"},
                                           {"sqrt(9) + exp(0)", "4"}};
    for (int i = 0; i < COUNT(PAIRS); i++)
        ck_assert_msg(parse(PAIRS[i][0]) == parse(PAIRS[i][1]), "%s is not %s", PAIRS[i][0], PAIRS[i][1]);
    ck_assert(parse("x - y") != parse("y - x"));
    ck_assert(parse("sin(x)^2 + cos(y)^2") != graph->one);
}

START_TEST(a_term_knows_what_it_depends_on) {
    Expr term = parse("x * sin(z) + z");
    ck_assert_uint_eq(term->kinds, 1 | 4);
    ck_assert(depends_on(term, variables[0]) && !depends_on(term, variables[1]));
    zero_variables(graph, &term, 1, 1);
    ck_assert_ptr_eq(term, variables[2]);
}

START_TEST(expressions_have_their_values) {
    double x = 0.3, y = 0.7, z = -1.9;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3 - 4 / 8", 6.5},
        {"x - y - z", x - y - z},
        {"x / y / z", x / y / z},
        {"-2^2 + 2^3^2 + 2**-1", -4 + 512 + 0.5},
        {"z^3 + z^-2 + y^x + y^2.5 + x^0", z * z * z + 1 / (z * z) + pow(y, x) + pow(y, 2.5) + 1},
        {".5e1 + +1E-2", 5.01},
        {"sin(x) + 2 * cos(y) + 3 * tan(z)", sin(x) + 2 * cos(y) + 3 * tan(z)},
        {"asin(x) + 2 * acos(y) + 3 * atan(z) + 4 * atan2(x, z)",
         asin(x) + 2 * acos(y) + 3 * atan(z) + 4 * atan2(x, z)},
        {"exp(x) + 2 * ln(y) + 3 * tanh(z) + 4 * sqrt(y)", exp(x) + 2 * log(y) + 3 * tanh(z) + 4 * sqrt(y)},
        {"abs(z) + 10 * sign(z) + 100 * floor(z)", 1.9 - 10 - 200},
        {"min(x, y) + 10 * max(x, z) + hypot(x, y)", x + 10 * x + hypot(x, y)},
        {"clamp(z, -1, 1) + 10 * clamp(x, -1, 1) + 100 * clamp(y, 0, 0.5)", -1 + 3 + 50},
        {"wrap(x + 6 * pi) + wrap(181 deg)", x - 179 * M_PI / 180},
        {"(x < y) + 2 * (x > y) + 4 * (x <= x) + 8 * (x >= y) + 16 * (x == x) + 32 * (x != x)", 21},
        {"x < y or x > y and z > 0", 1},
        {"not x > y and z", 1},
        {"if(z > 0, ln(z), y)", y},
        {"3 knot + 2 mm", 3 * 1852.0 / 3600 + 0.002},
        {"90 deg/s + 2 cm^2 + 5 %", M_PI / 2 + 2e-4 + 0.05},
        {"x / 2 mm + 1 / (4 in) + 1 m / 4 cm + 1 / 4 kg m^2", x / 0.002 + 1 / 0.1016 + 25 + 0.25},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_msg(fabs(nominal_value(parse(cases[i].text)) - cases[i].value) < 1e-12, "%s", cases[i].text);
}

static void parse_guarded(void *text) {
    parse(text);
}

START_TEST(bad_expressions_are_explained) {
    char deep[200] = {0};
    memset(deep, '(', sizeof deep - 1);
    const char *const cases[][2] = {
        {"1 +", "ends too soon"},
        {"(x", "add ')'"},
        {"2 x", "needs a *"},
        {"x y", "put an operator"},
        {"1,5", "with a point"},
        {"x < y < z", "'< z' is not expected"},
        {"atan2(x)", "give it 2"},
        {"sin(x, y)", "give it 1"},
        {"x + 1 / 0", "infinite"},
        {"sqrt(-1)", "undefined"},
        {"2 t", "write tonne"},
        {"2 q", "use one of"},
        {"5 degs", "mean 'deg'"},
        {"2 g", "gram, or gn"},
        {"1/4 in", "which number"},
        {"10^3 mm", "which number"},
        {"2 mm + 1/4 in", "which number"},
        {deep, "nesting"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        sheave_error error;
        ck_assert_msg(arena_guard(&arena, parse_guarded, (void *)cases[i][0], &error) == SHEAVE_BAD_INPUT, "%s",
                      cases[i][0]);
        assert_contains(error.message, "here: in '");
        assert_contains(error.message, cases[i][1]);
    }
}

static double difference(Expr term, Expr by) {
    double centre = by->value, step = 1e-6;
    by->value = centre + step;
    double ahead = nominal_value(term);
    by->value = centre - step;
    double behind = nominal_value(term);
    by->value = centre;
    return (ahead - behind) / (2 * step);
}

static void check_derivatives(const Expr *rows, int count) {
    Partials partials = jacobian(graph, rows, count, variables, VARIABLES);
    double(*dense)[VARIABLES] = arena_allocate(&arena, (size_t)count, sizeof *dense);
    FOR_EACH (partial, partials)
        dense[partial->row][partial->column] = nominal_value(partial->value);
    for (int i = 0; i < count; i++) {
        double rate = 0;
        for (int j = 0; j < VARIABLES; j++) {
            assert_near(dense[i][j], difference(rows[i], variables[j]), 1e-6 * (1 + fabs(dense[i][j])));
            rate += dense[i][j] * nominal_value(variables[j]->rate);
        }
        assert_near(nominal_value(rate_of(rows[i])), rate, 1e-10 * (1 + fabs(rate)));
    }
}

static void give_rates(void) {
    for (int i = 0; i < VARIABLES; i++)
        variables[i]->rate = constant(graph, 0.5 + i);
}

START_TEST(every_function_has_its_derivative) {
    give_rates();
    for (int i = 0; function_name(i); i++) {
        const char *name = function_name(i);
        const char *word = text_of(" %s ", name);
        const char *rest = strstr(" clamp if ", word) ? ", x^2, y" : strstr(" atan2 min max hypot ", word) ? ", z" : "";
        check_derivatives((Expr[]){parse(text_of("z * %s(x * y%s)", name, rest))}, 1);
    }
    check_derivatives((Expr[]){parse("y^x"), parse("y^-2.5"), parse("x / z"), parse("abs(z)")}, 4);
}

START_TEST(derivatives_stay_finite_where_values_do) {
    variables[0]->value = variables[1]->value = 0;
    Expr rows[] = {parse("if(z > 0, sqrt(z), z)"), parse("hypot(x, y)"), parse("x * sqrt(x^2)"), parse("atan2(y, x)")};
    Partials partials = jacobian(graph, rows, COUNT(rows), variables, VARIABLES);
    FOR_EACH (partial, partials)
        assert_near(nominal_value(partial->value), partial->row == 0, 1e-12);
}

enum {
    RANDOM_TERMS = 40
};

// Terms built on one another at random, with their values worked out beside them in plain C.
static void make_random_terms(Random *random, Expr *terms, double *values) {
    for (int i = 0; i < RANDOM_TERMS; i++) {
        if (i < VARIABLES) {
            values[i] = (terms[i] = variables[i])->value;
            continue;
        }
        size_t j = random_bits(random) % (size_t)i, k = random_bits(random) % (size_t)i;
        Expr a = terms[j], b = terms[k];
        double u = values[j], v = values[k];
        const struct {
            Expr term;
            double value;
        } options[] = {{add(a, b), u + v},
                       {sub(a, b), u - v},
                       {mul(a, b), u * v},
                       {neg(a), -u},
                       {times(0.5, a), 0.5 * u},
                       {times(-2, a), -2 * u},
                       {divide(a, plus(square(b), 1)), u / (v * v + 1)},
                       {apply(OP_SIN, a), sin(u)},
                       {sub(terms[0], mul(a, b)), values[0] - u * v},
                       {choose(apply2(OP_LESS, terms[0], terms[1]), a, b), values[0] < values[1] ? u : v}};
        size_t choice = random_bits(random) % (size_t)COUNT(options);
        bool tame = fabs(options[choice].value) < 10;
        terms[i] = tame ? options[choice].term : a;
        values[i] = tame ? options[choice].value : u;
    }
}

START_TEST(random_expressions_keep_their_values_and_derivatives) {
    give_rates();
    Random random = {1};
    for (int trial = 0; trial < 100; trial++) {
        Expr terms[RANDOM_TERMS];
        double values[RANDOM_TERMS];
        make_random_terms(&random, terms, values);
        for (int i = 0; i < RANDOM_TERMS; i++)
            assert_near(nominal_value(terms[i]), values[i], 1e-11);
        check_derivatives(terms, RANDOM_TERMS);
        check_derivatives(terms + RANDOM_TERMS - 1, 1);
    }
}

// z is settled, so what depends on it alone is left to the set-up tape.
START_TEST(tapes_compute_their_expressions) {
    Random random = {(uint64_t)_i};
    Expr terms[RANDOM_TERMS];
    double values[RANDOM_TERMS];
    make_random_terms(&random, terms, values);
    TapeMemory memory = {.graph = graph, .settled_kinds = variables[2]->kinds};
    int variables_at = tape_place(&memory, variables, VARIABLES), results_at = tape_reserve(&memory, RANDOM_TERMS / 2);
    TapeOutputs outputs = {0};
    for (int i = 0; i < RANDOM_TERMS / 2; i++)
        *PUSH(&arena, outputs) = (TapeOutput){terms[2 * i + 1], results_at + i};
    Tape tape = tape_build(&memory, outputs, true), setup = tape_build_setup(&memory);

    for (int i = 0; i < VARIABLES; i++)
        memory.initial.items[variables_at + i] = variables[i]->value = random_normal(&random) / 2;
    tape_runner()(&setup, memory.initial.items, NULL);
    tape_runner()(&tape, memory.initial.items, NULL);
    FOR_EACH (output, outputs)
        assert_near(memory.initial.items[output->slot], nominal_value(output->value), 1e-10);
}

static int instruction_count(const Tape *tape, int lanes) {
    int count = 0;
    FOR_EACH (group, tape->groups)
        count += group->lanes == lanes ? group->count : 0;
    return count;
}

START_TEST(a_tape_gathers_like_operations_into_runs) {
    TapeMemory memory = {.graph = graph};
    tape_place(&memory, variables, VARIABLES);
    TapeOutputs outputs = {0};
    for (int i = 1; i <= 20; i++)
        *PUSH(&arena, outputs) = (TapeOutput){parse(text_of("exp(sin(x + %d))", i)), tape_reserve(&memory, 1)};
    Tape tape = tape_build(&memory, outputs, true);
    ck_assert_int_eq(instruction_count(&tape, 1), 40);
    ck_assert_int_eq(instruction_count(&tape, 4), 1 + 5); // x in every lane, and the sums
    ck_assert_int_eq(tape.groups.count, 4);
}

// Parts that differ in their numbers and in one variable each, and sums over them all. Some have a zero or a sign that
// makes them unlike the rest.
START_TEST(like_parts_run_as_quads_and_keep_their_values) {
    Random random = {(uint64_t)_i};
    int parts = 2 + _i % 9;
    TapeMemory memory = {.graph = graph, .settled_kinds = variables[2]->kinds};
    tape_place(&memory, variables, VARIABLES);
    Exprs rows = {0};
    Expr sum = graph->zero;
    for (int i = 0; i < parts; i++) {
        Expr own = variable(graph, 1, random_normal(&random));
        tape_place(&memory, &own, 1);
        Vector between;
        for (int axis = 0; axis < 3; axis++) {
            double number = _i >= 9 && random_bits(&random) % 6 == 0 ? axis - 1 : random_normal(&random);
            between.at[axis] =
                add(mul(opaque(constant(graph, number)), variables[axis]), mul(own, variables[(axis + 1) % 3]));
        }
        Expr length = norm(between);
        *PUSH(&arena, rows) = mul(length, apply(OP_SIN, between.x));
        sum = sub(add(sum, divide(between.y, length)), mul(length, between.z));
    }
    *PUSH(&arena, rows) = sum;
    Partials partials = jacobian(graph, rows.items, rows.count, variables, 2);
    FOR_EACH (partial, partials)
        *PUSH(&arena, rows) = partial->value;
    TapeOutputs outputs = {0};
    FOR_EACH (row, rows)
        *PUSH(&arena, outputs) = (TapeOutput){*row, tape_reserve(&memory, 1)};
    Tape tape = tape_build(&memory, outputs, true), setup = tape_build_setup(&memory);
    tape_runner()(&setup, memory.initial.items, NULL);
    tape_runner()(&tape, memory.initial.items, NULL);
    FOR_EACH (output, outputs)
        assert_near(memory.initial.items[output->slot], nominal_value(output->value), 1e-11);
    if (_i < 9 && parts % 4 == 0)
        ck_assert_int_gt(4 * instruction_count(&tape, 4), 2 * instruction_count(&tape, 1));
}

// The partials are made up, so that only they can give the result.
START_TEST(a_primitive_has_its_stated_derivatives) {
    give_rates();
    Expr stated = primitive(parse("x * y")), term = square(stated);
    state_partial(stated, variables[0], constant(graph, 5));
    state_partial(stated, variables[1], variables[2]);
    Partials partials = jacobian(graph, &term, 1, variables, VARIABLES);
    ck_assert_int_eq(partials.count, 2);
    assert_near(nominal_value(partials.items[0].value), 2 * 0.21 * 5, 1e-14);
    assert_near(nominal_value(partials.items[1].value), 2 * 0.21 * -1.9, 1e-14);
    assert_near(nominal_value(rate_of(stated)), 5 * 0.5 - 1.9 * 1.5, 1e-14);
    reduce_to_values(graph, &term, 1, 0);
    ck_assert_ptr_eq(term, parse("(x * y)^2"));
}

// Against the matrix, whose derivatives come from the chain rule alone. The vector stands still, or moves.
START_TEST(a_quaternion_turns_a_vector_as_its_matrix_does) {
    Random random = {7};
    Expr q[12];
    for (int i = 11; i >= 0; i--) {
        q[i] = variable(graph, 1, random_normal(&random));
        q[i]->rate = i < 8 ? q[i + 4] : graph->zero;
    }
    Quaternion attitude = {q[0], vector(q[1], q[2], q[3])};
    Vector v = vector(constant(graph, 0.4), _i ? q[2] : constant(graph, -0.5), constant(graph, -1.3));
    Vector turned[2] = {quaternion_turn(attitude, v), matrix_apply(quaternion_rotation(attitude), v)};
    for (int order = 0; order < 3; order++) {
        double entries[2][3][13] = {0};
        for (int way = 0; way < 2; way++) {
            Partials partials = jacobian(graph, turned[way].at, 3, q, 12);
            FOR_EACH (partial, partials)
                entries[way][partial->row][partial->column] = nominal_value(partial->value);
            for (int axis = 0; axis < 3; axis++)
                entries[way][axis][12] = nominal_value(turned[way].at[axis]);
            turned[way] = vector_rate(turned[way]);
        }
        for (int i = 0; i < 3 * 13; i++)
            assert_near(entries[0][i / 13][i % 13], entries[1][i / 13][i % 13], 1e-12);
    }
}

static double spline_at(int curve, int order, double x) {
    variables[0]->value = x;
    variables[0]->rate = graph->one;
    Expr term = along_curve(curve, variables[0]);
    while (order--)
        term = rate_of(term);
    return nominal_value(term);
}

// These conditions define the natural cubic spline.
START_TEST(a_spline_meets_its_knots_smoothly_and_goes_on_straight) {
    static const double X[] = {-1, 0, 0.25, 2, 3.5}, Y[] = {2, -1, 0.5, 0.5, 4};
    int curve = spline_create(graph, X, Y, COUNT(X));
    for (int i = 0; i < COUNT(X); i++) {
        assert_near(spline_at(curve, 0, X[i]), Y[i], 1e-12);
        for (int order = 0; order < 3; order++)
            assert_near(spline_at(curve, order, X[i] - 1e-9), spline_at(curve, order, X[i] + 1e-9), 1e-6);
        variables[0]->value = X[i] + 0.1;
        check_derivatives((Expr[]){rate_of(along_curve(curve, variables[0]))}, 1);
    }
    ck_assert_double_eq(spline_at(curve, 2, -5), 0);
    ck_assert_double_eq(spline_at(curve, 2, 9), 0);
    ck_assert_double_eq(spline_at(curve, 4, 1), 0);
    assert_near(spline_at(spline_create(graph, X, Y, 2), 0, 1), -4, 1e-12);
}

START_TEST(a_third_of_a_turn_about_the_diagonal_permutes_the_axes) {
    Matrix turn = rotation_about(unit(vector(graph->one, graph->one, graph->one)), parse("120 deg"));
    Vector turned = matrix_apply(turn, vector(variables[0], variables[1], variables[2]));
    for (int i = 0; i < 3; i++)
        assert_near(nominal_value(turned.at[(i + 1) % 3]), variables[i]->value, 1e-14);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, begin, NULL);
    tcase_add_test(tests, equal_expressions_are_one_term);
    tcase_add_test(tests, a_term_knows_what_it_depends_on);
    tcase_add_test(tests, expressions_have_their_values);
    tcase_add_test(tests, bad_expressions_are_explained);
    tcase_add_test(tests, every_function_has_its_derivative);
    tcase_add_test(tests, derivatives_stay_finite_where_values_do);
    tcase_add_test(tests, random_expressions_keep_their_values_and_derivatives);
    tcase_add_loop_test(tests, tapes_compute_their_expressions, 0, 20);
    tcase_add_test(tests, a_tape_gathers_like_operations_into_runs);
    tcase_add_loop_test(tests, like_parts_run_as_quads_and_keep_their_values, 0, 27);
    tcase_add_test(tests, a_primitive_has_its_stated_derivatives);
    tcase_add_loop_test(tests, a_quaternion_turns_a_vector_as_its_matrix_does, 0, 2);
    tcase_add_test(tests, a_spline_meets_its_knots_smoothly_and_goes_on_straight);
    tcase_add_test(tests, a_third_of_a_turn_about_the_diagonal_permutes_the_axes);
}
