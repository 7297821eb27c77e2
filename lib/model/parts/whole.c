// The mechanism as a whole: its energy and its centroid.
#include "model/parts/noise.h"

void conclude_whole(Builder *builder) {
    Part *whole = builder->whole;
    builder->model->kinematic = !builder->has_forces;
    add_default_slips(builder);
    offer(whole, "kinetic_energy", "J", builder->kinetic_energy, 0);
    offer(whole, "potential_energy", "J", builder->potential_energy, 0);
    offer(whole, "energy", "J", add(builder->kinetic_energy, builder->potential_energy), 0);
    if (!(nominal_value(builder->mass) > 0))
        return;
    Vector centroid = vector_scale(divide(builder->graph->one, builder->mass), builder->mass_moment);
    offer(whole, "mass", "kg", builder->mass, 0);
    offer_vector(whole, "", "m", centroid, SHEAVE_KIND_POSITION);
    offer_vector(whole, "v", "m/s", vector_rate(centroid), SHEAVE_KIND_VELOCITY);
}
