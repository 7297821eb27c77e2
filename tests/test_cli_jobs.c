// No result depends on --jobs. `make test-races` runs this under ThreadSanitizer, so it has every use of threads.
#include "support/command.h"

static const char CART[] = "sheave: 1\n"
                           "parameters: {mass: {value: 2, sd: 0.2}}\n"
                           "bodies: {cart: {joint: slide, axis: [1, 0, 0], mass: mass}}\n"
                           "elements: {push: {type: force, at: cart, force: [log.f, 0, 0], unknown: {white: 0.01}}}\n"
                           "sensors:\n"
                           "  enc: {type: encoder, of: cart.position, step: 0.001}\n"
                           "  speed: {type: gaussian, of: cart.rate, sd: 0.02}\n"
                           "alarms: {fast: {of: cart.rate, above: 0.4}}\n"
                           "simulate: {set: {mass: 2.1}, inputs: {f: cos(t)}}\n";

#define RUN "run ../cart.yaml ../long.csv "
#define SHORT_LOGS "../cart.yaml ../a.csv ../b.csv ../c.csv "
#define UNDEFINED "--set 'outputs.root=sqrt(abs(t - 40) - 0.1)' --columns root,cart.position "
#define BAD_ROW "sed -i '4000s/,/,x/' long.csv"

// Each edits long.csv and runs a command, whose status and words show that the case is what it is meant to be.
static const struct {
    const char *edit, *command;
    int status;
    const char *said;
} CASES[] = {
    {"sed -i 4000,4100d long.csv", RUN "-o out.csv --truth ../long.csv", 0, "a gap of 1.02 s"},
    {"sed -i 4000,4100d long.csv", RUN "-o out.jsonl --set filter.max_gap=0.5", 0, "the estimate starts again"},
    {"sed -i '4000{h;d};4003G' long.csv", RUN "-o out.csv --set filter.history=9", 0, "1 late row applied"},
    {BAD_ROW, RUN "-o out.csv", 1, "long.csv:4000"},
    {BAD_ROW, RUN "-o out.csv --set log.bad_rows=skip --to 45", 0, "long.csv:4000"},
    {"true", RUN UNDEFINED "-o out.csv", 3, "root is infinite or undefined"},
    {"true", RUN UNDEFINED "-o out.csv --restart", 0, "the row is left out"},
    {"sed -i '4000s/,[^,]*/,1e300/' long.csv", RUN "-o out.csv --restart", 0, "the estimate failed"},
    {"true", RUN "-o out.csv --smooth --set 'tolerances.scale={of: bodies.cart.mass, sd: 0.1}'", 0, "smoothed"},
    {"true", "run ../datasets/double-pendulum/model.yaml ../datasets/double-pendulum/log.csv -o out.csv --smooth", 0,
     "smoothed"}, // with rival hypotheses
    {"true", "run " SHORT_LOGS "-o out", 0, "out/c.csv"},
    {"true", "fit " SHORT_LOGS "-o out.yaml", 0, "1 of 1 parameter"},
    {"true", "fit " SHORT_LOGS "-o out.yaml --noise", 0, "Wrote out.yaml"},
    {"true", "check ../cart.yaml ../a.csv --set sensors.enc.reversed=true", 0, "enc is reversed"},
    {"true", "compare ../cart.yaml --duration 0.3 --seeds 3", 0, "uk sqrt edge"},
};

// Leaves in a folder all that the command wrote, without the times that it measured.
static void run_with_jobs(int index, int jobs) {
    Outcome outcome = shell("mkdir %d && cd %d && sheave %s --jobs %d --summary summary.json 2>&1", jobs, jobs,
                            CASES[index].command, jobs);
    ck_assert_msg(outcome.status == CASES[index].status, "status %d: %.3000s", outcome.status, outcome.out);
    assert_contains(outcome.out, CASES[index].said);
    succeed("sed -i -E '/\"(seconds|time_per_step[a-z_]*)\"/d' %d/summary.json", jobs);
}

// With two jobs a run steps and writes on other threads, and with more it reads on one too.
START_TEST(results_do_not_depend_on_the_jobs) {
    put_file("cart.yaml", "%s", CART);
    succeed("for log in a:1:1.5 b:2:2 c:3:1; do set -- $(echo $log | tr : ' '); "
            "sheave simulate cart.yaml --seed $2 --duration $3 -o $1.csv; done");
    if (strstr(CASES[_i].command, "long.csv"))
        succeed("sheave simulate cart.yaml --duration 50 -o long.csv && %s", CASES[_i].edit);
    run_with_jobs(_i, 1);
    run_with_jobs(_i, 2 + _i % 2);
    Outcome differences = shell("diff -r 1 %d", 2 + _i % 2);
    ck_assert_msg(differences.status == 0, "%.900s", differences.out);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, results_do_not_depend_on_the_jobs, 0, COUNT(CASES));
}
