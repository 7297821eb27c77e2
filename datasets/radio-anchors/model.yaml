# A robot with two driven wheels among four radio anchors. Nothing is known of where it starts. A blocked path makes a
# range too long, so the ranges have heavy tails.
sheave: 1

parameters:
  track: {value: 0.157, sd: 0.01, unit: m}
  $(side)_radius: {value: 0.03, sd: 0.001, unit: m}

tables:
  sides: [[side, sign], [left, 1], [right, -1]]
  anchors: [[id, place], [105, [-0.02, -0.01]], [107, [-0.02, 2.365]], [108, [2.385, 2.36]], [109, [2.385, -0.005]]]

bodies:
  robot: {joint: planar}

elements:
  $side: {type: wheel, body: robot, at: [0, $sign * track / 2], radius: $(side)_radius, slip: 0.02}

sensors:
  $(side)_speed: {type: gaussian, of: 0.03 * $side.rate, sd: 0.01}
  range$id: {type: range, from: $place, to: robot, sd: 0.1, offset: {sd: 0.2}}

filter: {robust: true}

simulate:
  set:
    bodies.robot.start: {position: [1.2, 0.6], angle: 0.2}
    elements.left_motor: {type: constraint, velocity: left.speed - 0.25 - 0.02 * sin(0.5 * t)}
    elements.right_motor: {type: constraint, velocity: right.speed - 0.33}
  disturbances: true          # the wheels slip
