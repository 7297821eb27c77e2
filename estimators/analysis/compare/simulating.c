// Makes a log and its truth from a scene and a seed, and from nothing else.
#include "analysis/compare/comparison.h"
#include "core/numbers.h"
#include "core/random.h"
#include "model/model.h"

#include <inttypes.h>
#include <math.h>

typedef struct SceneSimulation {
    const Comparison *comparison;
    const Scene *scene;
    uint64_t seed;
    Arena arena;
    Texts settings;
    const sheave_model *model;
    sheave_model *drawn; // the model, if it is this seed's own
    sheave_simulator *simulator;
    double *values; // [targets]
    Cell *cells;    // [targets]
} SceneSimulation;

// The true parameters are left no sd, or a random start would draw them a second time.
static void draw_parameters(void *context) {
    SceneSimulation *simulation = context;
    Arena *arena = &simulation->arena;
    Random random = {~simulation->seed}; // not the stream that the simulator's noise comes from
    FOR_EACH (setting, simulation->scene->settings)
        texts_add(arena, &simulation->settings, *setting);
    for (int i = 0; i < sheave_model_count(simulation->model, SHEAVE_PARAMETERS); i++) {
        sheave_parameter_info info = {.size = sizeof info};
        if (sheave_model_parameter(simulation->model, i, &info, NULL) != SHEAVE_OK || info.sd == 0)
            continue;
        double value = info.value + simulation->comparison->simulating->mismatch * info.sd * random_normal(&random);
        value = fmin(fmax(value, model_parameter_least(simulation->model, i)), info.max);
        const char *path = arena_print(arena, "simulate.set.parameters.%s",
                                       sheave_model_name(simulation->model, SHEAVE_PARAMETERS, i));
        texts_add(arena, &simulation->settings, arena_print(arena, "%s.value=%s", path, number_text(value).text));
        texts_add(arena, &simulation->settings, arena_print(arena, "%s.sd=0", path));
    }
}

static sheave_status load_truth(SceneSimulation *simulation, sheave_error *error) {
    const Comparison *comparison = simulation->comparison;
    simulation->model = simulation->scene->truth;
    if (isnan(comparison->simulating->mismatch))
        return SHEAVE_OK;
    TRY(arena_guard(&simulation->arena, draw_parameters, simulation, error));
    TRY(comparison_load(comparison, &simulation->settings, true, &simulation->drawn, error));
    simulation->model = simulation->drawn;
    return SHEAVE_OK;
}

static void allocate(void *context) {
    SceneSimulation *simulation = context;
    int targets = simulation->comparison->scoring.targets.count;
    simulation->values = NEW(&simulation->arena, double, targets);
    simulation->cells = NEW(&simulation->arena, Cell, targets);
}

static sheave_status record_truth(SceneSimulation *simulation, int64_t time, Recording *truth, sheave_error *error) {
    TRY(sheave_simulator_read(simulation->simulator, simulation->values, error));
    for (int i = 0; i < truth->width; i++)
        simulation->cells[i] = (Cell){.present = true, .value = simulation->values[i]};
    return recording_add(truth, &(Row){.time = time, .cells = simulation->cells}, error);
}

// A row's cells go by position, so a truth with other inputs or sensors would be misread.
static sheave_status check_same_columns(const SceneSimulation *simulation, sheave_error *error) {
    if (model_same_list(simulation->scene->model, simulation->model, SHEAVE_INPUTS) &&
        model_same_list(simulation->scene->model, simulation->model, SHEAVE_SENSORS))
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_INPUT,
                "simulate.set changes which columns the log has; write one with sheave simulate, and compare on that");
}

static sheave_status simulate(SceneSimulation *simulation, const Pulse *pulse, Recording *log, Recording *truth,
                              sheave_error *error) {
    const Simulating *request = simulation->comparison->simulating;
    sheave_simulator_options options = {.size = sizeof options, .seed = simulation->seed};
    TRY(arena_guard(&simulation->arena, allocate, simulation, error));
    TRY(load_truth(simulation, error));
    TRY(check_same_columns(simulation, error));
    TRY(sheave_simulator_create(simulation->model, &options, &simulation->simulator, error));
    log->width =
        sheave_model_count(simulation->model, SHEAVE_INPUTS) + sheave_model_count(simulation->model, SHEAVE_SENSORS);
    truth->width = simulation->comparison->scoring.targets.count;
    for (int64_t time = 0;;
         time = request->step < request->duration - time ? time + request->step : request->duration) {
        TRY(pulse_at(pulse, log->count, error));
        TRY(recording_simulate(log, simulation->model, simulation->simulator, time, error));
        TRY(record_truth(simulation, time, truth, error));
        if (time == request->duration)
            return SHEAVE_OK;
    }
}

sheave_status comparison_simulate(const Comparison *comparison, const Scene *scene, int seed, const Pulse *pulse,
                                  Recording *log, Recording *truth, sheave_error *error) {
    SceneSimulation simulation = {comparison, scene, .seed = (uint64_t)(comparison->simulating->first_seed + seed)};
    sheave_status status = simulate(&simulation, pulse, log, truth, error);
    if (status == SHEAVE_ESTIMATE_FAILED)
        error_prefix(error, "simulating the truth of seed %" PRIu64 ": ", simulation.seed);
    sheave_simulator_free(simulation.simulator);
    sheave_model_free(simulation.drawn);
    arena_free(&simulation.arena);
    return status;
}
