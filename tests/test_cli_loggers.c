// The recipes of docs/files.md. One run is saved as each logger would save it, and must give the same estimates.
#include "support/command.h"

#include <math.h>

// An awk program rewrites the rows of clean.csv, and a command may follow it.
static const struct {
    const char *logger, *program, *after, *keys;
} RECIPES[] = {
    {"Arduino's plotter", "{printf \"ms:%d,enc:%s,pos:%s\\r\\n\", 10 * k, $2, $3}", "",
     "log: {labels: colon, time: {column: ms, unit: ms}}"},
    {"Arduino's monitor", "BEGIN {print \"14:03:10.000 -> t,enc,pos\"} {print \"14:03:10.032 -> \" $0}", "",
     "log: {prefix: '->'}"},
    {"a historian", "BEGIN {print \"t,enc,pos\"} {print $1 \",\" (k && $2 == last ? \"\" : $2) \",\" $3; last = $2}",
     "", "log: {columns: {enc: {logged: changes}}}"},
    {"a resampler", "BEGIN {print \"t,enc,pos\"} {if ($3 != \"\") last = $3; print $1 \",\" $2 \",\" last}", "",
     "log: {columns: {pos: {logged: held}}}"},
    {"Windows, in German", "BEGIN {print \"t;Zähler;pos\"} {gsub(/,/, \";\"); gsub(/[.]/, \",\"); print}",
     "| iconv -f utf-8 -t cp1252", "log: {encoding: cp1252, columns: {enc: Zähler}}"},
    {"PowerShell", "BEGIN {print \"t,enc,pos\"} {print}", "| iconv -t utf-16", "log: {encoding: utf-16}"},
    {"gzip", "BEGIN {print \"t,enc,pos\"} {print}", "| gzip", ""},
    {"Microsoft's printf", "BEGIN {print \"t,enc,pos\"} {print $0 ($3 == \"\" ? \"-nan(ind)\" : \"\")}", "", ""},
    {"FILETIME", "BEGIN {print \"t,enc,pos\"} {printf \"1341683280%03d00000,%s,%s\\n\", k, $2, $3}", "",
     "log: {time: {unit: 100 ns, epoch: windows}}"},
    {"a stamp that leaps", "BEGIN {print \"t,enc,pos\"} {print} k == 50 {print \"91,0,0\"}", "", ""},
    {"a long table",
     "BEGIN {print \"Timestamp,Key,Value\"} {print $1 \",/a/enc,\" $2 \"\\n\" $1 \",mode,on\"} $3 != \"\" {print $1 "
     "\",pos,\" $3}",
     "", "log: {long: {name: Key, value: Value}, columns: {enc: /a/enc}}"},
    {"tagged lines", "{print \"odom\", $1, $2, 0, 0} $3 != \"\" {print \"fix\", $1, $3}", "| sort -s -k1,1",
     "log: {time: {column: 2, backward: sort}, columns: {enc: {from: 3, where: {1: odom}}, pos: {from: 3, where: {1: "
     "fix}}}}"},
    {"LabVIEW",
     "k % 100 == 0 {print "
     "\"\\t\\nChannels\\t2\\nSamples\\t100\\n***End_of_Header***\\nX_Value\\tenc\\tpos\\tComment\"} {print $1 \"\\t\" "
     "$2 \"\\t\" $3}",
     "", "log: {metadata: skip, time: {column: X_Value}}"},
    {"Campbell",
     "BEGIN {print \"TOA5,Rig\\nTIMESTAMP,enc,pos\\nTS,counts,rad\\n,Smp,Smp\"} {printf \"\\\"2026-03-01 "
     "10:00:%05.2f\\\",%s,%s\\n\", $1, $2, $3}",
     "", "log: {metadata: skip}"},
    {"TwinCAT",
     "BEGIN {print \"Name\\trig\\n\\nName\\tenc\\tName\\tpos\\nSampleTime[ms]\\t10\\tSampleTime[ms]\\t10\\n\"} {print "
     "10 * k \"\\t\" $2 \"\\t\" 10 * k \"\\t\" $3} END {print \"EOF\"}",
     "", "log: {metadata: skip, time: {column: 1, unit: ms}}"},
    {"rostopic", "BEGIN {print \"%time,enc,pos\"} {printf \"176600000%03d0000000,%s,%s\\n\", k, $2, $3}", "",
     "log: {time: {column: '%time', unit: ns}}"},
    {"ros2 topic", "{printf \"176600000%d,%d,,%s,%s\\n\", k / 100, k % 100 * 1e7, $2, $3}", "",
     "log: {time: {column: [1, 2], unit: [s, ns]}, columns: {enc: 4, pos: 5}}"},
    {"MQTT",
     "{printf \"rig/a {\\\"t\\\": %s, \\\"enc\\\": %s, \\\"fix\\\": {\\\"x\\\": %s}}\\nrig/b {}\\n\", $1, $2, k % 5 ? "
     "\"null\" : $3}",
     "", "log: {prefix: ' ', columns: {pos: fix.x}}"},
    {"USB", "BEGIN {print \"t,enc,pos\"} {print 0.04 * int(k / 4) + 0.031 \",\" $2 \",\" $3}", "",
     "log: {time: {steady: 100}}"},
    {"two quadrature channels",
     "BEGIN {print \"t,A,B,pos\"} {print $1 \",\" int(($2 + 1) % 4 / 2) \",\" int($2 % 4 / 2) \",\" $3}", "",
     "sensors: {enc: {modulus: 4}}\nlog: {columns: {enc: {formula: 2 * B + abs(A - B)}}}"},
    {"increments in turns", "BEGIN {print \"t,enc,pos\"} {print $1 \",\" ($2 - last) / 60 \",\" $3; last = $2}", "",
     "sensors: {enc: {increments: true}}\nlog: {columns: {enc: {scale: 60}}}"},
};

