# One heavy, elastic line between two fixed points. A load cell at its far end tells how long it is.
sheave: 1

parameters:
  x: 400
  z: 200
  length: {value: 500, sd: 2, unit: m}   # unstretched
  ea: 7.51e8
  weight: 200                            # of a metre, less its buoyancy

elements:
  line: {type: catenary, from: [0, 0, 0], to: [x, 0, z], length: length, ea: ea, weight_per_metre: weight}

sensors:
  cell: {type: load_cell, of: line.to_tension, sd: 1 kN}

outputs:
  horizontal: line.horizontal
  far_tension: line.to_tension
