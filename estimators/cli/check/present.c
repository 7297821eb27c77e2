#include "cli/check/present.h"
#include "workbench/advice.h"

#include "cli/command.h"
#include "cli/table.h"
#include "core/names.h"
#include "model/mechanism.h"
#include "workbench/workbench.h"

#include <math.h>

// Prints a sentence about the names, if there are any. `of_one` or `of_many` follows them.
static void say(Arena *arena, const char *opening, const Texts *names, const char *of_one, const char *of_many) {
    if (names->count > 0)
        print_paragraph(arena_print(arena, "%s%s%s", opening, texts_in_words(arena, names),
                                    names->count == 1 || !of_many ? of_one : of_many));
}

// ---- The mechanism ----

static void show_counts(Arena *arena, const sheave_model *model, const Structure *structure) {
    int states = sheave_model_count(model, SHEAVE_STATES), sensors = sheave_model_count(model, SHEAVE_SENSORS);
    printf("%d coordinate%s and %d constraint%s leave %d degree%s of freedom.\n", structure->coordinates,
           plural(structure->coordinates), structure->constraints, plural(structure->constraints), structure->freedom,
           plural(structure->freedom));
    if (structure->quaternions > 0)
        puts("Each free body counts 7 coordinates, and 1 constraint for its quaternion.");
    Texts signals = {0};
    for (int i = 0; i < states; i++)
        if (model->states[i].is_signal)
            texts_add(arena, &signals, sheave_model_name(model, SHEAVE_STATES, i));
    say(arena, "Besides these, something outside the model moves ", &signals, ".", NULL);
    say(arena,
        arena_print(arena, "%d constraint%s redundant, in ", structure->redundant,
                    structure->redundant == 1 ? " is" : "s are"),
        &structure->redundant_parts, ". The motion is not affected; forces are shared so that they are least.", NULL);
    say(arena, "", &structure->slack_parts, " starts slack, and is not counted.", " start slack, and are not counted.");
    printf("The filter has %d state%s and %d sensor%s.\n", states, plural(states), sensors, plural(sensors));
    if (model_is_kinematic(model))
        puts("The model has no masses, so the motion follows the sensors alone.");
}

static void add_quantity(Arena *arena, const sheave_model *model, sheave_observer *observer, int quantity,
                         Table *table) {
    const char *unit = sheave_model_unit(model, SHEAVE_QUANTITIES, quantity);
    double value, sd;
    if (sheave_observer_quantity(observer, quantity, &value, &sd, NULL) != SHEAVE_OK)
        value = sd = NAN;
    // Rounding leaves traces such as 1e-17 where a value is 0.
    table_add(table, "%s\t%s\t%s\t%s\n", sheave_model_name(model, SHEAVE_QUANTITIES, quantity),
              arena_print(arena, "%.5g", fabs(value) < 1e-12 ? 0 : value),
              arena_print(arena, "%.2g", sd < 1e-12 ? 0 : sd), unit);
}

static void show_start(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    Table table = {0};
    table_add(&table, "at the start\tvalue\tsd\tunit\n");
    for (int i = 0, quantity; i < model_coordinates(model); i++)
        if (sheave_model_find(model, SHEAVE_QUANTITIES, sheave_model_name(model, SHEAVE_STATES, i), &quantity, NULL) ==
            SHEAVE_OK)
            add_quantity(arena, model, observer, quantity, &table);
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++)
        if (name_matches("*.tension", sheave_model_name(model, SHEAVE_QUANTITIES, i)))
            add_quantity(arena, model, observer, i, &table);
    putchar('\n');
    table_print(&table, stdout);
}

void present_mechanism(Arena *arena, const sheave_model *model, sheave_observer *observer, const Structure *structure) {
    show_counts(arena, model, structure);
    if (structure->coordinates > 0)
        show_start(arena, model, observer);
}

// ---- What the sensors see ----

static void show_parameters(Arena *arena, const Sight *sight, const Fit *forecast) {
    Texts by_verdict[FIT_UNDETERMINED + 1] = {{0}};
    FOR_EACH (parameter, forecast->values) {
        bool found = parameter->verdict == FIT_DETERMINED || parameter->verdict == FIT_AT_BOUND;
        texts_add(arena, &by_verdict[found ? FIT_DETERMINED : parameter->verdict],
                  found ? arena_print(arena, "%s (to an sd of %s)", parameter->name,
                                      amount_text(parameter->sd, parameter->unit).text)
                        : parameter->name);
    }
    const char *sensors = sight->reading.count > 4 ? "these sensors" : texts_in_words(arena, &sight->reading);
    say(arena, "", &by_verdict[FIT_UNDETERMINED], arena_print(arena, " cannot be found from %s alone.", sensors), NULL);
    say(arena, "", &by_verdict[FIT_CONFOUNDED], " cannot be told apart: only a combination shows.", NULL);
    say(arena, "", &by_verdict[FIT_WEAK], " shows too faintly to improve much on the stated sd.",
        " show too faintly to improve much on the stated sds.");
    say(arena, "", &by_verdict[FIT_DETERMINED], " can be found.", NULL);
}

void present_sight(Arena *arena, const Sight *sight, const Fit *forecast) {
    say(arena, "", &sight->silent, " has no readings.", " have no readings.");
    if (!sight->moved)
        print_paragraph("The mechanism hardly moves, and more may show when it does.");
    say(arena, "", &sight->drifting, " drifts without bound: no sensor sees it.",
        " drift without bound: no sensor sees them.");
    say(arena, "", &sight->unseen, " cannot be seen: it is only as right as the model and its start.",
        " cannot be seen: they are only as right as the model and its start.");
    if (sight->drifting.count + sight->unseen.count == 0)
        puts("The sensors see every motion.");
    say(arena, "Slack in ", &sight->hidden_slack, " would not show: no sensor sees the gap or the tension.", NULL);
    show_parameters(arena, sight, forecast);
}

// ---- Noise ----

static void show_consistency(const sheave_model *model, const Fit *tuning) {
    Table table = {0};
    table_add(&table, "sensor\tconsistency\twith tuned noise\n");
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++)
        if (tuning->before[i].readings > 0)
            table_add(&table, "%s\t%s\t%s\n", sheave_model_name(model, SHEAVE_SENSORS, i),
                      ratio_text(tuning->before[i].consistency).text, ratio_text(tuning->after[i].consistency).text);
    table_print(&table, stdout);
}

void present_noise(Arena *arena, const sheave_model *model, const Fit *tuning) {
    putchar('\n');
    show_consistency(model, tuning);
    putchar('\n');
    int contradicted = 0;
    FOR_EACH (level, tuning->values) {
        if (!fit_contradicts(level))
            continue;
        contradicted++;
        printf("%s is too %s: the model has %s, and the log says %s%s.\n", level->name,
               level->value > level->stated ? "low" : "high", to_digits(arena, level->stated, 3),
               level->verdict == FIT_NEGLIGIBLE ? "no more than " : "", to_digits(arena, level->value, 2));
    }
    puts(contradicted           ? "sheave fit --noise writes such levels into the model."
         : tuning->values.count ? "The innovations contradict no noise level."
                                : "The model states no noise level.");
    Texts noisy = noisy_sensors(arena, model, tuning);
    say(arena, "No noise level explains ", &noisy, arena_print(arena, ". %s", disagreement_advice(model).text), NULL);
    if (contradicted && moved_slowly(model, tuning))
        print_paragraph(SLOW_MOTION_ADVICE);
}
