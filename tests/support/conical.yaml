# A bob of 1 kg goes round a circle of 0.6 m on a line of 2 m. Beside it hang 3 kg at rest.
sheave: 1
bodies:
  bob:
    joint: point
    mass: 1
    start:
      position: {value: [0.6, 0, -sqrt(3.64)], sd: 1 mm}
      velocity: {value: [0, 0.6 * sqrt(9.81 / sqrt(3.64)), 0], sd: 0.01}
  weight: {joint: point, mass: 3, start: {position: {value: [4, 0, -1], sd: 0.1 mm}, velocity: {value: [0, 0, 0], sd: 0}}}
elements:
  cord: {type: line, from: [0, 0, 0], to: bob, length: 2}
  strap: {type: line, from: [4, 0, 0], to: weight, length: 1}
sensors:
  east: {type: encoder, of: bob.x, step: 1 mm}
  north: {type: encoder, of: bob.y, step: 1 mm}
unknown: {white: 0.001}
