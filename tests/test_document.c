// Model files as trees: YAML, extends, off, tables and settings.
#include "model/document/document.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Case {
    const char *base; // the text of base.yaml
    const char *text;
    const char *settings[4];
    const char *expected; // the tree in short, or a part of the error after "!"
    bool simulation;
} Case;

typedef struct Loading {
    Arena arena;
    DocumentRequest request;
    const Document *document;
    const char *result;
} Loading;

static const char *printed(Arena *arena, const Node *node) {
    if (node->kind == NODE_TEXT)
        return node->text;
    const char *text = "";
    for (int i = 0; i < node->count; i++)
        text = arena_print(arena, "%s%s%s%s%s", text, i ? " " : "", node->keys ? node->keys[i]->text : "",
                           node->keys ? ":" : "", printed(arena, node->items[i]));
    return arena_print(arena, node->kind == NODE_MAP ? "{%s}" : "[%s]", text);
}

static void load_and_print(void *context) {
    Loading *loading = context;
    loading->document = document_load(&loading->arena, &loading->request);
    loading->result = printed(&loading->arena, loading->document->root);
}

static void load(Loading *loading) {
    sheave_error error;
    if (arena_guard(&loading->arena, load_and_print, loading, &error) != SHEAVE_OK)
        loading->result = arena_print(&loading->arena, "!%s", error.message);
}

static void check_case(const Case *c) {
    char folder[] = "/tmp/sheave-document-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    Loading loading = {.request = {.text = c->text, .settings = c->settings, .simulation = c->simulation}};
    loading.request.name = arena_print(&loading.arena, "%s/model.yaml", folder);
    const char *base = arena_print(&loading.arena, "%s/base.yaml", folder);
    FILE *file = fopen(base, "w");
    ck_assert(file && fputs(c->base ? c->base : "", file) >= 0 && fclose(file) == 0);
    load(&loading);
    ck_assert(unlink(base) == 0 && rmdir(folder) == 0);
    if (*c->expected == '!')
        assert_contains(loading.result, c->expected + 1);
    else
        ck_assert_str_eq(loading.result, c->expected);
    ck_assert_int_eq(*loading.result, *c->expected);
    arena_free(&loading.arena);
}

#define TEXT(yaml, result)                                                                                             \
    { .text = (yaml), .expected = (result) }
#define OVER(below, yaml, result)                                                                                      \
    { .base = (below), .text = "extends: base.yaml\n" yaml, .expected = (result) }
#define SET(yaml, result, ...)                                                                                         \
    { .text = (yaml), .settings = {__VA_ARGS__}, .expected = (result) }
#define SIMULATED(yaml, result)                                                                                        \
    { .text = (yaml), .expected = (result), .simulation = true }

static const Case READING[] = {
    TEXT("a: [1, {b: c}]\nd:\n", "{a:[1 {b:c}] d:}"),
    TEXT("\xef\xbb\xbf"
         "a: 1\r\nb: 2\r\n",
         "{a:1 b:2}"),
    TEXT("a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}\nc: *x", "{a:{p:1 q:2} b:{q:3 p:1} c:{p:1 q:2}}"),
    TEXT("a: [0,0,1]\nb: [0.5,1, 2]\nc: ['f(a, b)']\nd: f(a, b)", "{a:[0 0 1] b:[0.5 1 2] c:[f(a, b)] d:f(a, b)}"),
    TEXT("a: 1\nb: 2\na: 3", "!model.yaml:3:1: the key 'a' is repeated from line 1"),
    TEXT("a: 1\n---\nb: 2", "!:2:1: a second YAML document"),
    TEXT("# nothing\n", "!the file is empty"),
    TEXT("t,x\n1,2\n", "!this is not a model"),
    TEXT("[a]: 1", "!not a name"),
    TEXT("a: *b", "!has no anchor"),
    TEXT("a: &b [*b]", "!has no anchor"),
    TEXT("a: !taut", "!no YAML tags"),
    TEXT("a: {b: !t [1]}", "!no YAML tags"),
    TEXT("a:\n\tb: 1", "!:2:1: YAML allows no tab"),
    TEXT("a: [1\nb: 2", "!from line 1"),
    TEXT("a: 1\n# caf\xe9 noir\n", "!model.yaml:2:"),
    TEXT("a: \"x\\0y\"", "!null character"),
    TEXT("a: {x: atan2(a, b)}", "!:1:8: 'atan2(a' is cut off at its comma"),
    TEXT("a: [0, max(a, b)]", "!needs quotes"),
    TEXT("a: {sd: 0,3}", "!'0,3' looks like a decimal comma"),
    TEXT("a: [0,5, 1]", "!'0,5' looks like a decimal comma"),
    TEXT("a: [1, -2,5 mm]", "!decimal comma"),
    TEXT("a: {b: 1, c}", "!'c' has no value"),
    TEXT("a: {b:1}", "!put a space after the colon"),
    TEXT("a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]", "!more than 32 deep"),
    TEXT("a: &a [1, 1, 1, 1, 1, 1, 1, 1]\nb: &b [*a, *a, *a, *a, *a, *a, *a, *a]\n"
         "c: &c [*b, *b, *b, *b, *b, *b, *b, *b]\nd: &d [*c, *c, *c, *c, *c, *c, *c, *c]\n"
         "e: &e [*d, *d, *d, *d, *d, *d, *d, *d]\nf: &f [*e, *e, *e, *e, *e, *e, *e, *e]\ng: [*f, *f, *f, *f]",
         "!expands to more than 64 MB"),
};

