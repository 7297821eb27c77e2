# Four wheels that do not steer, so the robot turns by skidding. Each side then drives it as would one wheel further
# out. That effective track depends on the ground, and is calibrated from a gyro.
sheave: 1

parameters:
  track: {value: 0.8, sd: 0.2, unit: m}   # the wheels themselves are 0.56 m apart

tables:
  wheels: [[wheel, x, side], [front_left, 0.25, 1], [front_right, 0.25, -1], [rear_left, -0.25, 1], [rear_right, -0.25, -1]]

bodies:
  chassis: {joint: planar, start: {position: [0, 0], angle: 0, sd: 1e-3}}

elements:
  $wheel: {type: wheel, body: chassis, at: [$x, $side * 0.28], skid: [0, $side * track / 2], radius: 0.165, slip: 0.02}

sensors:
  speed_$wheel: {type: gaussian, of: $wheel.rate, sd: 0.1}
  gyro: {type: gyro, body: chassis, sd: 0.02}

simulate:
  set:
    track: 0.95
    # Two constraints drive the wheels.
    elements.left_motor: {type: constraint, velocity: rear_left.rate - tanh(t) * (5 + 3 * sin(0.7 * t))}
    elements.right_motor: {type: constraint, velocity: rear_right.rate - tanh(t) * (5 - 3 * sin(0.4 * t))}
  disturbances: true          # the wheels slip
