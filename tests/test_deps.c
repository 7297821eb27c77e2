// `make deps` against stand-ins for the package tools: nothing is installed.
#include "support/command.h"

// The machine has every package but `missing`. Its apt-get and sudo only write down how they were called.
static Outcome make_deps(const char *missing, int user, bool has_apt, const char *goals) {
    succeed("mkdir bin && ln -s $(command -v make) $(command -v env) /bin/echo bin && ln -s datasets/../lib lib && : > "
            "calls");
    put_file("Makefile", "%s", file_text("datasets/../Makefile"));
    put_file("bin/id", "#!/bin/sh\necho %d\n", user);
    put_file("bin/sudo", "#!/bin/sh\nprintf 'sudo ' >> calls\nexec \"$@\"\n");
    put_file("bin/next", "#!/bin/sh\necho make \"$@\" >> calls\n");
    if (has_apt)
        put_file("bin/apt-get", "#!/bin/sh\necho apt-get \"$@\" >> calls\n");
    put_file("bin/dpkg-query",
             "#!/bin/sh\nshift 3\nfor name; do\n"
             "    case ' %s ' in *\" $name \"*) echo config-files=$name ;; *) echo installed=$name ;; esac\n"
             "done\n",
             missing);
    return succeed("find bin -type f -exec chmod +x {} + && env -i PATH=\"$PWD/bin\" make deps %s MAKE=next", goals);
}

START_TEST(only_what_is_missing_is_installed_and_then_the_goal_is_made) {
    make_deps("check libcsv-dev chromium", 0, true, "test");
    ck_assert_str_eq(file_text("calls"), "apt-get -q update\n"
                                         "apt-get -q install -y --no-install-recommends check libcsv-dev\n"
                                         "make test\n");
}
END_TEST

START_TEST(a_goal_brings_its_own_packages_through_sudo) {
    make_deps("chromium", 1000, true, "test-report");
    assert_contains(file_text("calls"), "sudo apt-get -q install -y --no-install-recommends chromium\n");
}
END_TEST

START_TEST(with_nothing_missing_apt_is_left_alone) {
    make_deps("", 1000, true, "demo");
    ck_assert_str_eq(file_text("calls"), "make demo\n");
}
END_TEST

START_TEST(with_no_apt_the_packages_are_named) {
    assert_contains(make_deps("", 0, false, "demo").out, "libyaml-dev");
    ck_assert_str_eq(file_text("calls"), "make demo\n");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, only_what_is_missing_is_installed_and_then_the_goal_is_made);
    tcase_add_test(tests, a_goal_brings_its_own_packages_through_sudo);
    tcase_add_test(tests, with_nothing_missing_apt_is_left_alone);
    tcase_add_test(tests, with_no_apt_the_packages_are_named);
}
