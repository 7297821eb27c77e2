
// ---- What both versions of FMI share. A value reference is an index into `values`. ----

#ifdef _WIN32
#define FMI_EXPORT __declspec(dllexport)
#else
#define FMI_EXPORT __attribute__((visibility("default")))
#endif
#define FMI_PASTE(a, b) a##b
#define FMI_JOIN(a, b) FMI_PASTE(a, b)

enum {
    FMI_OK = 0,
    FMI_DISCARD = 2,
    FMI_ERROR = 3
};

// With the unit's own bytes after it, this is a saved state.
typedef struct Variables {
    uint64_t token;
    int64_t stepping; // initialisation is over
    double time;
    Value values[VARIABLE_COUNT], before[VARIABLE_COUNT];
} Variables;

typedef struct Instance {
    Variables now;
    bool previewed; // during initialisation: the outputs have been computed from the present inputs
    void (*logger)(void);
    void *environment;
    char name[128];
    Unit unit;
} Instance;

static void log_error(const Instance *instance, const char *message);

static int refuse_call(const Instance *instance, const char *message) {
    if (instance && instance->logger)
        log_error(instance, message);
    return FMI_ERROR;
}

static int instance_reset(Instance *instance) {
    instance->now = (Variables){.token = FIXED_TOKEN};
    memcpy(instance->now.values, STARTS, sizeof STARTS);
    memcpy(instance->now.before, STARTS, sizeof STARTS);
    instance->previewed = false;
    unit_reset(&instance->unit);
    return FMI_OK;
}

static Instance *instance_create(const char *name, const char *token, void (*logger)(void), void *environment) {
    Instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return NULL;
    instance->logger = logger;
    instance->environment = environment;
    snprintf(instance->name, sizeof instance->name, "%s", name ? name : "");
    instance_reset(instance);
    if (token && !strcmp(token, FIXED_TOKEN_TEXT))
        return instance;
    refuse_call(instance, "the model description is not this binary's; export the FMU again");
    free(instance);
    return NULL;
}

static int64_t to_nanoseconds(double seconds) {
    return llround(seconds * 1e9);
}

// The first outputs are those of a step that is then forgotten. Inputs that are not connected yet may make it fail.
static void preview_outputs(Instance *instance) {
    if (instance->now.stepping || instance->previewed)
        return;
    int64_t time = to_nanoseconds(instance->now.time);
    unit_step(&instance->unit, instance->now.values, STARTS, time, time, NULL);
    unit_reset(&instance->unit);
    instance->previewed = true;
}

static int instance_begin_stepping(Instance *instance) {
    preview_outputs(instance);
    instance->now.stepping = true;
    return FMI_OK;
}

static int instance_step(Instance *instance, double time, double step) {
    sheave_error error;
    Variables *now = &instance->now;
    if (!now->stepping || !(fabs(time) + step < 9e9 && step >= 0))
        return refuse_call(instance, "a step needs initialisation to be over, and a time within 9e9 s");
    if (unit_step(&instance->unit, now->values, now->before, to_nanoseconds(time), to_nanoseconds(time + step), &error))
        return refuse_call(instance, error.message);
    memcpy(now->before, now->values, sizeof now->values);
    now->time = time + step;
    return FMI_OK;
}

// TYPES has a letter for each variable, which is a capital if the variable can be set.
static Value *find_variable(Instance *instance, uint32_t reference, char type, bool setting) {
    if (reference >= VARIABLE_COUNT ||
        (TYPES[reference] != type - 'a' + 'A' && (setting || TYPES[reference] != type))) {
        refuse_call(instance, "a value reference is of another type, is out of range, or names an output to be set");
        return NULL;
    }
    if (setting)
        instance->previewed = false;
    else
        preview_outputs(instance);
    return &instance->now.values[reference];
}

#define FMI_GET(member, type)                                                                                          \
    for (size_t i = 0; i < count; i++) {                                                                               \
        const Value *variable = find_variable(instance, references[i], type, false);                                   \
        if (!variable)                                                                                                 \
            return FMI_ERROR;                                                                                          \
        values[i] = variable->member;                                                                                  \
    }                                                                                                                  \
    return FMI_OK

