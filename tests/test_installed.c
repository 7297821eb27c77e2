// What `make install` leaves: the libraries, their headers, the man pages and the example programs.
#include "support/command.h"

#include <sheave/error.h>

#include <stdio.h>

#define PREFIX "$(pkg-config --variable=prefix sheave)"
#define LIBRARIES "$(pkg-config --variable=libdir sheave)"
#define HEADERS PREFIX "/include/sheave"
#define EXAMPLES "$(pkg-config --variable=examples sheave)"
#define LIBRARY_PAGE "datasets/../docs/library.md"
#define LISTED_FUNCTIONS "grep '^| ' | cut -d'|' -f2 | grep -oE 'sheave_\\w+'"
#define SYMBOLS "datasets/../lib/packaging/symbols.txt"
#define STRICTLY " -Wall -Wextra -Wpedantic -Werror "

#define assert_prints_nothing(...) ck_assert_str_eq(succeed(__VA_ARGS__).out, "")

START_TEST(the_exported_symbols_are_the_listed_ones) {
    static const char *const listings[] = {
        "nm -D --defined-only -j " LIBRARIES "/libsheave.so",
        "nm -g --defined-only -j " LIBRARIES "/libsheave.a",
        "cat $(ls " HEADERS "/*.h | grep -v /workbench.h) | grep ^SHEAVE_API | grep -oE '\\w+\\(' | tr -d '('",
    };
    assert_prints_nothing("%s | LC_ALL=C sort | diff - " SYMBOLS " || true", listings[_i]);
    assert_prints_nothing("sed /^sheave_/d " SYMBOLS);
}
END_TEST

START_TEST(the_workbench_exports_and_documents_its_listed_symbols) {
    static const char *const listings[] = {
        "nm -D --defined-only -j " LIBRARIES "/libsheave-workbench.so",
        "nm -g --defined-only -j " LIBRARIES "/libsheave-workbench.a",
        "grep ^SHEAVE_API " HEADERS "/workbench.h | grep -oE 'sheave_\\w+\\(' | tr -d '('",
        "sed -n '/^## The workbench/,$p' " LIBRARY_PAGE " | " LISTED_FUNCTIONS,
    };
    assert_prints_nothing("%s | LC_ALL=C sort | diff - datasets/../lib/packaging/workbench-symbols.txt || true",
                          listings[_i]);
}
END_TEST

// Standard output is among its calls only for an output that is named "-".
START_TEST(the_workbench_never_prints_exits_or_takes_signals) {
    assert_contains(succeed("readelf -d " LIBRARIES "/libsheave-workbench.so").out, "[libsheave-workbench.so.1]");
    succeed("nm -u -j " LIBRARIES "/libsheave-workbench.a > calls && grep -qx free calls");
    assert_prints_nothing(
        "grep -xE 'stderr|(__)?v?printf(_chk)?|puts|putchar|perror|_?exit|abort|__assert_fail|setlocale|"
        "s?rand|strtok|signal|sigaction|fork|openblas_set_num_threads' calls || true");
}
END_TEST

START_TEST(a_short_program_fits_and_runs_a_log) {
    static const char *const links[] = {
        "--libs sheave-workbench", "--static --libs sheave-workbench | sed -E 's/-l(sheave[-a-z]*)/-l:lib\\1.a/g'"};
    succeed("test $(wc -l < " EXAMPLES "/calibrate.c) -lt 60");
    succeed("cc" STRICTLY EXAMPLES "/calibrate.c $(pkg-config --cflags %s) -o calibrate", links[_i]);
    ck_assert_int_eq(shell("readelf -d calibrate | grep -q libsheave").status, _i);
    succeed(
        "cp datasets/differential-drive/* . && sheave fit model.yaml log.csv -o fitted.yaml && "
        "sheave run fitted.yaml log.csv 2>&1 | grep -E '^(good|note|care|unreliable): ' | cut -d' ' -f2- > expected");
    Outcome outcome = succeed("./calibrate model.yaml log.csv | tee printed");
    ck_assert_str_eq(outcome.err, "");
    assert_contains(outcome.out, "Verdict: sound");
    assert_prints_nothing(
        "sed '1,/^The calibrated run/d; /^Verdict/,$d; s/^[^:]*: //' printed | diff - expected || true");
}
END_TEST