// A shaft that swings, with a coarse encoder and a fix in every fifth row.
static void write_clean_run(void) {
    put_file("clean.yaml", "sheave: 1\nbodies: {shaft: {joint: hinge}}\nunknown: {white: 3}\nsensors:\n"
                           "  enc: {type: encoder, of: shaft.angle, counts_per_turn: 60}\n"
                           "  pos: {type: gaussian, of: shaft.angle, sd: 0.02}\n");
    succeed("awk 'BEGIN {print \"t,enc,pos\"; for (k = 0; k < 300; k++) {a = 4 * sin(k / 100) + 0.01;"
            "print k / 100 \",\" int(a * 60 / 6.2831853) \",\" (k %% 5 ? \"\" : a)}}' > clean.csv");
}

// The root sum of squares of the differences in the angle.
static double distance(const char *model, const char *log, const char *flags) {
    succeed("sheave run clean.yaml clean.csv -q -o clean-result.csv %s", flags);
    succeed("sheave run %s %s -q -o result.csv %s", model, log, flags);
    Sheet clean = read_sheet("clean-result.csv"), result = read_sheet("result.csv");
    ck_assert_int_eq(result.rows, clean.rows);
    double sum = 0;
    for (int i = 0; i < clean.rows; i++)
        sum += pow(sheet_column(&result, "shaft.angle")[i] - sheet_column(&clean, "shaft.angle")[i], 2);
    return sqrt(sum);
}

START_TEST(a_recipe_gives_the_clean_result) {
    write_clean_run();
    put_file("model.yaml", "sheave: 1\nextends: clean.yaml\n%s\n", RECIPES[_i].keys);
    succeed("tail -n +2 clean.csv | awk -F, '{k = NR - 1} %s' %s > log", RECIPES[_i].program, RECIPES[_i].after);
    double missed = distance("model.yaml", "log", "");
    ck_assert_msg(missed < 1e-6, "%s: off by %g", RECIPES[_i].logger, missed);
}

// The spike is nearly half a turn, so the readings on either side of it seem a whole turn apart.
START_TEST(a_spike_of_an_absolute_encoder_costs_one_reading) {
    put_file("clean.yaml", "sheave: 1\nbodies: {shaft: {joint: hinge}}\nunknown: {white: 3}\nsensors:\n"
                           "  enc: {type: encoder, of: shaft.angle, counts_per_turn: 4096, modulus: 4096}\n");
    succeed("awk 'BEGIN {print \"t,enc\"; for (k = 0; k < 300; k++) {c = int(30.3 * k + 200 * sin(k / 50));"
            "print k / 100 \",\" (c + (k == 150) * 2040) %% 4096}}' > log.csv; sed '152s/,.*/,/' log.csv > clean.csv");
    ck_assert_double_gt(distance("clean.yaml", "log.csv", ""), 1);
    ck_assert_double_lt(distance("clean.yaml", "log.csv", _i ? "--set filter.robust=true" : "--gate 0.9999"), 0.001);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_recipe_gives_the_clean_result, 0, COUNT(RECIPES));
    tcase_add_loop_test(tests, a_spike_of_an_absolute_encoder_costs_one_reading, 0, 2);
}