static const Case EXTENDING[] = {
    OVER("a: {b: 1, c: [1, 2]}", "a: {c: [3], d: 4}", "{a:{b:1 c:[3] d:4}}"),
    OVER("sensors: {a: {sd: 1}}", "sensors:", "{sensors:{a:{sd:1}}}"),
    OVER("parameters: {r: 2}", "parameters: {r: {sd: 1}}", "{parameters:{r:{value:2 sd:1}}}"),
    OVER("elements: {a: {type: line, to: b}}", "elements: {a: {type: drag}}", "{elements:{a:{type:drag}}}"),
    OVER("elements: {a: {type: line, to: b}}", "elements: {a: {type: line}}", "{elements:{a:{type:line to:b}}}"),
    OVER("sensors: {a: {sd: 1}, b: {sd: 2}}", "sensors: {a: off, b: {sd: off}}", "{sensors:{b:{}}}"),
    OVER("elements: {w: {lateral: true}}", "elements: {w: {lateral: off}}", "{elements:{w:{lateral:off}}}"),
    OVER("elements: {w: {}}", "elements: {w: {lateral: off}}", "{elements:{w:{lateral:off}}}"),
    OVER("solver: {stabilization: both}", "solver: {stabilization: off}", "{solver:{stabilization:off}}"),
    OVER("outputs: {a: b}", "outputs: {a: 'off'}", "{outputs:{a:off}}"),
    OVER("sensors: {a: {m: 1, f: true}, b: {}, c: {}}", "sensors: {a: {m: false, f: false}, b: false, c: \"off\"}",
         "{sensors:{a:{f:false}}}"),
    OVER("sensors: {a: {m: 1}}", "sensors: {a: null}\nlog: {columns: {a: ~, b: {missing: null}}}",
         "{sensors:{a:{m:1}} log:{columns:{a: b:{missing:null}}}}"),
    OVER("sensors: {gyro: {}}", "sensors: {giro: off}", "!model.yaml:2:11: there is no 'giro' in sensors"),
    OVER("sensors: {gyro: {}}", "sensors: {giro: off}", "!did you mean 'gyro'?"),
    OVER("extends: ./base.yaml", "", "!would extend itself"),
    OVER("extends: lost.yaml", "", "!base.yaml:1:10: cannot read"),
};

#define TABLE "tables: {c: [[i, at, k], [1, [0, 1], -2], [2, [2, 3], x]]}\n"
#define SHOWN "tables:{c:[[i at k] [1 [0 1] -2] [2 [2 3] x]]}"

