# A printer's head hangs on four lines. Each row of the log is a pose of its own, held still.
sheave: 1
motion: still

parameters:
  $(line)_x: {value: $x, sd: 0.2, unit: m}
  $(line)_y: {value: $y, sd: 0.2, unit: m}
  $(line)_z: {value: $z, sd: 0.2, unit: m}
  $(line)_radius: {value: 75 mm, sd: 2 mm, unit: m}

tables:
  anchors:
    - [line, x, y, z, parts]
    - [A, 0, -1.6, -0.12, 2]
    - [B, 1.3, 1.2, -0.12, 2]
    - [C, -1.4, 0.75, -0.12, 2]
    - [D, 0, 0, 2.35, 4]

bodies:
  mover: {joint: point, start: {position: [0, 0, 0.4]}}

elements:
  spool$line:
    type: winch
    radius: $(line)_radius
    growth: 0.043 mm
    length: $parts * hypot(hypot($(line)_x, $(line)_y), $(line)_z)    # the motors read 0 with the mover at the origin
  line$line: {type: line, from: [$(line)_x, $(line)_y, $(line)_z], to: mover, reeving: $parts, length: spool$line.length}

sensors:
  motor$line: {type: gaussian, of: -spool$line.angle * 255 / 20, sd: 30 deg}    # mostly the lines' stretch
  camera: {type: marker, at: mover, sd: 2 mm}

log:
  columns:
    motor$line: {unit: deg}

simulate:
  set:
    bodies.mover.start: {position: [0, 0, 0.5], sd: 0.25}
  random_start: true
