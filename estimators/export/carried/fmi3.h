
// ---- FMI 3.0 for co-simulation. Its statuses are int. ----

#ifdef FMI3_FUNCTION_PREFIX
#define FMI(name) FMI_JOIN(FMI3_FUNCTION_PREFIX, fmi3##name)
#else
#define FMI(name) fmi3##name
#endif

typedef void Logger(void *environment, int status, const char *category, const char *message);

static void log_error(const Instance *instance, const char *message) {
    ((Logger *)instance->logger)(instance->environment, FMI_ERROR, "logStatusError", message);
}

FMI_EXPORT const char *FMI(GetVersion)(void) {
    return "3.0";
}

FMI_EXPORT void *FMI(InstantiateCoSimulation)(const char *name, const char *token, const char *resources, bool visible,
                                              bool logging, bool event_mode, bool early_return,
                                              const uint32_t *intermediates, size_t intermediate_count,
                                              void *environment, Logger *logger, void (*update)(void)) {
    return instance_create(name, token, (void (*)(void))logger, environment);
}

FMI_EXPORT void *FMI(InstantiateModelExchange)(void) {
    return NULL;
}

FMI_EXPORT void *FMI(InstantiateScheduledExecution)(void) {
    return NULL;
}

FMI_EXPORT void FMI(FreeInstance)(Instance *instance) {
    free(instance);
}

FMI_EXPORT int FMI(EnterInitializationMode)(Instance *instance, bool has_tolerance, double tolerance, double start,
                                            bool has_stop, double stop) {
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

FMI_EXPORT int FMI(DoStep)(Instance *instance, double time, double step, bool no_earlier_state, bool *needs_event,
                           bool *terminates, bool *returns_early, double *reached) {
    int status = instance_step(instance, time, step);
    *needs_event = *terminates = *returns_early = false;
    *reached = instance->now.time;
    return status;
}

// The value reference after the last variable's is the time.
static int get_real(Instance *instance, const uint32_t *references, size_t count, double *values) {
    FMI_GET(real, 'r');
}

FMI_EXPORT int FMI(GetFloat64)(Instance *instance, const uint32_t *references, size_t count, double *values,
                               size_t length) {
    for (size_t i = 0; i < count; i++) {
        if (references[i] == VARIABLE_COUNT)
            values[i] = instance->now.time;
        else if (get_real(instance, references + i, 1, values + i) != FMI_OK)
            return FMI_ERROR;
    }
    return FMI_OK;
}

#define FMI_GETTER(Name, Type, member, type)                                                                           \
    FMI_EXPORT int FMI(Get##Name)(Instance * instance, const uint32_t *references, size_t count, Type *values,         \
                                  size_t length) {                                                                     \
        FMI_GET(member, type);                                                                                         \
    }
#define FMI_SETTER(Name, Type, member, type)                                                                           \
    FMI_EXPORT int FMI(Set##Name)(Instance * instance, const uint32_t *references, size_t count, const Type *values,   \
                                  size_t length) {                                                                     \
        FMI_SET(member, type);                                                                                         \
    }
#define FMI_NO_TYPE(Name) FMI_NO_VARIABLES(Get##Name) FMI_NO_VARIABLES(Set##Name)

// clang-format off
FMI_SETTER(Float64, double, real, 'r')
FMI_GETTER(Int64, int64_t, integer, 'i') FMI_SETTER(Int64, int64_t, integer, 'i')
FMI_GETTER(Boolean, bool, integer, 'b') FMI_SETTER(Boolean, bool, integer, 'b')
FMI_NO_TYPE(Float32) FMI_NO_TYPE(Int8) FMI_NO_TYPE(UInt8) FMI_NO_TYPE(Int16) FMI_NO_TYPE(UInt16) FMI_NO_TYPE(Int32)
FMI_NO_TYPE(UInt32) FMI_NO_TYPE(UInt64) FMI_NO_TYPE(String) FMI_NO_TYPE(Binary) FMI_NO_TYPE(Clock)
FMI_STATE_FUNCTIONS(GetFMUState, SetFMUState, FreeFMUState, SerializedFMUStateSize, SerializeFMUState,
                    DeserializeFMUState)
FMI_ACCEPTED(SetDebugLogging) FMI_ACCEPTED(Terminate)
FMI_REFUSED(EnterEventMode) FMI_REFUSED(EnterStepMode) FMI_REFUSED(EnterContinuousTimeMode)
FMI_REFUSED(EnterConfigurationMode) FMI_REFUSED(ExitConfigurationMode) FMI_REFUSED(GetNumberOfVariableDependencies)
FMI_REFUSED(GetVariableDependencies) FMI_REFUSED(GetDirectionalDerivative) FMI_REFUSED(GetAdjointDerivative)
FMI_REFUSED(GetIntervalDecimal) FMI_REFUSED(GetIntervalFraction) FMI_REFUSED(GetShiftDecimal)
FMI_REFUSED(GetShiftFraction) FMI_REFUSED(SetIntervalDecimal) FMI_REFUSED(SetIntervalFraction)
FMI_REFUSED(SetShiftDecimal) FMI_REFUSED(SetShiftFraction) FMI_REFUSED(EvaluateDiscreteStates)
FMI_REFUSED(UpdateDiscreteStates) FMI_REFUSED(CompletedIntegratorStep) FMI_REFUSED(SetTime)
FMI_REFUSED(SetContinuousStates) FMI_REFUSED(GetContinuousStateDerivatives) FMI_REFUSED(GetEventIndicators)
FMI_REFUSED(GetContinuousStates) FMI_REFUSED(GetNominalsOfContinuousStates) FMI_REFUSED(GetNumberOfEventIndicators)
FMI_REFUSED(GetNumberOfContinuousStates) FMI_REFUSED(GetOutputDerivatives) FMI_REFUSED(ActivateModelPartition)
