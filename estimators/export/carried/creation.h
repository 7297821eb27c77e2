
PREFIX_observer *PREFIX_create(void *memory, size_t size, bool restart_on_failure) {
    if (!memory || size < FIXED_MEMORY_SIZE)
        return NULL;
    Arena arena = {(char *)memory + (0 - (uintptr_t)memory) % 8};
    sheave_observer_options options = {.size = sizeof options, .restart_on_failure = restart_on_failure};
    sheave_observer *observer = NULL;
    observer_create_in(arena, &fixed_model, options, &observer, NULL);
    return (PREFIX_observer *)observer;
}

const char *PREFIX_name(sheave_list list, int index) {
    return sheave_model_name(&fixed_model, list, index);
}

const char *PREFIX_unit(sheave_list list, int index) {
    return sheave_model_unit(&fixed_model, list, index);
}