START_TEST(each_symbol_has_a_comment_and_a_row_in_the_manual) {
    assert_prints_nothing("awk '/^SHEAVE_API/ && above !~ /\\*\\/$/; {above = $0}' " HEADERS "/*.h");
    assert_prints_nothing("sed '/^## The workbench/,$d' " LIBRARY_PAGE " | " LISTED_FUNCTIONS " | "
                          "LC_ALL=C sort -u | diff - " SYMBOLS " || true");
}
END_TEST

START_TEST(the_library_has_a_soname_and_needs_neither_hdf5_nor_libcsv) {
    assert_contains(succeed("readelf -d " LIBRARIES "/libsheave.so").out, "[libsheave.so.1]");
    const char *needs = succeed("ldd " LIBRARIES "/libsheave.so && pkg-config --static --libs-only-l sheave").out;
    assert_contains(needs, "libyaml");
    static const char *const unwanted[] = {"hdf5", "libcsv", "-lcsv", "jansson"};
    for (int i = 0; i < COUNT(unwanted); i++)
        ck_assert_msg(!strstr(needs, unwanted[i]), "the library needs %s", unwanted[i]);
}
END_TEST

START_TEST(the_library_never_prints_exits_or_changes_the_locale) {
    succeed("nm -u -j " LIBRARIES "/libsheave.a > calls && grep -qx free calls");
    assert_prints_nothing(
        "grep -xE 'std(out|err)|(__)?v?printf(_chk)?|puts|perror|_?exit|abort|__assert_fail|setlocale|"
        "s?rand|strtok|signal|sigaction|openblas_set_num_threads' calls || true");
}
END_TEST

START_TEST(each_header_stands_alone_in_c_and_cpp) {
    succeed("for header in " HEADERS "/*.h; do echo \"#include <sheave/${header##*/}>\" > ${header##*/}.c; done");
    succeed("cc -std=c99" STRICTLY "-fsyntax-only $(pkg-config --cflags sheave) *.c");
    succeed("c++ -std=c++11 -xc++" STRICTLY "-fsyntax-only $(pkg-config --cflags sheave) *.c");
}
END_TEST

START_TEST(cpp_links_every_function) {
    put_file("main.cpp", "#include <sheave/sheave.h>\n"
                         "#include <cstdio>\n"
                         "void *functions[] = {\n"
                         "#include \"functions.inc\"\n"
                         "};\n"
                         "int main() { std::puts(sheave_version()); }\n");
    succeed("sed 's/.*/(void *)&,/' " SYMBOLS " > functions.inc");
    ck_assert_str_eq(succeed("c++ main.cpp $(pkg-config --cflags --libs sheave) && ./a.out").out, SHEAVE_VERSION "\n");
}
END_TEST

START_TEST(every_command_has_an_example_and_a_man_page) {
    ck_assert_str_eq(succeed(PREFIX "/bin/sheave --version").out, "sheave " SHEAVE_VERSION "\n");
    succeed("sheave --help | sed '1,/^Commands:/d; /^$/,$d' | awk '{print $1}' > commands && grep -qx run commands");
    assert_prints_nothing("for name in $(cat commands); do"
                          "  page=" PREFIX "/share/man/man1/sheave-$name.1;"
                          "  sheave $name --help | sed '1,/^Example/d' | grep -q \"sheave $name\" &&"
                          "  sed '1,/^.SH EXAMPLES/d' $page | grep -q \"sheave $name\" &&"
                          "  grep -q \"^sheave-$name .- [A-Za-z]\" $page || echo $name;"
                          "done");
    succeed("grep -q simulate " PREFIX "/share/man/man1/sheave.1");
}
END_TEST

// A weight of 2 kg hangs still on its line, which therefore carries 19.6 N, less a lift that is logged.
static void write_hoist(void) {
    put_file("hoist.yaml", "sheave: 1\n"
                           "bodies: {weight: {joint: point, mass: 2, start: {position: [0, 0, -1], sd: 0.001}}}\n"
                           "elements:\n"
                           "  rope: {type: line, from: [0, 0, 0], to: weight, length: 1}\n"
                           "  lift: {type: force, at: weight, force: [0, 0, log.lift]}\n"
                           "alarms: {heavy: {of: rope.tension, above: 30}, slack: {of: rope.tension, below: 1}}\n");
    put_file("hoist.csv", "t,lift\n0,0\n0.01,0\n0.02,-20\n0.03,-20\n0.04,0\n0.05,0\n0.06,40\n0.07,40\n0.08,40\n");
}

