// Moves a model with no filter around it, and makes its sensors' readings.
#include "core/random.h"
#include "dynamics/start/start.h"
#include "dynamics/stepping/stepping.h"

#include <sheave/simulator.h>

#include <string.h>

// A step longer than this many sub-steps is taken for a mistake.
static const double MOST_SUB_STEPS = 1e9;

typedef struct SimulatedReading {
    bool present, begun;
    int64_t count, total;
    double value, due;
} SimulatedReading;

// All that a failed step must put back, besides the motion's memory.
typedef struct SimulatorState {
    bool started;
    int64_t time;
    Random disturbances, noise; // apart, so that other sensors leave the motion as it was
    InputHistory *histories;
    SimulatedReading *readings;
} SimulatorState;

struct sheave_simulator {
    Arena arena;
    const sheave_model *model;
    const sheave_kernel *kernel;
    Motion *motion;
    Assembler *assembler;
    int sensors;
    double *fed; // [inputs]; NaN for none
    double *draws, *saved_memory;
    SimulatorState now, saved;
};

static void allocate(void *context) {
    sheave_simulator *simulator = context;
    Arena *arena = &simulator->arena;
    const Shape *shape = &simulator->model->shape;
    simulator->motion = motion_create(arena, simulator->model, simulator->kernel);
    simulator->motion->keeps_momentum = true;
    simulator->assembler = assembler_create(arena, simulator->motion);
    simulator->fed = NEW(arena, double, shape->inputs);
    for (int i = 0; i < shape->inputs; i++)
        simulator->fed[i] = NAN;
    simulator->draws = NEW(arena, double, PADDED(shape->stride + shape->states));
    simulator->saved_memory = NEW(arena, double, shape->kept);
    simulator->now.histories = NEW(arena, InputHistory, shape->inputs);
    simulator->saved.histories = NEW(arena, InputHistory, shape->inputs);
    simulator->now.readings = NEW(arena, SimulatedReading, simulator->sensors);
    simulator->saved.readings = NEW(arena, SimulatedReading, simulator->sensors);
}

sheave_status sheave_simulator_create(const sheave_model *model, const sheave_simulator_options *given,
                                      sheave_simulator **simulator, sheave_error *error) {
    if (simulator)
        *simulator = NULL;
    if (!model || !simulator || !model->simulation)
        return fail(error, SHEAVE_BAD_ARGUMENT, "a simulator needs a model; load one with the option 'simulation'");
    sheave_simulator_options options = {0};
    TRY(sized_read(&options, sizeof options, given, error));
    Arena arena = {0};
    sheave_simulator *made = NEW(&arena, sheave_simulator, 1);
    if (!made)
        return out_of_memory(error);
    *made = (sheave_simulator){arena, model, options.kernel, .sensors = model->lists[SHEAVE_SENSORS].count};
    Random seeds = {options.seed};
    made->now.disturbances.state = random_bits(&seeds);
    made->now.noise.state = random_bits(&seeds);
    sheave_status status = arena_guard(&made->arena, allocate, made, error);
    if (status == SHEAVE_OK)
        *simulator = made;
    else
        sheave_simulator_free(made);
    return status;
}

void sheave_simulator_free(sheave_simulator *simulator) {
    if (simulator)
        arena_free(&simulator->arena);
}

static sheave_status check_simulator(const sheave_simulator *simulator, sheave_error *error) {
    if (!simulator)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the simulator is NULL; make one with sheave_simulator_create()");
    return SHEAVE_OK;
}

sheave_status sheave_simulator_feed_input(sheave_simulator *simulator, int input, double value, sheave_error *error) {
    TRY(check_simulator(simulator, error));
    TRY(model_check_index(simulator->model, SHEAVE_INPUTS, input, error));
    if (isinf(value))
        return fail(error, SHEAVE_BAD_INPUT, "the input %s is infinite; give a number, or NaN for none",
                    sheave_model_name(simulator->model, SHEAVE_INPUTS, input));
    if (!isnan(value))
        simulator->fed[input] = value;
    return SHEAVE_OK;
}

// ---- Moving ----

static bool is_scripted(const sheave_simulator *simulator, int input) {
    return simulator->model->inputs[input].scripted && !simulator->now.histories[input].count;
}

// Sets the scripted inputs from the present time and state.
static void run_script(sheave_simulator *simulator, bool only_smooth) {
    const sheave_model *model = simulator->model;
    ptrdiff_t width = PADDED(model->shape.inputs);
    const double *script = simulator->motion->memory + model->script_at;
    motion_run(simulator->motion, TAPE_SCRIPT);
    for (int i = 0; i < model->shape.inputs; i++)
        if (is_scripted(simulator, i) && (!only_smooth || model->inputs[i].smooth))
            motion_set_input(simulator->motion, i, script[i], script[width + i], script[2 * width + i]);
}

