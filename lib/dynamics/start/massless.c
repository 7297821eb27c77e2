// A junction with no mass has no acceleration to creep along once a line lets go of it, as lines do on the way to an
// equilibrium. Where the mechanism rests does not depend on inertia, so for the search it is lent some, without weight.
#include "dynamics/start/assembler.h"

static double *own_mass(const Motion *motion, ptrdiff_t coordinate) {
    const Shape *shape = &motion->shape;
    return motion->memory + shape->mass_at + coordinate * (shape->diagonal_mass ? 1 : PADDED(shape->coordinates) + 1);
}

// No tape writes an entry of the mass matrix that is always zero, so what is put there stays.
sheave_status find_equilibrium_with_lent_mass(Assembler *assembler, sheave_error *error) {
    Motion *motion = assembler->motion;
    double *lent = assembler->sources, least = INFINITY;
    motion_run(motion, TAPE_MOTION);
    for (int i = 0; i < motion->shape.coordinates; i++)
        least = *own_mass(motion, i) > 0 ? fmin(least, *own_mass(motion, i)) : least;
    for (int i = 0; i < motion->shape.coordinates; i++) {
        lent[i] = *own_mass(motion, i) == 0;
        if (lent[i] != 0)
            *own_mass(motion, i) = least < INFINITY ? least : 1;
    }
    motion->mass_factored = false;
    sheave_status status = find_equilibrium(assembler, error);
    for (int i = 0; i < motion->shape.coordinates; i++)
        if (lent[i] != 0)
            *own_mass(motion, i) = 0;
    motion_refresh(motion);
    return status;
}
