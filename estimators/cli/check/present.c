#include "cli/check/present.h"

#include "cli/command.h"
#include "cli/table.h"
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
                         TextTable *table) {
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
    TextTable table = {.arena = arena};
    table_add(&table, "at the start\tvalue\tsd\tunit\n");
    for (int i = 0, quantity; i < model_coordinates(model); i++)
        if (sheave_model_find(model, SHEAVE_QUANTITIES, sheave_model_name(model, SHEAVE_STATES, i), &quantity, NULL) ==
            SHEAVE_OK)
            add_quantity(arena, model, observer, quantity, &table);
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++)
        if (sheave_model_kind(model, SHEAVE_QUANTITIES, i) == SHEAVE_KIND_TENSION)
            add_quantity(arena, model, observer, i, &table);
    putchar('\n');
    table_print(&table, stdout);
}

void present_mechanism(Arena *arena, const sheave_model *model, sheave_observer *observer, const Structure *structure) {
    show_counts(arena, model, structure);
    if (structure->coordinates > 0)
        show_start(arena, model, observer);
}

// ---- Noise ----

void present_noise(const sheave_model *model, const Fit *tuning) {
    putchar('\n');
    TextTable table = {0};
    table_add(&table, "sensor\tconsistency\twith tuned noise\n");
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++)
        if (tuning->before[i].readings > 0)
            table_add(&table, "%s\t%s\t%s\n", sheave_model_name(model, SHEAVE_SENSORS, i),
                      ratio_text(tuning->before[i].consistency).text, ratio_text(tuning->after[i].consistency).text);
    table_print(&table, stdout);
}
