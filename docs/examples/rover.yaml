# A robot with two driven wheels, as ROS records it: the wheels' angles in a JointState, and fixes of its position.
sheave: 1

parameters:
  left_radius: {value: 0.1, sd: 0.005, unit: m}
  right_radius: {value: 0.1, sd: 0.005, unit: m}
  track: {value: 0.5, sd: 0.03, unit: m}

tables:
  sides: [[side, sign], [left, 1], [right, -1]]

bodies:
  base: {joint: planar, start: {position: [0, 0], angle: 0, sd: 0.01}}

elements:
  $side: {type: wheel, body: base, at: [0, $sign * track / 2], radius: $(side)_radius, slip: 0.002}

sensors:
  angle_$side: {type: gaussian, of: $side.angle, sd: 0.002}
  x: {type: gaussian, of: base.x, sd: 0.01}
  y: {type: gaussian, of: base.y, sd: 0.01}

log:
  columns:
    angle_$side: /joint_states.position.$(side)_wheel
    x: /fix.point.x
    y: /fix.point.y

simulate:
  set:
    left_radius: 0.102
    right_radius: 0.099
    track: 0.52
    elements.left_motor: {type: constraint, velocity: left.rate - tanh(t) * (5 + 2 * sin(0.5 * t))}
    elements.right_motor: {type: constraint, velocity: right.rate - tanh(t) * (5 - 2 * sin(0.3 * t))}
