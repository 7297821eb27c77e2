
// ---- FMI 2.0 for co-simulation. Its statuses, enumerations and booleans are all int. ----

#ifdef FMI2_FUNCTION_PREFIX
#define FMI(name) FMI_JOIN(FMI2_FUNCTION_PREFIX, fmi2##name)
#else
#define FMI(name) fmi2##name
#endif

typedef void Logger(void *environment, const char *name, int status, const char *category, const char *format, ...);

typedef struct Callbacks {
    Logger *logger;
    void *(*allocate)(size_t count, size_t size);
    void (*release)(void *block);
    void (*step_finished)(void *environment, int status);
    void *environment;
} Callbacks;

static void log_error(const Instance *instance, const char *message) {
    ((Logger *)instance->logger)(instance->environment, instance->name, FMI_ERROR, "logStatusError", "%s", message);
}

FMI_EXPORT const char *FMI(GetTypesPlatform)(void) {
    return "default";
}

FMI_EXPORT const char *FMI(GetVersion)(void) {
    return "2.0";
}

FMI_EXPORT void *FMI(Instantiate)(const char *name, int type, const char *guid, const char *resources,
                                  const Callbacks *callbacks, int visible, int logging) {
    enum {
        CO_SIMULATION = 1
    };
    if (type != CO_SIMULATION || !callbacks)
        return NULL;
    return instance_create(name, guid, (void (*)(void))callbacks->logger, callbacks->environment);
}

FMI_EXPORT void FMI(FreeInstance)(Instance *instance) {
    free(instance);
}

FMI_EXPORT int FMI(SetupExperiment)(Instance *instance, int has_tolerance, double tolerance, double start, int has_stop,
                                    double stop) {
    instance->now.time = start;
    instance->previewed = false;
    return FMI_OK;
}

FMI_EXPORT int FMI(ExitInitializationMode)(Instance *instance) {
    return instance_begin_stepping(instance);
}

FMI_EXPORT int FMI(Reset)(Instance *instance) {
    return instance_reset(instance);
}

FMI_EXPORT int FMI(DoStep)(Instance *instance, double time, double step, int no_earlier_state) {
    return instance_step(instance, time, step);
}

#define FMI_ACCESS(Name, Type, member, type)                                                                           \
    FMI_EXPORT int FMI(Get##Name)(Instance * instance, const uint32_t *references, size_t count, Type *values) {       \
        FMI_GET(member, type);                                                                                         \
    }                                                                                                                  \
    FMI_EXPORT int FMI(Set##Name)(Instance * instance, const uint32_t *references, size_t count, const Type *values) { \
        FMI_SET(member, type);                                                                                         \
    }

#define FMI_NO_STATUS(name)                                                                                            \
    FMI_EXPORT int FMI(name)(Instance * instance) {                                                                    \
        return FMI_DISCARD;                                                                                            \
    }

// clang-format off
FMI_ACCESS(Real, double, real, 'r') FMI_ACCESS(Integer, int, integer, 'i') FMI_ACCESS(Boolean, int, integer, 'b')
FMI_NO_VARIABLES(GetString) FMI_NO_VARIABLES(SetString)
FMI_STATE_FUNCTIONS(GetFMUstate, SetFMUstate, FreeFMUstate, SerializedFMUstateSize, SerializeFMUstate,
                    DeSerializeFMUstate)
FMI_ACCEPTED(SetDebugLogging) FMI_ACCEPTED(EnterInitializationMode) FMI_ACCEPTED(Terminate)
FMI_REFUSED(GetDirectionalDerivative) FMI_REFUSED(SetRealInputDerivatives) FMI_REFUSED(GetRealOutputDerivatives)
FMI_REFUSED(CancelStep)
FMI_NO_STATUS(GetStatus) FMI_NO_STATUS(GetRealStatus) FMI_NO_STATUS(GetIntegerStatus) FMI_NO_STATUS(GetBooleanStatus)
FMI_NO_STATUS(GetStringStatus)
