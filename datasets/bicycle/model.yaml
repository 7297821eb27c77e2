# The Whipple benchmark bicycle, with a battery, a motor and a rider who steers. x is forward, y left and z up, and the
# frame's origin is the rear hub. The observer is not told what the rider does.
sheave: 1

parameters:
  speed: 5                 # at the start
  lean_rate: 0             # at the start, to the right
  battery_x: 0.45          # from the rear hub
  battery_z: 0.3
  motor_x: 0.4
  motor_z: 0
  lean_gain: 0             # the rider's steering torque, per radian of lean to the right, and per rad/s
  rate_gain: 0
  weave: 0                 # how far the rider wants to lean from side to side

bodies:
  frame:                   # with the rider
    joint: free
    mass: 85
    centre: [0.3, 0, 0.6]
    inertia: [9.2, 11, 2.8, 0, -2.4, 0]
    start:
      position: {value: [0, 0, 0.3], sd: 0.01}
      orientation: {value: [0, 0, 0], sd: 0.02}
      velocity: {value: [speed, -0.3 * lean_rate, 0], sd: 0.2}
      spin: {value: [lean_rate, 0, 0], sd: 0.05}
  fork:
    joint: hinge
    parent: frame
    at: [1.1, 0, -0.3]
    axis: [-sin(18 deg), 0, cos(18 deg)]
    mass: 4
    centre: [-0.2, 0, 0.7]
    inertia: [0.05892, 0.06, 0.00708, 0, 0.00756, 0]
    torque: lean_gain * (weave * sin(t) - lean) - rate_gain * rolling
    unknown: {white: 0.05, walk: 0.5}
    start: {angle: 0, rate: 0, sd: 0.02}
  battery: {joint: fixed, parent: frame, at: [battery_x, 0, battery_z], mass: 4}
  motor: {joint: fixed, parent: frame, at: [motor_x, 0, motor_z], mass: 3}

elements:
  rear:
    type: wheel
    body: frame
    radius: 0.3
    ground: 0
    mass: 2
    inertia: [0.12, 0.0603]
    torque: log.drive
    unknown: {white: 0.3}
  front: {type: wheel, body: fork, at: [-0.08, 0, 0.35], radius: 0.35, ground: 0, mass: 3, inertia: [0.28, 0.1405]}
  gusts: {type: torque, body: frame, axes: body, unknown: {white: [1, 0, 0]}}

sensors:
  wheel_counts: {type: encoder, of: rear.angle, counts_per_turn: 72}
  steer_counts: {type: encoder, of: fork.angle, counts_per_turn: 1024}
  gyro: {type: gyro, body: frame, axis: x, sd: 0.005, offset: {sd: 0.01}}

outputs:
  lean: rear.lean
  rolling: {value: frame.wx * cos(frame.yaw) + frame.wy * sin(frame.yaw), unit: rad/s}
  forward: rear.speed

simulate:
  set: {lean_gain: 10, rate_gain: 10, weave: 0.15}
  inputs: {drive: 4 * sin(0.5 * t)}
  disturbances: true