#define FMI_SET(member, type)                                                                                          \
    for (size_t i = 0; i < count; i++) {                                                                               \
        Value *variable = find_variable(instance, references[i], type, true);                                          \
        if (!variable)                                                                                                 \
            return FMI_ERROR;                                                                                          \
        variable->member = values[i];                                                                                  \
    }                                                                                                                  \
    return FMI_OK

static size_t saved_size(const Instance *instance) {
    return sizeof(Variables) + unit_state_size(&instance->unit);
}

static int state_get(Instance *instance, void **state) {
    sheave_error error;
    if (!*state && !(*state = malloc(saved_size(instance))))
        return refuse_call(instance, "out of memory");
    memcpy(*state, &instance->now, sizeof(Variables));
    return unit_save(&instance->unit, (Variables *)*state + 1, &error) ? refuse_call(instance, error.message) : FMI_OK;
}

static int state_set(Instance *instance, const Variables *state) {
    sheave_error error;
    if (!state || state->token != FIXED_TOKEN)
        return refuse_call(instance, "the state is of another FMU; use one that this FMU saved");
    if (unit_restore(&instance->unit, state + 1, &error))
        return refuse_call(instance, error.message);
    instance->now = *state;
    instance->previewed = false;
    return FMI_OK;
}

static int state_free(void **state) {
    if (state) {
        free(*state);
        *state = NULL;
    }
    return FMI_OK;
}

static int state_copy(Instance *instance, void *to, const void *from, size_t size) {
    if (!to || !from || size != saved_size(instance))
        return refuse_call(instance, "the state is missing or of another size; use one that this FMU saved");
    memcpy(to, from, size);
    return FMI_OK;
}

static int state_read(Instance *instance, const void *bytes, size_t size, void **state) {
    void *copy = malloc(saved_size(instance));
    int status = state_copy(instance, copy, bytes, size);
    if (status == FMI_OK)
        *state = copy;
    else
        free(copy);
    return status;
}

// FMI names these alike in both versions, but for their case.
#define FMI_STATE_FUNCTIONS(get, set, release, size, serialize, deserialize)                                           \
    FMI_EXPORT int FMI(get)(Instance * instance, void **state) {                                                       \
        return state_get(instance, state);                                                                             \
    }                                                                                                                  \
    FMI_EXPORT int FMI(set)(Instance * instance, void *state) {                                                        \
        return state_set(instance, state);                                                                             \
    }                                                                                                                  \
    FMI_EXPORT int FMI(release)(Instance * instance, void **state) {                                                   \
        return state_free(state);                                                                                      \
    }                                                                                                                  \
    FMI_EXPORT int FMI(size)(Instance * instance, void *state, size_t *bytes) {                                        \
        *bytes = saved_size(instance);                                                                                 \
        return FMI_OK;                                                                                                 \
    }                                                                                                                  \
    FMI_EXPORT int FMI(serialize)(Instance * instance, void *state, void *bytes, size_t room) {                        \
        return state_copy(instance, bytes, state, room > saved_size(instance) ? saved_size(instance) : room);          \
    }                                                                                                                  \
    FMI_EXPORT int FMI(deserialize)(Instance * instance, const void *bytes, size_t length, void **state) {             \
        return state_read(instance, bytes, length, state);                                                             \
    }

// Stubs, since an importer looks up every function of the standard. They read only their first argument, so they need
// declare no more.
#define FMI_ACCEPTED(name)                                                                                             \
    FMI_EXPORT int FMI(name)(Instance * instance) {                                                                    \
        return FMI_OK;                                                                                                 \
    }
#define FMI_REFUSED(name)                                                                                              \
    FMI_EXPORT int FMI(name)(Instance * instance) {                                                                    \
        return refuse_call(instance, #name " is not among this FMU's capabilities");                                   \
    }
#define FMI_NO_VARIABLES(name)                                                                                         \
    FMI_EXPORT int FMI(name)(Instance * instance, const uint32_t *references, size_t count) {                          \
        return count ? refuse_call(instance, "this FMU has no variables for " #name) : FMI_OK;                         \
    }
