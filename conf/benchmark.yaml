# The single-actuator benchmark of Silva, Gomez, Maghareh, Dyke and Spencer (2020), case 1: a frame
# of three storeys, of whose first a servo-hydraulic actuator moves a part. The actuator lags by
# 25 ms, and the loop bears 14.6 ms. The record is synthetic; docs/benchmark.md has the rest.
#
#   dsctl simulate conf/benchmark.yaml --duration 20 --out runs/benchmark
#   dsctl report runs/benchmark        # gives J1 to J9
#
# Another case or record:
#   --set model.mass=1300kg --set model.damping.ratio=3% --set excitation.ground.file=elcentro.csv
format: 1
loop: {rate: 4096 Hz}
daq: {backend: sim}

inputs:
  force: {unit: N}
  position: {unit: m}

# The whole structure, less the specimen as it is thought to be.
model:
  type: linear
  mass: 1000 kg
  stiffness:
    - [26054883.8796, -23133938.8771, 5937035.4633]
    - [-23133938.8771, 32560774.1864, -14419970.7772]
    - [5937035.4633, -14419970.7772, 9267275.5062]
  damping: {ratio: 5 %}
  subtract: {mass: 29.13 kg, damping: 114.22 N s/m, stiffness: 1.19e6 N/m, at: [1]}

excitation:
  ground: {type: record, port: ground, file: quake.csv, unit: m/s2, scale: 0.4}

transfer:
  links:
    floor:
      port: x1
      command: outputs.drive
      force: inputs.force
      position: inputs.position
      # As 'dsctl identify' gave it, from the noisy sensor alone.
      compensator:
        type: feedforward
        a0: 0.989483
        a1: 25.3662 ms
        a2: 1.18618e-4 s2
        notch: 67.1337 Hz
        notch_width: 20.1401 Hz
      indicators: true

outputs:
  drive: {unit: m, limit: 25 mm, slew: 2 m/s, safe: {value: 0 mm, slew: 20 mm/s}}

trips:
  drift: {signal: model.x1, max_abs: 20 mm}

rig:
  actuator:
    command: drive
    range: 4 m      # with these bits, a step of 2^-18 m
    bits: 21
    hydraulic:      # without this section, a pure `delay`
      g: 1.0261
      b: 2.1283e13 N/m s3
      beta1: 425 1/s
      beta2: 99976 1/s2
      a2: 4.2297e6 N/m
      a3: 3.3 1/s
      force_limit: 8900 N
  specimen: {type: oscillator, M: 29.13 kg, C: 114.22 N s/m, K: 1.19e6 N/m}
  sensors:
    force: {signal: actuator.force, noise: 2.18 N}
    position: {signal: actuator.position, noise: 16 um, range: 4 m, bits: 21}