START_TEST(the_monitor_raises_its_alarms) {
    static const char *const links[] = {"--libs sheave", "--static --libs sheave | sed s/-lsheave/-l:libsheave.a/"};
    write_hoist();
    succeed("cc" STRICTLY EXAMPLES "/monitor.c $(pkg-config --cflags %s) -o monitor", links[_i]);
    ck_assert_int_eq(shell("readelf -d monitor | grep -q libsheave").status, _i);
    ck_assert_str_eq(succeed("./monitor hoist.yaml < hoist.csv | sed 's/^t = [^ ]* s: //; s/ (sd.*//'").out,
                     "heavy clear, 19.6 N\n"
                     "slack clear, 19.6 N\n"
                     "heavy raised, 39.6 N\n"
                     "heavy clear, 19.6 N\n"
                     "slack raised, 0.0 N\n");
    assert_contains(succeed("printf 't,lift\\n0,0\\n2,\\n' | ./monitor hoist.yaml").out, "lift is silent");
    Outcome missing = shell("./monitor absent.yaml");
    assert_status(missing, 1);
    assert_contains(missing.err, "absent.yaml");
}
END_TEST

// The monitor's own source is used, with a kernel added to its options.
START_TEST(a_compiled_model_links_into_a_program) {
    write_hoist();
    succeed("sed 's/[.]restart_on_failure/.kernel = \\&hoist, &/; s/^static sheave_error/extern const sheave_kernel "
            "hoist; &/' " EXAMPLES "/monitor.c > monitor.c && sheave compile hoist.yaml --symbol hoist -o hoist.c");
    succeed("cc" STRICTLY "monitor.c hoist.c $(pkg-config --cflags --libs sheave) -lm -o monitor");
    assert_contains(succeed("./monitor hoist.yaml < hoist.csv").out, "heavy raised, 39.6 N");
    Outcome other = shell("./monitor " AXLE " < datasets/axle/log.csv");
    assert_status(other, 1);
    assert_contains(other.err, "kernel");
}
END_TEST

START_TEST(python_reads_a_result) {
    write_hoist();
    succeed("head -n 3 hoist.csv | sheave run hoist.yaml - -o result.h5");
    const char *out = succeed("python3 " EXAMPLES "/read_result.py result.h5").out;
    assert_contains(out, "2 rows from Sheave " SHEAVE_VERSION "; at t = 0.01 s");
    assert_contains(out, "rope.tension");
    double tension;
    char unit[8];
    ck_assert_int_eq(sscanf(strstr(out, "rope.tension"), "%*s %lf +- %*s %7s", &tension, unit), 2);
    ck_assert_double_eq_tol(tension, 2 * 9.81, 0.01);
    ck_assert_str_eq(unit, "N");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, the_exported_symbols_are_the_listed_ones, 0, 3);
    tcase_add_loop_test(tests, the_workbench_exports_and_documents_its_listed_symbols, 0, 4);
    tcase_add_test(tests, the_workbench_never_prints_exits_or_takes_signals);
    tcase_add_loop_test(tests, a_short_program_fits_and_runs_a_log, 0, 2);
    tcase_add_test(tests, each_symbol_has_a_comment_and_a_row_in_the_manual);
    tcase_add_test(tests, the_library_has_a_soname_and_needs_neither_hdf5_nor_libcsv);
    tcase_add_test(tests, the_library_never_prints_exits_or_changes_the_locale);
    tcase_add_test(tests, each_header_stands_alone_in_c_and_cpp);
    tcase_add_test(tests, cpp_links_every_function);
    tcase_add_test(tests, every_command_has_an_example_and_a_man_page);
    tcase_add_loop_test(tests, the_monitor_raises_its_alarms, 0, 2);
    tcase_add_test(tests, a_compiled_model_links_into_a_program);
    tcase_add_test(tests, python_reads_a_result);
}
