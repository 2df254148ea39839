format: 1
guard: off
loop:
  rate: 200 Hz
  fade_in: 20 ms
  fade_out: 20 ms
  max_late: 10
  spin: 0
daq:
  backend: sim
log:
  decimation: 1
  buffer: 4 s
model:
  type: linear
  mass: mass-29f0a261684ef52e.npy
  damping:
    ratio: 5 %
    mass: 0
    stiffness: 0
  stiffness: stiffness-57d54e81ae2c5b16.npy
  subtract:
    at: 1
    stiffness: 50 N/m
  direction: 1
  integrator: exact
  spectral_radius: 1
  substeps: 1
  initial:
    x1: 0
    v1: 0
    x2: 0
    v2: 0
inputs:
  force:
    unit: N
    zero: 0
    on_saturation: fault
    stuck_band: 0
  position:
    unit: m
    zero: 0
    on_saturation: fault
    stuck_band: 0
excitation:
  ground:
    type: record
    file: ground-67ccbf3dbe789d52.npy
    port: ground
    scale: 1
    start: 0
    taper: 0
    ramp: 0.5 s
  kick:
    type: kick
    port: x2
    amplitude: 1 N
    width: 40 ms
transfer:
  links:
    spring:
      port: x1
      command: outputs.drive
      force: inputs.force
      position: inputs.position
      gain: 1
      compensator:
        type: feedforward
        a0: 1
        a1: 0
        a2: 0
        order: 2
        points: 5
        window: 0.5 s
        filter: 20 Hz
        threshold: 5e-5
        a0_min: 0.7
        a0_max: 1.3
        a1_max: 50 ms
        a2_max: 1.25e-3 s2
        slew_time: 5 s
  added_delay: 0 s
  max_delay: 100 ms
  ramp: 0.5 s
  delay_rate: 0.1
outputs:
  drive:
    unit: m
    limit: 50 mm
    safe:
      action: value
      value: 0 mm
      slew: 1 m/s
    centre: 0
    on_stop: auto
    following:
      check: true
trips:
  drift:
    signal: model.x2
    max_abs: 30 mm
rig:
  seed: 1
  stop_button: false
  card_lost: false
  specimen:
    type: oscillator
    M: 1 g
    C: 0 N s/m
    K: 50 N/m
    substeps: 1
    initial:
      y: 0
      v: 0
  actuator:
    command: drive
    mode: auto
    gain: 1
    delay: 10 ms
    drift: 0
    drift_time: 30 s
    damping: 0.707
    initial: 0
    jammed: false
    bits: 0
  sensors:
    force:
      signal: actuator.force
      gain: 1
      noise: 0
      bias: 0
      drift: 0
      hum: 0
      hum_frequency: 50 Hz
      failure: none
      bits: 0
    position:
      signal: actuator.position
      gain: 1
      noise: 0
      bias: 0
      drift: 0
      hum: 0
      hum_frequency: 50 Hz
      failure: none
      bits: 0