// Adds a draw from a transition's columns `first` to `end`.
static void disturb(sheave_simulator *simulator, Transition transition, int first, int end) {
    for (int k = 0; k < transition.stride; k++)
        simulator->draws[k] = k >= first && k < end ? random_normal(&simulator->now.disturbances) : 0;
    for (ptrdiff_t i = 0; i < transition.states; i++)
        motion_state(simulator->motion)[i] +=
            row_dot(transition.matrix + i * transition.stride, simulator->draws, transition.stride);
}

static void add_noise(sheave_simulator *simulator, Transition transition) {
    disturb(simulator, transition, transition.states, transition.states + transition.noises);
}

static sheave_status start(sheave_simulator *simulator, int64_t time, sheave_error *error) {
    const sheave_model *model = simulator->model;
    for (int i = 0; i < model->shape.inputs; i++)
        if (model->inputs[i].required && !model->inputs[i].scripted && !simulator->now.histories[i].count)
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s: the input %s has no value at the start; give it under simulate.inputs, or in a log",
                        model->name, sheave_model_name(model, SHEAVE_INPUTS, i));
    motion_aim(simulator->motion, simulator->now.histories, time, 0);
    motion_hold_inputs(simulator->motion, simulator->now.histories);
    run_script(simulator, false);
    TRY(simulator->now.started ? assemble_next_pose(simulator->assembler, error)
                               : assemble(simulator->assembler, (StartRequest){0}, error));
    if (!model->methods.random_start)
        return SHEAVE_OK;
    Motion *motion = simulator->motion;
    disturb(simulator, motion_transition(motion), 0, model->shape.states);
    return !motion->projects || motion_settle(motion, false, NULL) ? SHEAVE_OK : motion_report(motion, error);
}

// Aiming at each sub-step's own end lets a scripted input follow its Taylor series from there.
static void follow_script(void *simulator) {
    run_script(simulator, true);
}

static bool take_sub_step(sheave_simulator *simulator, Passage *passage) {
    Motion *motion = simulator->motion;
    if (!motion_integrate(motion, passage))
        return false;
    if (passage->linearized && passage->apart) {
        add_noise(simulator, passage->transition);
        motion_clear_transition(motion);
    }
    if (!motion_constrain(motion, passage) || !motion_record_peaks(motion, passage))
        return false;
    if (!passage->linearized)
        return true;
    add_noise(simulator, motion_transition(motion));
    return !motion->projects || motion_settle(motion, false, &passage->uncertainty);
}

static sheave_status move(sheave_simulator *simulator, int64_t time, sheave_error *error) {
    Motion *motion = simulator->motion;
    double duration = seconds_between(simulator->now.time, time);
    if (time < simulator->now.time || duration > MOST_SUB_STEPS * simulator->model->methods.max_step)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the time goes back, or absurdly far ahead; step forwards");
    Passage passage = {simulator->now.histories, time, .linearized = simulator->model->methods.disturbances,
                       .aimed = motion->shape.smooth_inputs ? follow_script : NULL, .context = simulator};
    for (passage_begin(&passage, motion, duration); passage.left > 0;)
        if (!take_sub_step(simulator, &passage))
            return motion_report(motion, error);
    motion_aim(motion, simulator->now.histories, time, 0);
    return SHEAVE_OK;
}

// ---- Readings ----

static int64_t as_logged(const Sensor *sensor, int64_t count) {
    if (!sensor->modulus)
        return count;
    count = (count % sensor->modulus + sensor->modulus) % sensor->modulus;
    return sensor->is_signed && count >= sensor->modulus - sensor->modulus / 2 ? count - sensor->modulus : count;
}

static bool take_reading(sheave_simulator *simulator, int index) {
    const Sensor *sensor = &simulator->model->sensors[index];
    const Motion *motion = simulator->motion;
    SimulatedReading *reading = &simulator->now.readings[index];
    double slack = 1e-6 * sensor->interval;
    reading->present = !reading->begun || motion->time >= reading->due - slack;
    if (!reading->present)
        return true;
    bool on_time = reading->begun && motion->time < reading->due + sensor->interval - slack;
    reading->due = (on_time ? reading->due : motion->time) + sensor->interval;
    reading->begun = true;
    double value = motion->memory[simulator->model->readings.rows[index].value_at];
    reading->value =
        wrapped(value + motion->memory[sensor->sd_at] * random_normal(&simulator->now.noise), sensor->period);
    if (sensor->step == 0)
        return isfinite(reading->value);
    double steps = floor(reading->value / sensor->step + 0.5 - sensor->bias);
    if (!(fabs(steps) < 0x1p61))
        return false;
    reading->value = steps * sensor->step;
    reading->count = as_logged(sensor, (int64_t)steps - (sensor->increments ? reading->total : 0));
    reading->total = (int64_t)steps;
    return true;
}

