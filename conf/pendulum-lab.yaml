# The test of pendulum.yaml, with its fitted values, on a realistic rig: the actuator's 18 ms are
# 3 ms of dead time and a 15 Hz lag, and the sensors are noisy and have 16 bits. The lag is
# compensated, and a chirp drives the oscillator through its resonance.
#
# Judge it against the coupled system:
#   dsctl simulate conf/pendulum-lab.yaml --duration 30 --out runs/hybrid
#   dsctl simulate conf/pendulum-lab.yaml --duration 30 --out runs/coupled --reference
format: 1
loop: {rate: 1 kHz}
daq: {backend: sim}

inputs:
  force: {unit: N, zero: 2.20725 N}  # the pendulum's weight, as 'dsctl tare force' finds it
  position: {unit: m}
  angle: {unit: rad}

model: {type: oscillator, M: 1 kg, C: 5.2345 N s/m, K: 1288.96 N/m, initial: {y: 0 mm}}

excitation:
  chirp: {type: chirp, port: y, amplitude: 1 N, from: 1 Hz, to: 10 Hz, duration: 30 s}
  kick: {type: kick, port: y, amplitude: 2 N, width: 60 ms}    # plays on 'dsctl kick'

transfer:
  added_delay: 0 ms
  links:
    pivot:
      port: y
      command: outputs.drive
      force: inputs.force
      position: inputs.position
      # The inverse of the actuator below, fitted from 3 to 8 Hz.
      compensator: {type: feedforward, a0: 0.99895, a1: 17.951 ms, a2: 1.6925e-4 s2}
      indicators: true    # transfer.pivot.delay, .tracking_error, .energy_ratio and others

outputs:
  drive: {unit: m, limit: 25 mm, slew: 2 m/s, safe: {value: 0 mm, slew: 20 mm/s}}

trips:
  swing: {signal: model.y, max_abs: 20 mm}
  # This stops a test that is going unstable, and so would also end a hunt for the boundary:
  # energy: {signal: transfer.pivot.energy_ratio, max: 1}

rig:
  actuator:
    command: drive
    port: pivot
    delay: 3 ms
    bandwidth: 15 Hz
    damping: 0.707
    stroke: 25 mm
    range: 25 mm
    bits: 16
  specimen: {type: pendulum, m: 0.225 kg, l: 0.25 m, c_theta: 0.003 N m s/rad, C2: 0 N s/m}
  sensors:
    force: {signal: actuator.force, bias: 2.20725 N, noise: 0.02 N, range: 50 N, bits: 16}
    position: {signal: actuator.position, noise: 5 um, range: 25 mm, bits: 16}
    angle: {signal: specimen.theta, noise: 0.2 mrad, range: 4 rad, bits: 16}
