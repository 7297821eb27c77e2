# A thin disc that rolls and leans on level ground. The wheel is locked to its body, so the body is the disc.
sheave: 1
gravity: [0, 0, -9.80665]

bodies:
  disc:
    joint: free
    mass: 2
    inertia: [0.12, 0.06, 0.12]
    start: {position: [0.2, 0.2, 0.3], orientation: [0, 0, 0], spin: [1, 5, 0], sd: 1e-3}

elements:
  rim: {type: wheel, body: disc, radius: 0.3, locked: true, ground: 0}

sensors:
  camera: {type: marker, at: disc, sd: 2 mm}
