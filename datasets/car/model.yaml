# A car from its wheel speeds, a gyro and a satellite receiver, in three files. The receiver's stamps are late by an
# amount that nobody has measured. x is east and y north.
sheave: 1

parameters:
  lateness: {value: 0, sd: 0.1, unit: s}
  $(side)_radius: {value: 0.3, sd: 0.006, unit: m}   # the car reports speeds as if it were 0.3 m

tables:
  sides: [[side, y], [left, 0.8], [right, -0.8]]

bodies:
  car: {joint: planar, start: {velocity: {value: [0, 0], sd: 30}}}

elements:
  $side: {type: wheel, body: car, at: [-1.6, $y], radius: $(side)_radius, slip: 0.003, start: {rate: {value: 0, sd: 100}}}

sensors:
  $(side)_speed: {type: gaussian, of: 0.3 * $side.rate, sd: 0.05}
  imu:
    type: imu
    at: car
    orientation: [180 deg, 0, 0]          # its z points down
    gyro: {axes: [z], sd: 0.005, offset: {sd: 0.01, walk: 1e-4}}
  gnss:
    type: gnss
    at: car
    datum: [37.721000009 deg, -122.472299089 deg]
    axes: [lat, lon]
    sd: 0.2
    offset: {sd: 0.5, walk: 0.02}
  bearing: {type: gaussian, of: 90 deg - car.yaw, period: 1 turn, sd: 1 deg}

log:
  files:
    can:
      columns: {left_speed: rl, right_speed: rr}
    imu:
      columns: {imu.gz: gz}
    gnss:
      delay: lateness
      columns:
        gnss.lat: {from: lat, unit: deg}
        gnss.lon: {from: lon, unit: deg}
        bearing: {unit: deg}

simulate:
  set:
    lateness: 0.08
    left_radius: 0.303
    right_radius: 0.3025
    bodies.car.start: {position: [0, 0], angle: 60 deg}
    # Two constraints drive the wheels.
    elements.pace: {type: constraint, velocity: left.speed + right.speed - 2 * (14 + 6 * sin(0.5 * t))}
    elements.steering: {type: constraint, velocity: car.wz - 0.1 * sin(0.4 * t)}
  rates: {gnss: 5 Hz, bearing: 5 Hz}
  disturbances: true          # the wheels slip
