// A load that is lifted on an elastic wire from a heaving crane, with a load cell and a payout encoder.
#ifndef TESTS_SUPPORT_HOIST_H
#define TESTS_SUPPORT_HOIST_H

#define HOIST                                                                                                          \
    "parameters: {limit: 12 kN}\n"                                                                                     \
    "signals: {paid: {unit: m, acceleration: {white: 0.05}, start: {value: 10, rate: -0.2, sd: 1 mm}}}\n"              \
    "bodies:\n"                                                                                                        \
    "  load: {joint: slide, axis: z, mass: 1000, unknown: {white: 100, sd: 500, time: 1},\n"                           \
    "         start: {position: {value: -10.0981, sd: 2 mm}, rate: {value: 0.2, sd: 0.01}}}\n"                         \
    "elements: {wire: {type: line, from: [0, 0, 0], to: load, length: paid, stiffness: 1e5, damping: 1e3}}\n"          \
    "sensors:\n"                                                                                                       \
    "  cell: {type: load_cell, of: wire, sd: 150}\n"                                                                   \
    "  payout: {type: encoder, of: paid, step: 1 mm, modulus: 256}\n"                                                  \
    "simulate: {disturbances: true, random_start: true}\n"

#endif
