# A skid of about 4 t on a three-leg bridle, under the crane of a vessel that heaves and rolls. x is forward, y to port,
# z up; the vessel's side is at y = 6.
sheave: 1

tables:
  legs:
    - [i, eye]
    - [1, [1.2, 0, 0.4]]
    - [2, [-0.6, 1.04, 0.4]]
    - [3, [-0.6, -1.04, 0.4]]

parameters:
  mass: {value: 4 tonne, sd: 300, unit: kg}
  leg_limit: {value: 19.8 kN, unit: N}

signals:
  paid: {unit: m, acceleration: {white: 0.15}, start: {value: {value: 9, sd: 1 cm}}}

bodies:
  vessel:
    joint: dictated
    moves: [z, roll]
    acceleration: {white: 0.01, walk: 0.3, time: 2}
    angular_acceleration: {white: 0.0005, walk: 0.015, time: 2}
    start: {position: [0, 0, 0], orientation: [0, 0, 0], sd: 0.01}
  hook: {joint: point, mass: 150, start: {position: [0, 10, 5.9]}}
  skid:
    joint: free
    mass: mass
    inertia: [2000, 2000, 3500]
    start: {position: [0, 10, 3.3], orientation: {value: [0, 0, 0], sd: 0.01}}

elements:
  wire: {type: line, from: {body: vessel, at: [0, 10, 15]}, to: hook, length: paid, stiffness: 500 kN/m, damping: 4000}
  leg$i: {type: line, from: hook, to: {body: skid, at: $eye}, length: 2.5, stiffness: 600 kN/m, damping: 1000}
  wind: {type: force, at: skid, unknown: {sd: 200, time: 5}}
  eddies: {type: torque, body: skid, unknown: {white: 20}}
  air: {type: drag, at: skid, linear: 100}

sensors:
  heave: {type: gaussian, of: vessel.z, sd: 1 cm}
  roll: {type: gaussian, of: vessel.roll, sd: 0.02 deg}
  payout: {type: encoder, of: paid, step: 2 mm}
  pin: {type: load_cell, of: wire, sd: 200 N}
  tilt: {type: gaussian, of: skid.roll, sd: 0.2 deg}
  camera: {type: marker, at: hook, axes: [x, y], sd: 3 cm}

alarms:
  overload$i:
    of: leg$i.tension
    above: leg_limit
    probability: 0.99
    for: 0.1 s
    hysteresis: 1 kN
    latch: true
    severity: critical
    needs: [pin]
  snatch: {of: wire.peak, above: 57 kN, latch: true, severity: critical, needs: [pin]}
  slack: {when: leg1.tension < 2 kN or leg2.tension < 2 kN or leg3.tension < 2 kN, needs: [pin]}
  side: {of: skid.y, below: 8 m, within: 2 s, hysteresis: 10 cm, message: The skid swings towards the vessel's side}

start: equilibrium

simulate:
  set: {mass: 4.2 tonne}
  signals:
    vessel.z: 0.7 * sin(0.9 * t) * tanh(t / 4)^2
    vessel.roll: 1.6 deg * sin(0.93 * t) * tanh(t / 4)^2
    paid: 9 + 0.3 * (ln(1 + exp(2 * (t - 7))) - ln(1 + exp(20 * (t - 10))) / 10) # lowers, then brakes hard
  rates: {camera: 5 Hz}
