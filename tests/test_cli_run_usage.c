// The command line: help, the version, and what is said to those who get it wrong.
#include "cli/progress.h"
#include "support/command.h"

#include <pty.h>
#include <stdio.h>
#include <unistd.h>

START_TEST(the_version_is_the_librarys) {
    ck_assert_str_eq(succeed("sheave --version").out, "sheave " SHEAVE_VERSION "\n");
}

// Gives the rest of the list after the first command in it, or NULL at its end.
static const char *next_command(const char *list, char name[32]) {
    return strncmp(list, "  ", 2) == 0 && sscanf(list, "%31s", name) == 1 ? strchr(list, '\n') + 1 : NULL;
}

static const char *command_list(void) {
    return strstr(succeed("sheave --help").out, "Commands:\n") + strlen("Commands:\n");
}

START_TEST(every_command_has_help_with_an_example) {
    int count = 0;
    char name[32], call[48];
    for (const char *list = command_list(); (list = next_command(list, name)); count++) {
        const char *help = succeed("sheave %s --help", name).out, *examples = strstr(help, "\nExamples:\n");
        ck_assert_ptr_nonnull(examples);
        ck_assert_int_gt(snprintf(call, sizeof call, "  sheave %s ", name), 0);
        assert_contains(examples, call);
        ck_assert_int_eq(help[strlen(help) - 1], '\n');
        ck_assert_str_eq(succeed("sheave help %s", name).out, help);
    }
    ck_assert_int_ge(count, 4);
}

START_TEST(the_manual_lists_every_flag_under_its_command) {
    const char *manual = file_text("datasets/../docs/commands.md");
    char name[32], flag[48], wanted[64];
    for (const char *list = command_list(); (list = next_command(list, name));) {
        ck_assert_int_gt(snprintf(wanted, sizeof wanted, "\n## sheave %s\n", name), 0);
        const char *section = strstr(manual, wanted);
        ck_assert_msg(section, "docs/commands.md has no section on %s", name);
        const char *end = strstr(section + 1, "\n## ");
        const char *flags =
            succeed("sheave %s --help | sed -n 's/^  [- ][a-z ][, ] \\(--[a-z-]*\\).*/\\1/p'", name).out;
        assert_contains(flags, "--help");
        for (; sscanf(flags, "%47s", flag) == 1 && strcmp(flag, "--help") != 0; flags = strchr(flags, '\n') + 1) {
            const char *found = strstr(section, flag);
            ck_assert_msg(found && (!end || found < end), "docs/commands.md lacks %s %s", name, flag);
        }
    }
}

static const struct {
    const char *arguments, *words;
} mistakes[] = {
    {"", "Usage"},
    {"rnu m l", "did you mean 'run'?"},
    {"--verison", "did you mean '--version'?"},
    {"run m", "sheave run MODEL LOG"},
    {"compile m extra", "'extra' is one argument too many"},
    {"run m l --smoth", "did you mean '--smooth'?"},
    {"run m l --smoot", "did you mean '--smooth'?"},
    {"run m l --s", "no flag --s"},
    {"run m l -x", "no flag -x"},
    {"run m l --smooth=no", "takes no value"},
    {"run m l --truth", "--truth has no value"},
    {"run m l --truth --smooth", "--truth has no value"},
    {"run m l -o a.csv -o b.csv", "twice"},
    {"run m l -o a.txt", ".csv"},
    {"run m l --every 0", "1 or more"},
    {"run m l --every 2.5", "whole number"},
    {"run m l --from 1,5", "--from cannot be '1,5'"},
    {"run m l --from nan", "--from cannot be 'nan'"},
    {"run m l --from 2 --to 1999ms", "--from is after --to"},
    {"run m l --set mass", "PATH=VALUE"},
    {"run m l --covariance -o a.csv", "HDF5"},
    {"run m l --smooth --state s", "--smooth or --state"},
    {"run m l --skip-finished -o a.csv", "FOLDER"},
    {"run m l1 l2 -o a.csv", "NAME=FILE"},
    {"run m l1 gyro=l2", "only one is NAME=FILE"},
    {"run m gyro=l1 gyro=l2", "two files are named gyro"},
    {"run datasets/axle/model.yaml l --formulation penalti", "did you mean 'penalty'?"},
    {"run datasets/axle/model.yaml l --filter particle", "--filter particle: "},
    {"simulate m", "--duration"},
    {"simulate m --duration 1 --step 0", "--step"},
    {"simulate m --duration -1", "--duration"},
};

