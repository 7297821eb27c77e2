// Reads a point's latitude, longitude and height on the WGS 84 ellipsoid. The frame's x, y and z are east, north and up
// at a datum, which is stated, or is the first fix.
#include "model/parts/builder.h"
#include "model/sensors/delay.h"
#include "model/sensors/sensor.h"

static const double EQUATOR = 6378137, FLATTENING = 1 / 298.257223563;
static const double ECCENTRICITY_SQUARED = FLATTENING * (2 - FLATTENING);

enum {
    LATITUDE,
    LONGITUDE,
    HEIGHT
};

// All receivers of a model share one.
typedef struct GeodeticDatum {
    Vector place;   // latitude, longitude and height
    Vector recalls; // of the first fix; NULLs if it is stated
} GeodeticDatum;

// sqrt(1 - e^2 sin^2 latitude), which gives the ellipsoid's radii of curvature.
static Expr shrinking(Expr sine) {
    return apply(OP_SQRT, plus(times(-ECCENTRICITY_SQUARED, square(sine)), 1));
}

static Expr cube(Expr x) {
    return mul(x, square(x));
}

// Earth-centred axes, turned so that x lies in the datum's meridian.
static Vector earth_centred(Vector datum, Vector local) {
    Expr sine = apply(OP_SIN, datum.at[LATITUDE]), cosine = apply(OP_COS, datum.at[LATITUDE]);
    Expr normal = divide(constant(sine->graph, EQUATOR), shrinking(sine)), up = add(datum.at[HEIGHT], local.z);
    return vector(sub(mul(add(normal, up), cosine), mul(local.y, sine)), local.x,
                  add(mul(add(times(1 - ECCENTRICITY_SQUARED, normal), up), sine), mul(local.y, cosine)));
}

// One pass of Bowring's formula (Survey Review 23, 1976), which errs by under a micrometre up to 10 km above the
// ground.
static Vector geodetic(Vector datum, Vector local) {
    Vector centred = earth_centred(datum, local);
    Expr out = safe_root(add(square(centred.x), square(centred.y)));
    Vector reduced = unit(vector(times(1 - FLATTENING, out), out->graph->zero, centred.z));
    Vector normal = vector(sub(out, times(ECCENTRICITY_SQUARED * EQUATOR, cube(reduced.x))), out->graph->zero,
                           add(centred.z, times(ECCENTRICITY_SQUARED * EQUATOR / (1 - FLATTENING), cube(reduced.z))));
    Vector up = unit(normal);
    return vector(apply2(OP_ATAN2, normal.z, normal.x),
                  add(datum.at[LONGITUDE], apply2(OP_ATAN2, centred.y, centred.x)),
                  sub(add(mul(out, up.x), mul(centred.z, up.z)), times(EQUATOR, shrinking(up.z))));
}

// The metres in a radian of latitude and of longitude, and in a metre of height.
static Vector sizes_at(Vector datum) {
    Expr shrunk = shrinking(apply(OP_SIN, datum.at[LATITUDE]));
    return vector(divide(constant(shrunk->graph, EQUATOR * (1 - ECCENTRICITY_SQUARED)), cube(shrunk)),
                  divide(times(EQUATOR, apply(OP_COS, datum.at[LATITUDE])), shrunk), shrunk->graph->one);
}

static Vector read_datum(Part *part, const Node *node) {
    Vector place = read_vector(part, node, LEVEL_PARAMETER);
    if (!(fabs(nominal_value(place.at[LATITUDE])) < M_PI / 2 && fabs(nominal_value(place.at[LONGITUDE])) <= 2 * M_PI))
        refuse(part, node, "%s is not on the Earth; give [latitude, longitude, height], as in [63.4 deg, 10.4 deg, 0]",
               node->path);
    return place;
}

// The first receiver to be built finds it for all.
static GeodeticDatum *shared_datum(Part *part) {
    const Node *stated = NULL;
    FOR_EACH (at, part->builder->parts) {
        const Part *other = *at;
        if (other->type != part->type)
            continue;
        if (other->data)
            return other->data;
        const Node *node = optional(other, "datum");
        if (node && stated) {
            Vector apart = vector_sub(read_datum(part, node), read_datum(part, stated));
            if (!is_zero(dot(apart, apart)))
                refuse(other, node, "%s differs from %s, but a model has one datum; state it once", node->path,
                       stated->path);
        }
        stated = node ? node : stated;
    }
    GeodeticDatum *datum = NEW(part->arena, GeodeticDatum, 1);
    if (stated)
        datum->place = read_datum(part, stated);
    for (int i = 0; !stated && i < 3; i++) {
        datum->recalls.at[i] = add_recall(part);
        datum->place.at[i] = recalled(datum->recalls.at[i]);
    }
    return datum;
}

static void build(Part *part) {
    static const struct {
        const char *name, *unit;
        int axis; // along which it grows
        Sensor sensor;
    } COLUMNS[] = {{"lat", "rad", 1, {.recalls_first = true, .largest = M_PI / 2}},
                   {"lon", "rad", 0, {.recalls_first = true, .largest = 2 * M_PI, .period = 2 * M_PI}},
                   {"height", "m", 2, {.recalls_first = true}}};
    const GeodeticDatum *datum = part->data = shared_datum(part);
    Vector local = seen_from_frame(part, read_point(part, required(part, "at"))), earlier;
    for (int i = 0; i < 3; i++)
        earlier.at[COLUMNS[i].axis] = delayed(part, COLUMNS[i].name, local.at[COLUMNS[i].axis]);
    Vector present = geodetic(datum->place, local), fix = geodetic(datum->place, earlier);
    Vector sizes = sizes_at(datum->place);
    unsigned axes = read_subset(part, optional(part, "axes"), "lat lon height", 7);
    for (int i = 0; i < 3; i++)
        if (axes >> i & 1)
            add_channel(part, (Channel){COLUMNS[i].name, COLUMNS[i].axis, COLUMNS[i].unit, present.at[i],
                                        .sensor = COLUMNS[i].sensor, .kind = SHEAVE_KIND_POSITION, .delayed = fix.at[i],
                                        .size = sizes.at[i], .size_unit = "m", .recall = datum->recalls.at[i]});
}

const PartType gnss_sensor = {"gnss", "at datum axes frame", build, NULL, draw_sensor_at_point};
