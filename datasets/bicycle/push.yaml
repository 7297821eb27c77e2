# The benchmark bicycle alone, hands off, after a push to the right.
sheave: 1
extends: model.yaml

parameters: {speed: 4.6, lean_rate: 0.5}
bodies: {battery: off, motor: off}
outputs: {hub_x: frame.x, hub_y: frame.y}

simulate:
  set: {lean_gain: 0, rate_gain: 0}
  inputs: {drive: 0}
  disturbances: false
