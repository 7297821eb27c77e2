// It takes every short cut that this rig allows. The cables are always taut, so the winches' angles follow from the
// payload's position and are no states, and nothing needs projecting. At 1 kHz one evaluation of the dynamics a step is
// enough. F is applied by its blocks, and the four cables share each vector. Counts are read by Sheave's own rule,
// which skips most of them. There are no checks, no likelihood and no gate.
//
// With u a cable's direction from its anchor, l its length and r the drum's radius, its tension is
//
//     T = torque / r + (friction l' + inertia l'') / r^2,      l' = u.v,   l'' = u.a + l |u'|^2
//
// and m a = m g + f - sum T u. So M = m I + (inertia / r^2) sum u u' multiplies a.
#include "lean_ekf.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <new>

namespace {

using Cables = Eigen::Array4d;
using Vectors = Eigen::Array<double, LEAN_WINCHES, 3>; // a vector for each cable
using Eigen::Matrix3d;
using Eigen::Vector3d;

// Columns are padded to whole vectors.
constexpr int PADDED_STATES = 12, POSITION = 0, VELOCITY = 3, FORCE = 6;
using Column = Eigen::Matrix<double, PADDED_STATES, 1>;

constexpr double MASS = 3.24, GRAVITY = 9.81, DRUM = 0.036;
constexpr double INERTIA = 9.0e-5 / (DRUM * DRUM), FRICTION = 5.5e-3 / (DRUM * DRUM); // as the cable feels them
constexpr double WHITE = 0.01, WALK = 0.5, FORCE_SD = 3, START_SD = 0.01;
constexpr double STEP = DRUM * 2 * M_PI / 150; // of an encoder, as a length of cable
constexpr double EDGE_VARIANCE = 0.01 * STEP * STEP;

struct Geometry {
    Vectors directions;
    Cables lengths, inverse_lengths;
};

inline Geometry geometry_at(const Vector3d &position) {
    Vectors arms;
    arms.col(0) = position.x() - Cables(0.9, -0.9, -0.9, 0.9);
    arms.col(1) = position.y() - Cables(0.85, 0.85, -0.85, -0.85);
    arms.col(2) = position.z() - 1.9;
    const Cables lengths = (arms.col(0).square() + arms.col(1).square() + arms.col(2).square()).sqrt();
    const Cables inverse = lengths.inverse();
    return {arms.colwise() * inverse, lengths, inverse};
}

inline Cables dots(const Vectors &vectors, const Vector3d &other) {
    return vectors.col(0) * other.x() + vectors.col(1) * other.y() + vectors.col(2) * other.z();
}

// The sum over the cables of a b'.
inline Matrix3d outer_sum(const Vectors &a, const Vectors &b) {
    return a.matrix().transpose().lazyProduct(b.matrix());
}

// The acceleration, and its Jacobian by the position, the velocity and the force.
struct Dynamics {
    Vector3d acceleration;
    Eigen::Matrix<double, 3, LEAN_STATES> jacobian;
};

inline Dynamics dynamics_at(const Vector3d &position, const Vector3d &velocity, const Vector3d &force,
                            const Cables &torques) {
    const auto [u, lengths, inverse] = geometry_at(position);
    const Cables rates = dots(u, velocity);
    Vectors turning; // u'
    for (int i = 0; i < 3; i++)
        turning.col(i) = (velocity[i] - rates * u.col(i)) * inverse;
    const Cables swing = (velocity.squaredNorm() - rates.square()) * inverse; // l |u'|^2
    const Cables pulls = torques * (1 / DRUM) + FRICTION * rates + INERTIA * swing;
    const Matrix3d mobility = (MASS * Matrix3d::Identity() + INERTIA * outer_sum(u, u)).inverse();
    const Vector3d acceleration =
        mobility * (force - Vector3d(0, 0, MASS * GRAVITY) - u.matrix().transpose().lazyProduct(pulls.matrix()));

    const Cables along = dots(u, acceleration), stiffness = (pulls + INERTIA * along) * inverse;
    Vectors by_position;
    for (int i = 0; i < 3; i++)
        by_position.col(i) = (FRICTION - 2 * INERTIA * rates * inverse) * turning.col(i) - stiffness * u.col(i) +
                             INERTIA * inverse * (acceleration[i] - (along + swing) * u.col(i));
    Dynamics found;
    found.acceleration = acceleration;
    found.jacobian.middleCols<3>(POSITION) =
        -mobility * (outer_sum(u, by_position) + stiffness.sum() * Matrix3d::Identity());
    found.jacobian.middleCols<3>(VELOCITY) = -mobility * outer_sum(u, FRICTION * u + 2 * INERTIA * turning);
    found.jacobian.middleCols<3>(FORCE) = mobility;
    return found;
}

} // namespace

struct LeanEkf {
    const LeanRow *rows;
    int count, row;
    double h;
    Column x;
    Eigen::Matrix<double, PADDED_STATES, LEAN_STATES> p;
    Vector3d acceleration; // of the last step