static sheave_status refuse_undefined(const sheave_simulator *simulator, sheave_list list, int index,
                                      sheave_error *error) {
    return motion_report_undefined(simulator->motion, sheave_model_name(simulator->model, list, index), error);
}

static sheave_status take_step(sheave_simulator *simulator, int64_t time, sheave_error *error) {
    const sheave_model *model = simulator->model;
    Motion *motion = simulator->motion;
    for (int i = 0; i < model->shape.inputs; i++)
        if (!isnan(simulator->fed[i]))
            history_add(&simulator->now.histories[i], time, simulator->fed[i]);
    TRY(simulator->now.started && !model->methods.still ? move(simulator, time, error) : start(simulator, time, error));
    motion_hold_inputs(motion, simulator->now.histories);
    run_script(simulator, false);
    for (int i = 0; i < model->shape.inputs; i++)
        if (!isfinite(motion->memory[model->shape.input_at + i]))
            return refuse_undefined(simulator, SHEAVE_INPUTS, i, error);
    if (!motion_probe(motion, &model->readings, model->readings.needs_solution, false))
        return motion_report(motion, error);
    for (int i = 0; i < simulator->sensors; i++)
        if (!take_reading(simulator, i))
            return refuse_undefined(simulator, SHEAVE_SENSORS, i, error);
    simulator->now.started = true;
    simulator->now.time = time;
    return SHEAVE_OK;
}

static void copy_progress(const sheave_simulator *simulator, SimulatorState *to, const SimulatorState *from) {
    memcpy(to->histories, from->histories, sizeof(InputHistory) * (size_t)simulator->model->shape.inputs);
    memcpy(to->readings, from->readings, sizeof(SimulatedReading) * (size_t)simulator->sensors);
    *to = (SimulatorState){from->started, from->time, from->disturbances, from->noise, to->histories, to->readings};
}

sheave_status sheave_simulator_step(sheave_simulator *simulator, int64_t time, sheave_error *error) {
    TRY(check_simulator(simulator, error));
    size_t kept = sizeof(double) * (size_t)simulator->model->shape.kept;
    memcpy(simulator->saved_memory, simulator->motion->memory, kept);
    copy_progress(simulator, &simulator->saved, &simulator->now);
    sheave_status status = take_step(simulator, time, error);
    if (status != SHEAVE_OK) {
        memcpy(simulator->motion->memory, simulator->saved_memory, kept);
        copy_progress(simulator, &simulator->now, &simulator->saved);
    }
    for (int i = 0; status == SHEAVE_OK && i < simulator->model->shape.inputs; i++)
        simulator->fed[i] = NAN;
    return status;
}

static sheave_status read_rows(sheave_simulator *simulator, sheave_list list, int first, int count, double *values,
                               sheave_error *error) {
    const Probe *probe = list == SHEAVE_COLUMNS ? &simulator->model->columns : &simulator->model->quantities;
    if (!simulator->now.started)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the simulator has not started; step it first");
    if (!motion_probe(simulator->motion, probe, probe->needs_solution, false))
        return motion_report(simulator->motion, error);
    for (int i = 0; values && i < count; i++) {
        values[i] = simulator->motion->memory[probe->rows[first + i].value_at];
        if (!isfinite(values[i]))
            return refuse_undefined(simulator, list, first + i, error);
    }
    return SHEAVE_OK;
}

sheave_status sheave_simulator_read(sheave_simulator *simulator, double *values, sheave_error *error) {
    TRY(check_simulator(simulator, error));
    return read_rows(simulator, SHEAVE_COLUMNS, 0, simulator->model->columns.count, values, error);
}

sheave_status sheave_simulator_quantity(sheave_simulator *simulator, int quantity, double *value, sheave_error *error) {
    TRY(check_simulator(simulator, error));
    TRY(model_check_index(simulator->model, SHEAVE_QUANTITIES, quantity, error));
    return read_rows(simulator, SHEAVE_QUANTITIES, quantity, 1, value, error);
}

double sheave_simulator_input(const sheave_simulator *simulator, int input) {
    if (!simulator || input < 0 || input >= simulator->model->shape.inputs || !simulator->now.started)
        return NAN;
    const sheave_model *model = simulator->model;
    if (is_scripted(simulator, input))
        return simulator->motion->memory[model->shape.input_at + input];
    const InputHistory *history = &simulator->now.histories[input];
    bool stale = model->inputs[input].smooth && history->times[0] != simulator->now.time;
    return history->count && !stale ? history->values[0] : NAN;
}

bool sheave_simulator_reading(const sheave_simulator *simulator, int sensor, int64_t *count, double *value) {
    if (!simulator || sensor < 0 || sensor >= simulator->sensors || !simulator->now.readings[sensor].present)
        return false;
    if (count)
        *count = simulator->now.readings[sensor].count;
    if (value)
        *value = simulator->now.readings[sensor].value;
    return true;
}
