#!/usr/bin/env python3
"""Writes conf/quake.csv, a synthetic ground acceleration: tools/make-quake.py >conf/quake.csv

Sines of random phase under a Kanai-Tajimi spectrum and an envelope. They are summed as a
displacement, which is then differenced, so the ground ends at rest where it began.
"""
import math
import random

STEP = 0.01  # s
SAMPLES = 2001
PEAK = 3.0  # m/s2
GROUND_HZ = 3.0
GROUND_DAMPING = 0.6


def amplitude(hertz: float) -> float:
    """Of the displacement, with the spectrum cut below 0.7 Hz and above 12 Hz."""
    ratio = hertz / GROUND_HZ
    damping = (2 * GROUND_DAMPING * ratio) ** 2
    power = (1 + damping) / ((1 - ratio**2) ** 2 + damping)
    return math.sqrt(power / (1 + (0.7 / hertz) ** 8) / (1 + (hertz / 12) ** 8)) / hertz**2


def smooth(part: float) -> float:
    part = min(max(part, 0), 1)
    return part**3 * (10 - 15 * part + 6 * part**2)


def envelope(time: float) -> float:
    decay = 1 / math.sqrt(1 + (time / 10) ** 8)
    return smooth((time - STEP) / 2.5) * decay * smooth((19.9 - time) / 3)


def main() -> None:
    draw = random.Random(7)
    lines = [(0.04 * k, 2 * math.pi * draw.random()) for k in range(5, 500)]
    times = [STEP * i for i in range(-1, SAMPLES + 1)]
    x = [
        envelope(t) * sum(amplitude(f) * math.sin(2 * math.pi * f * t + p) for f, p in lines)
        for t in times
    ]
    a = [x[i] - 2 * x[i + 1] + x[i + 2] for i in range(SAMPLES)]
    scale = PEAK / max(abs(value) for value in a)

    print("time (s),acceleration (m/s2)")
    for time, value in zip(times[1:], a):
        print(f"{time:.2f},{round(scale * value, 6) + 0.0:.6f}")


if __name__ == "__main__":
    main()
