# For frame.yaml. It trips at the sweep's last point.
format: 1
steps:
  - set: {excitation.ground.scale: 0}
  - ramp: {over: added_delay, to: 5 ms, duration: 1 s}
  - kick: 1 N
  - wait: 100 ms
  - mark: the sweep
  - steady: {signal: model.x2, window: 1 s, floor: 0.1 mm}
  - sweep: {over: trips.drift.max_abs, from: 30 mm, to: 1 mm, points: 2, back: false, kick: 1 N,
            signal: model.x2, window: 1 s, floor: 0.1 mm}
  - stop
