# A robot on four mecanum wheels, known only by its geometry. Its encoders count the same way seen from outside, so the
# right-hand ones count backwards.
sheave: 1

parameters:
  $(wheel)_diameter: {value: 0.06, sd: 0.003, unit: m}
  half_track: {value: 0.1, sd: 0.01, unit: m}   # only its sum with the half wheelbase shows, so it stands for both
  rollers: {value: 45 deg, sd: 2 deg, unit: rad}

tables:
  wheels:
    - [wheel, ahead, left, column]
    - [front_left, 1, 1, 5]
    - [front_right, 1, -1, 6]
    - [rear_left, -1, 1, 7]
    - [rear_right, -1, -1, 8]

bodies:
  chassis: {joint: planar, start: {position: [0, 0], angle: 0, sd: 1e-3}}

elements:
  $wheel:
    type: wheel
    body: chassis
    at: [$ahead * 0.1, $left * half_track]
    radius: $(wheel)_diameter / 2
    rollers: -$ahead * $left * rollers
    slip: 0.03

sensors:
  x: {type: gaussian, of: chassis.x, sd: 3 mm}
  y: {type: gaussian, of: chassis.y, sd: 3 mm}
  heading: {type: gaussian, of: chassis.yaw, sd: 0.01}
  enc_$wheel: {type: encoder, of: $left * $wheel.angle, counts_per_turn: 11520, increments: true}

log:
  time: {column: 1}
  columns: {x: 2, y: 3, heading: 4, enc_$wheel: {from: $column, scale: 11520}}   # the log has turns

simulate:
  set:
    front_left_diameter: 0.0606
    half_track: 0.11
    elements.*.slip: 0.01
    # Three constraints drive the wheels: forwards, to the left, and round.
    elements.surge:
      type: constraint
      velocity: front_left.rate + front_right.rate + rear_left.rate + rear_right.rate - 25 * sin(0.5 * t)
    elements.sway:
      type: constraint
      velocity: front_right.rate - front_left.rate + rear_left.rate - rear_right.rate - 20 * sin(0.8 * t)
    elements.turn:
      type: constraint
      velocity: front_right.rate - front_left.rate - rear_left.rate + rear_right.rate - 15 * sin(0.3 * t)
  disturbances: true          # the wheels slip
