// What the runtime gets when it serves one model, whose tapes are compiled. Each definition here replaces the library's
// own of that name.

#define FIXED_SHAPE
#define fixed_shape fixed_model.shape

#define mechanism_hash(model) FIXED_MECHANISM
#define kernel_fingerprint(model) 0
#define columns_fingerprint(model) 0
#define places_in_use(arena, model) fixed_places_in_use

static void run_fixed_tape(int tape, double *memory);
#define motion_run(motion, tape) run_fixed_tape(tape, (motion)->memory)
#define tape_runner() NULL

#define propagate_large(covariance, transition, scratch) covariance_propagate(covariance, *(transition), scratch)
