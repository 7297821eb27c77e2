# A robot on three omni wheels, whose axles point away from its middle. It is known only by its geometry.
sheave: 1

parameters:
  diameter$i: {value: 0.102, sd: 0.003, unit: m}
  arm: {value: 0.195, sd: 0.01, unit: m}

tables:
  wheels: [[i, bearing, column], [1, -60 deg, 5], [2, 60 deg, 6], [3, 180 deg, 7]]

bodies:
  chassis: {joint: planar, start: {position: [0, 0], angle: 0, sd: 1e-3}}

elements:
  wheel$i:
    type: wheel
    body: chassis
    at: [arm * cos($bearing), arm * sin($bearing)]
    axis: [cos($bearing), sin($bearing)]
    radius: diameter$i / 2
    rollers: 0
    slip: 0.02

sensors:
  x: {type: gaussian, of: chassis.x, sd: 3 mm}
  y: {type: gaussian, of: chassis.y, sd: 3 mm}
  heading: {type: gaussian, of: chassis.yaw, sd: 0.01}
  enc$i: {type: encoder, of: wheel$i.angle, counts_per_turn: 12288, increments: true}

log:
  time: {column: 1}
  columns: {x: 2, y: 3, heading: 4, enc$i: $column}

simulate:
  set:
    diameter1: 0.1
    arm: 0.2
    elements.*.slip: 0.01
    elements.motor$i: {type: constraint, velocity: wheel$i.rate - 4 * sin(0.3 * $i * t)}
  disturbances: true          # the wheels slip
