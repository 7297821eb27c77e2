// sheave compile, and --native with its cache.
#include "support/command.h"

#include <math.h>

#define RUN "sheave run " AXLE " log.csv --quiet "

// A compiler that notes each library that it builds. It neither optimises nor inlines, to keep the tests quick.
static void use_noting_compiler(void) {
    simulate_axle(1);
    put_file("noting", "#!/bin/sh\ncase \" $* \" in *\" -E \"*) ;; *) echo built >> builds;; esac\nexec cc \"$@\" -O0 "
                       "-Dalways_inline=\n");
    succeed("chmod +x noting");
}

START_TEST(native_results_agree_to_rounding) {
    simulate_axle(1);
    succeed(RUN "-o plain.csv && XDG_CACHE_HOME=\"$PWD/a b;\\$(c)\" " RUN "-o native.csv --native");
    Sheet plain = read_sheet("plain.csv"), native = read_sheet("native.csv");
    ck_assert(native.rows == plain.rows && native.columns == plain.columns);
    for (int i = 0; i < plain.rows * plain.columns; i++)
        ck_assert_double_eq_tol(native.cells[i], plain.cells[i], 1e-7 * (1 + fabs(plain.cells[i])));
}

START_TEST(code_is_built_once_for_each_model_and_compiler) {
    use_noting_compiler();
    succeed("export CC=./noting; " RUN "--native && " RUN "--native");
    ck_assert_str_eq(file_text("builds"), "built\n");
    succeed("CC='./noting -DOTHER' " RUN "--native");
    ck_assert_str_eq(file_text("builds"), "built\nbuilt\n");
    succeed("CC=./noting sheave simulate datasets/crowfoot/model.yaml --duration 0.1 --native");
    ck_assert_str_eq(file_text("builds"), "built\nbuilt\nbuilt\n");
    ck_assert_str_eq(succeed("stat -c %%a cache/sheave").out, "700\n");
}

START_TEST(runs_at_once_share_the_cache_and_mend_it) {
    use_noting_compiler();
    succeed("export CC=./noting; " RUN "--native -o a.csv & " RUN "--native -o b.csv && wait $! && cmp a.csv b.csv");
    ck_assert_str_eq(succeed("ls cache/sheave | wc -l").out, "1\n");
    succeed("for file in cache/sheave/*; do : > $file; done; CC=./noting " RUN "--native -o b.csv && cmp a.csv b.csv");
    succeed("truncate -s 9000 cache/sheave/*; CC=./noting " RUN "--native -o b.csv && cmp a.csv b.csv");
    succeed("dd if=/dev/zero of=$(ls cache/sheave/*) bs=1k seek=5 count=4 conv=notrunc; "
            "CC=./noting " RUN "--native -o b.csv && cmp a.csv b.csv");
}

START_TEST(a_cache_that_others_can_write_is_refused) {
    simulate_axle(1);
    Outcome outcome = shell("mkdir -p cache/sheave && chmod %s cache/sheave && " RUN "--native", _i ? "770" : "707");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "others can write");
}

START_TEST(a_missing_or_failing_compiler_is_named) {
    simulate_axle(1);
    const char *const compilers[] = {"no-such-cc", "false", "cc; touch marker"};
    for (int i = 0; i < COUNT(compilers); i++) {
        Outcome outcome = shell("CC='%s' " RUN "--native", compilers[i]);
        assert_status(outcome, 1);
        assert_contains(outcome.err, "set CC to a working C compiler");
    }
    ck_assert(!file_exists("marker"));
    ck_assert_str_eq(succeed("ls cache/sheave").out, "");
}

START_TEST(compile_prints_one_file_that_defines_the_symbol) {
    succeed(
        "sheave compile " AXLE
        " -o axle.c --symbol axle_kernel && cc -Dalways_inline= -c axle.c && nm -g axle.o | grep -q ' axle_kernel$'");
    assert_status(shell("sheave compile " AXLE " --symbol 'a; b'"), 2);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, native_results_agree_to_rounding);
    tcase_add_test(tests, code_is_built_once_for_each_model_and_compiler);
    tcase_add_test(tests, runs_at_once_share_the_cache_and_mend_it);
    tcase_add_loop_test(tests, a_cache_that_others_can_write_is_refused, 0, 2);
    tcase_add_test(tests, a_missing_or_failing_compiler_is_named);
    tcase_add_test(tests, compile_prints_one_file_that_defines_the_symbol);
}