    void start() {
        x.setZero();
        x.segment<3>(POSITION) << 0.005, -0.005, 0.805;
        p.setZero();
        p.diagonal().head<6>().setConstant(START_SD * START_SD);
        p.diagonal().tail<3>().setConstant(FORCE_SD * FORCE_SD);
        acceleration.setZero();
    }

    // Multiplies rows of P by F' from the right.
    template <int ROWS> void carry(Eigen::Matrix<double, ROWS, LEAN_STATES> &part, const Dynamics &dynamics) const {
        const Eigen::Matrix<double, ROWS, 3> change = h * part.lazyProduct(dynamics.jacobian.transpose()).eval();
        part.template middleCols<3>(POSITION) += h * (part.template middleCols<3>(VELOCITY) + 0.5 * change);
        part.template middleCols<3>(VELOCITY) += change;
    }

    // The midpoint rule, with the last step's acceleration for the half step.
    void predict(const Cables &torques) {
        const Vector3d velocity = x.segment<3>(VELOCITY);
        const Dynamics dynamics = dynamics_at(x.segment<3>(POSITION) + h / 2 * velocity,
                                              velocity + h / 2 * acceleration, x.segment<3>(FORCE), torques);
        acceleration = dynamics.acceleration;
        x.segment<3>(POSITION) += h * (velocity + h / 2 * acceleration);
        x.segment<3>(VELOCITY) += h * acceleration;

        carry(p, dynamics);
        Eigen::Matrix<double, 8, LEAN_STATES> moved = p.topLeftCorner<LEAN_STATES, 8>().transpose(); // the last is done
        carry(moved, dynamics);
        p.topRows<8>() = moved;
        const Matrix3d mobility = dynamics.jacobian.middleCols<3>(FORCE);
        p.block<3, 3>(VELOCITY, VELOCITY) += h * WHITE * WHITE * mobility.lazyProduct(mobility);
        p.diagonal().tail<3>().array() += h * WALK * WALK;
    }

    Cables variances_along(const Vectors &u) const {
        return u.col(0) * (p(0, 0) * u.col(0) + 2 * (p(1, 0) * u.col(1) + p(2, 0) * u.col(2))) +
               u.col(1) * (p(1, 1) * u.col(1) + 2 * p(2, 1) * u.col(2)) + p(2, 2) * u.col(2).square();
    }

    // A count that has changed by one has just crossed an edge. One that is unchanged adds nothing to a sure prediction
    // within its cell.
    void correct(const LeanRow &now, const LeanRow *before) {
        const Vector3d predicted = x.segment<3>(POSITION);
        const Geometry geometry = geometry_at(predicted);
        const Cables reeled = Cables(1.6564563, 1.6570971, 1.6562547, 1.6573923) - geometry.lengths;
        const Cables misses = (Eigen::Array<int64_t, 4, 1>::Map(now.counts).cast<double>() + 0.5) * STEP - reeled;
        Cables variances = variances_along(geometry.directions);
        for (int i = 0; i < LEAN_WINCHES; i++) {
            const Vector3d inward = -geometry.directions.row(i).matrix().transpose();
            const int64_t moved = before ? now.counts[i] - before->counts[i] : 2;
            double innovation = misses[i] - inward.dot(x.segment<3>(POSITION) - predicted);
            if (moved == 0 && std::abs(innovation) <= STEP / 2 && variances[i] < STEP * STEP / 6)
                continue;
            const Column cross = p.middleCols<3>(POSITION).lazyProduct(inward);
            double width = STEP;
            if (std::abs(moved) == 1) {
                const double rate = inward.dot(x.segment<3>(VELOCITY));
                const double spread = inward.dot(p.block<3, 3>(VELOCITY, VELOCITY) * inward);
                width = std::min(STEP, h * std::sqrt(rate * rate + 3 * spread));
                innovation += (double)moved * (width - STEP) / 2;
            }
            const Column gain = cross * (1 / (variances[i] + width * width / 12 + EDGE_VARIANCE));
            x += innovation * gain;
            p -= gain.lazyProduct(cross.head<LEAN_STATES>().transpose());
            variances = variances_along(geometry.directions);
        }
    }

    void step() {
        const LeanRow *now = rows + row, *before = row ? now - 1 : nullptr;
        if (before)
            predict(Cables::Map(before->torques));
        else
            start();
        correct(*now, before);
        row = row + 1 < count ? row + 1 : 0;
    }
};

LeanEkf *lean_ekf_create(const LeanRow *rows, int count, double interval) {
    return new (std::nothrow) LeanEkf{rows, count, 0, interval, {}, {}, {}};
}

void lean_ekf_free(void *filter) {
    delete static_cast<LeanEkf *>(filter);
}

__attribute__((flatten)) void lean_ekf_steps(void *filter, long repeats) {
    for (long repeat = 0; repeat < repeats; repeat++)
        static_cast<LeanEkf *>(filter)->step();
}

void lean_ekf_read(const LeanEkf *filter, int state, double *value, double *sd) {
    *value = filter->x[state];
    *sd = std::sqrt(filter->p(state, state));
}
