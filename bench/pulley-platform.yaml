# The platform of datasets/swinging-platform/4-cables.yaml without its tolerances, so that every release can read it.
sheave: 1

parameters:
  centre_x: 1.180
  centre_y: -0.176

tables:
  cables:
    - [i, exit, end, length, zero, axis]
    - [0, [0.219474, -1.316231, 0.527150], [-0.143574, -0.219372, 0.264012], 1.6407,
       [-0.017841, 0.999686, 0.017613], [-0.999761, -0.017613, -0.012977]]
    - [3, [2.294898, -1.157873, 0.521197], [0.114746, -0.233376, 0.263645], 1.5742,
       [-0.999971, 0.005339, -0.005489], [-0.005489, -0.999602, 0.027674]]
    - [6, [2.152833, 0.973257, 0.559522], [0.141833, 0.220040, 0.265533], 1.7251,
       [0.005525, -0.999970, 0.005450], [0.999892, 0.005450, -0.013635]]
    - [7, [0.053156, 0.795815, 0.531980], [-0.120385, 0.235737, 0.265552], 1.8619,
       [0.999620, -0.019587, -0.019387], [0.019387, 0.999757, -0.010477]]

signals:
  paid$i: {unit: m, acceleration: {white: 1e-4}, start: {rate: {value: 0, sd: 1e-4}}}

bodies:
  platform:
    joint: free
    mass: 1                   # it cancels
    centre: [0.001760, -0.002342, 0.199741]
    inertia: [0.016726, 0.022680, 0.032522, 0.000734, 0.000258, -0.000686]
    start: {position: [centre_x, centre_y, -0.665]}   # where the search for the equilibrium begins

elements:
  cable$i:
    type: line
    from: $exit
    pulley: {radius: 22.5 mm, axis: $axis, zero: $zero}
    to: {body: platform, at: $end}
    length: $length + paid$i
  pushes: {type: force, at: {body: platform, at: [0, 0, 0.2]}, unknown: {white: 0.005}}
  twists: {type: torque, body: platform, unknown: {white: 0.001}}

sensors:
  payout$i: {type: gaussian, of: paid$i, sd: 0.1 mm}
  swivel$i:
    type: encoder
    of: cable$i.swivel
    counts_per_turn: 2^18
    sd: 2 mrad
    zero: unknown
    offset: {sd: 0.02, walk: 3e-4}

start: equilibrium

simulate:
  set:
    elements.pushes.force: ["0.1 * sin(4 * t) * (t < 1.5)", "0.1 * sin(3 * t) * (t < 2)", 0]
  signals: {paid0: 0.06, paid3: 0.14, paid6: 0.01, paid7: -0.14}