static const Case REPEATING[] = {
    TEXT(TABLE "bodies: {a: 1, b$i: {each: c, at: $at, m: $k^2 + w$(i)x}, z: 2}",
         "{" SHOWN " bodies:{a:1 b1:{at:[0 1] m:(-2)^2 + w1x} b2:{at:[2 3] m:x^2 + w2x} z:2}}"),
    TEXT(TABLE "log: {columns: {u$i: $$$i}}", "{" SHOWN " log:{columns:{u1:$1 u2:$2}}}"),
    TEXT(TABLE "sensors: {e2: {n: 9}, e$i: {m: $i, n: 0}, e1: off}", "{" SHOWN " sensors:{e2:{m:2 n:9}}}"),
    OVER(TABLE "sensors: {e$i: {m: 1}, e1: {m: 2}}", "sensors: {e1: {m: off}, e2: off}", "{" SHOWN " sensors:{e1:{}}}"),
    OVER(TABLE "sensors: {e$i: {m: 1}}", "sensors: {e$i: off}\ntables: {c: off}", "{tables:{} sensors:{}}"),
    OVER("tables: {t: [[i, on], [1, yes]]}\nelements: {w$i: {lateral: $on}}", "elements: {w$i: {lateral: off}}",
         "{tables:{t:[[i on] [1 yes]]} elements:{w1:{lateral:off}}}"),
    TEXT(TABLE "sensors: {e$i: {}, e3: off}", "!there is no 'e3'"),
    TEXT(TABLE "sensors: {e$i: $att}", "!did you mean 'at'?"),
    TEXT(TABLE "sensors: {e$i: {each: d}}", "!there is no 'd' in tables"),
    TEXT(TABLE "sensors: {e$i: 2 * $at}", "!$at is not a single value"),
    TEXT(TABLE "sensors: {e: {each: c}}", "!only one name"),
    TEXT(TABLE "sensors: {e$(i: 1}", "!names no column"),
    TEXT("sensors: {e$i: 1}", "!there is no table"),
    TEXT("tables: {a: [[i], [1]], b: [[i], [2]]}\noutputs: {e$i: 1}", "!fits the tables 'a' and 'b'"),
    TEXT("tables: {a: [[i], [1]], b: [[j], [2]]}\noutputs: {e$i: $j}", "!several tables"),
    TEXT("tables: {a: [[i], [1], [1]]}\noutputs: {e$i: 1}", "!the name 'e1' a second time"),
    TEXT("tables: {a: [[i, j], [1]]}", "!:1:22: this row of 'a' is not a list of 2 cells"),
    TEXT("tables: {a: [[0, 1], [1, 2]]}", "!cannot name a column"),
    TEXT("tables: {a: [[i, i], [1, 2]]}", "!the column 'i' is repeated"),
    TEXT("tables: {a: 3}", "!is not a table"),
};

#define SENSORS "sensors: {e1: {m: 1}, e2: {}, g: {}}"

static const Case SETTING[] = {
    SET("a: 1", "{a:max(1, 2) # 3 log:{time:{unit:ns}}}", "a=max(1, 2) # 3", "log.time.unit = ns"),
    SET("log: {columns: {a: A}}", "{log:{columns:{a:{from:A unit:deg} b.x:{unit:mm} c.y:C}}}", "log.columns.a.unit=deg",
        "log.columns.b.x.unit=mm", "log.columns.c.y=C"),
    SET("log: {files: {f: {columns: {a.x: 2, b: }}}}", "{log:{files:{f:{columns:{a.x:{from:2 scale:3} b:{unit:mm}}}}}}",
        "log.files.f.columns.a.x.scale=3", "log.files.f.columns.b.unit=mm"),
    OVER("log: {columns: {a: A}}", "log: {columns: {a: {unit: deg}}}", "{log:{columns:{a:{from:A unit:deg}}}}"),
    SET("g: [0, 0, 1]", "{g:[0 0 {b:[1 2]}]}", "g.2={b: [1, 2]}"),
    SET(SENSORS, "{sensors:{e1:{m:7} e2:{m:7} g:{}}}", "sensors.e*.m=7"),
    SET(SENSORS, "{sensors:{e1:{} e2:{}}}", "sensors.*.m=off", "sensors.g=off"),
    SET(SENSORS, "{sensors:{h:{m:1}}}", "sensors.*=off", "sensors.h={m: 1}"),
    SET("elements: {a: {lateral: yes}, b: {}}", "{elements:{a:{lateral:off} b:{lateral:off}}}",
        "elements.*.lateral=off"),
    SET("parameters: {r: 2, s: 1}", "{parameters:{r:{value:2 sd:1} s:5}}", "parameters.r.sd=1", "parameters.s=5"),
    SET("log: {columns: {c.x: {}, c: {}}}", "{log:{columns:{c.x:{u:1 v:3} c:{v:3} c.y:{u:2 v:3}}}}",
        "log.columns.c.x.u=1", "log.columns.\"c.y\".u=2", "log.columns.*.v=3"),
    SET("tables: {t: [[i], [1]]}\noutputs: {o$i: $i}", "{tables:{t:[[i] [5]]} outputs:{o5:6}}", "outputs.o5=6",
        "tables.t.1.0=5"),
    SET(SENSORS, "!--set sensors.e3.m=1: there is no 'e3' in sensors; did you mean 'e1'?", "sensors.e3.m=1"),
    SET(SENSORS, "!there is no 'x*'", "sensors.x*.m=1"),
    SET(SENSORS, "!there is no 'h'", "sensors.h=off"),
    SET(SENSORS, "!single value", "sensors.e1.m.n=1"),
    SET("parameters: {mass: 2}", "!did you mean 'mass'?", "parameters.mas=3"),
    SET("g: [0]", "!has no item '1'", "g.1=3"),
    SET("a: 1", "!write PATH=VALUE", "a"),
    SET("parameters: {m: {value: 1, sd: 2}}", "{parameters:{m:{value:0 sd:2}}}", "m=0"),
    SET("parameters: {gravity: 1}", "{parameters:{gravity:1} gravity:2}", "gravity=2"),
    SET("a: 1", "!is not a path", "a..b=1"),
    SET("a: 1", "!is not a path", "\"a=1"),
    SET("a: 1", "!--set a=[1: did not find", "a=[1"),
    SIMULATED("parameters: {m: {value: 1, sd: 2}}\nelements: {g: {}}\nsimulate: {set: {m: 3, elements.g: off}}",
              "{parameters:{m:{value:3 sd:2}} elements:{} simulate:{set:{m:3 elements.g:off}}}"),
    SIMULATED("parameters: {mass: 1}\nsimulate: {set: {mas: 3}}", "!model.yaml:2:18: there is no 'mas'"),
    TEXT("parameters: {m: 1}\nsimulate: {set: {m: 3}}", "{parameters:{m:1} simulate:{set:{m:3}}}"),
};