START_TEST(a_mistake_exits_2_and_is_named) {
    Outcome outcome = shell("sheave %s", mistakes[_i].arguments);
    assert_status(outcome, 2);
    assert_contains(outcome.err, mistakes[_i].words);
    ck_assert_str_eq(outcome.out, "");
}

START_TEST(only_a_terminal_gets_a_bar_with_the_time_left) {
    bool terminal = _i;
    int ends[2];
    ck_assert_int_eq(terminal ? openpty(&ends[0], &ends[1], NULL, NULL, NULL) : pipe(ends), 0);
    ck_assert_int_eq(dup2(ends[1], STDERR_FILENO), STDERR_FILENO);
    Progress progress = progress_start("log.csv");
    progress.started -= 600;
    progress.due -= 600;
    progress_show(&progress, 0.999, "note");
    progress_clear(&progress);
    ck_assert_int_ge(fputs("end\n", stderr), 0);
    char shown[200];
    ck_assert_ptr_nonnull(fgets(shown, sizeof shown, fdopen(ends[0], "r")));
    ck_assert_str_eq(
        shown, terminal ? "\r\033[Klog.csv  [####################### ]  99%  0:01 left  note\r\033[Kend\r\n" : "end\n");
}

static void put_slider(void) {
    put_file("slider.yaml", "sheave: 1\nbodies: {cart: {joint: slide}}\n"
                            "sensors:\n"
                            "  tape: {type: gaussian, of: cart.position, sd: 0.01}\n"
                            "  laser: {type: gaussian, of: cart.position, sd: 0.01}\n"
                            "log: {time: {column: ms, unit: ms}}\n");
}

START_TEST(a_failure_names_the_sensor_whose_reading_was_wild) {
    put_slider();
    put_file("log.csv", "ms,tape,laser\n0,0,0\n10,0,0\n20,0,3e38\n30,0,0\n");
    Outcome outcome = shell("sheave run slider.yaml log.csv");
    assert_status(outcome, 3);
    assert_contains(outcome.err, "laser has just given a wild reading");
}

START_TEST(a_time_column_that_inherits_the_unit_of_another_gets_a_warning) {
    put_slider();
    put_file("log.csv", "ms,tape,laser\n0,0,0\n1000,0,0\n");
    put_file("truth.csv", "t,cart.position\n0,0\n1,0\n");
    const char *run = "sheave run slider.yaml log.csv --truth truth.csv --set log.files.truth.time.column=t";
    assert_contains(succeed("%s", run).err, "state log.files.truth.time.unit");
    ck_assert_ptr_null(strstr(succeed("%s --set log.files.truth.time.unit=s", run).err, "warning"));
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, the_version_is_the_librarys);
    tcase_add_test(tests, every_command_has_help_with_an_example);
    tcase_add_test(tests, the_manual_lists_every_flag_under_its_command);
    tcase_add_test(tests, a_failure_names_the_sensor_whose_reading_was_wild);
    tcase_add_test(tests, a_time_column_that_inherits_the_unit_of_another_gets_a_warning);
    tcase_add_loop_test(tests, only_a_terminal_gets_a_bar_with_the_time_left, 0, 2);
    tcase_add_loop_test(tests, a_mistake_exits_2_and_is_named, 0, COUNT(mistakes));
}
