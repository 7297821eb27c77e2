"""Calibrates a rover on a ROS bag, and plots the smoothed motion of the calibrated model.

python3 bag_to_plot.py rover.yaml drive.mcap drive.png
"""

import sys

import sheave


def main(model: str, bag: str, picture: str) -> None:
    fit = sheave.fit(model, bag)
    print(fit)
    result = sheave.run(fit.model, bag, smooth=True)
    result.plot("base.x", "base.y", "base.yaw", "base.v?").savefig(picture)
    print(f"The calibrated run's verdict: {result.verdict}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