START_TEST(reads_yaml) {
    check_case(&READING[_i]);
}

START_TEST(extends_files) {
    check_case(&EXTENDING[_i]);
}

START_TEST(repeats_entries) {
    check_case(&REPEATING[_i]);
}

START_TEST(applies_settings) {
    check_case(&SETTING[_i]);
}

START_TEST(a_cell_keeps_its_place_in_bytes) {
    const char *text = "\xef\xbb\xbf# \xc3\xa9\xe2\x82\xac\r\ntables:\r\n  t: [[i, x], [1, 0.25]]\r\n"
                       "parameters: {p$i: {value: $x}}\r\n";
    Loading loading = {.request = {.name = "m.yaml", .text = text}};
    load(&loading);
    const Node *value = node_get(node_get(node_get(loading.document->root, "parameters"), "p1"), "value");
    ck_assert_str_eq(value->path, "parameters.p1.value");
    ck_assert_int_eq(value->line, 3);
    ck_assert_int_eq(value->column, 19);
    ck_assert_ptr_eq(text + value->start, strstr(text, "0.25"));
    ck_assert_uint_eq(value->end - value->start, 4);
    arena_free(&loading.arena);
}

START_TEST(an_endless_file_is_refused) {
    Loading loading = {.request = {.name = "/dev/zero"}};
    load(&loading);
    assert_contains(loading.result, "binary");
    arena_free(&loading.arena);
}

static void take_values(void *context) {
    Arena *arena = context;
    const Node *root = document_read_text(arena, "m.yaml", "a: YES\nb: Off\nc: uk\nradus: 1");
    ck_assert(node_flag(arena, node_require(arena, root, "a"), false));
    ck_assert(!node_flag(arena, node_get(root, "b"), true));
    ck_assert(node_flag(arena, node_get(root, "z"), true));
    ck_assert_int_eq(node_choice(arena, node_get(root, "c"), "ukp penalty uk"), 2);
    node_check_keys(arena, root, "a b c radius");
}

START_TEST(values_are_checked) {
    Arena arena = {0};
    sheave_error error;
    ck_assert_int_eq(arena_guard(&arena, take_values, &arena, &error), SHEAVE_BAD_INPUT);
    ck_assert_str_eq(error.message, "m.yaml:4:1: unknown key 'radus' in the model; did you mean 'radius'?");
    arena_free(&arena);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_yaml, 0, COUNT(READING));
    tcase_add_loop_test(tests, extends_files, 0, COUNT(EXTENDING));
    tcase_add_loop_test(tests, repeats_entries, 0, COUNT(REPEATING));
    tcase_add_loop_test(tests, applies_settings, 0, COUNT(SETTING));
    tcase_add_test(tests, a_cell_keeps_its_place_in_bytes);
    tcase_add_test(tests, an_endless_file_is_refused);
    tcase_add_test(tests, values_are_checked);
}
