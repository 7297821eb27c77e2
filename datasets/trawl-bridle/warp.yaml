# The bridle tows the net through 300 m of 10 mm steel wire, which sags and drags.
sheave: 1
extends: model.yaml
start: equilibrium

bodies:
  apex: {mass: 100, start: {position: {sd: 0.3}, velocity: {sd: 0.05}}}
  trawl:
    joint: point
    mass: 3000
    start:
      position: {value: [vessel.x - 346, vessel.y, -95], sd: [1, 3, 3]}
      velocity: {value: [vessel.vx, vessel.vy, 0], sd: 0.05}

elements:
  warp:
    type: rope
    from: apex
    to: trawl
    length: 300
    segments: 4
    ea: 4e6
    damping: 500
    mass_per_metre: 0.46       # with the water that it moves
    weight_per_metre: 3.3      # in water
    drag: [6, 0.15]
    current: [0, 0.05, 0]
  water: {at: trawl, current: [0, 0.05, 0]}
  net: {at: trawl}
  floats: {type: force, at: trawl, force: [0, 0, 3000 * 9.81]}   # most of its mass is water

solver: {max_step: 0.1, integrator: damped}

simulate:
  set:
    bodies.trawl.start.velocity: [vessel.vx, vessel.vy, 0]
  signals:                     # the swell begins gently, since the warp is stiff
    vessel.x: 3 knot * t + 0.1 * (1 - cos(0.8 * t))
    vessel.y: 0.3 * (1 - cos(0.4 * t))
    vessel.z: 0.3 * (1 - cos(0.9 * t))
    vessel.pitch: 1 deg * (cos(0.9 * t) - 1)
    vessel.yaw: 0.5 deg * (1 - cos(0.3 * t))
