# A frame of two storeys with a real brace in each, on two actuators. A brace feels its storey's
# drift, so the upper link's stroke is x2 - x1, and its force acts on both floors.
#
#   dsctl simulate conf/two-actuators.yaml --duration 20 --out runs/braces
#   dsctl report runs/braces           # each actuator's tracking, and the coupled reference
#   dsctl identify conf/two-actuators.yaml --output upper
format: 1
loop: {rate: 2 kHz}
daq: {backend: sim}

inputs:
  lower_force: {unit: N}
  lower_position: {unit: m}
  upper_force: {unit: N}
  upper_position: {unit: m}

# The bare frame.
model:
  type: linear
  mass: 1000 kg
  stiffness: {storeys: [1000 kN/m, 800 kN/m]}
  damping: {ratio: 5 %}

excitation:
  ground: {type: record, port: ground, file: quake.csv, unit: m/s2, scale: 0.5}

# The compensators are as 'dsctl identify' gave them, one output after the other.
transfer:
  links:
    lower:
      port: x1
      command: outputs.lower
      force: inputs.lower_force
      position: inputs.lower_position
      compensator: {a0: 0.99973, a1: 10.4225 ms, a2: 5.45378e-5 s2}
    upper:
      port: x2 - x1
      command: outputs.upper
      force: inputs.upper_force
      position: inputs.upper_position
      compensator: {a0: 1.02025, a1: 7.74439 ms, a2: 2.95191e-5 s2}

outputs:
  lower: {unit: m, limit: 25 mm, slew: 2 m/s, safe: {value: 0 mm, slew: 20 mm/s}}
  upper: {unit: m, limit: 25 mm, slew: 2 m/s, safe: {value: 0 mm, slew: 20 mm/s}}

trips:
  lower: {signal: inputs.lower_force, max_abs: 8 kN}
  upper: {signal: inputs.upper_force, max_abs: 6 kN}

# For two actuators on one specimen, describe it under `specimen`, and give each a `port` of it.
rig:
  actuators:
    lower: {command: lower, specimen: lower, delay: 3 ms, bandwidth: 30 Hz, range: 25 mm, bits: 16}
    upper:
      command: upper
      specimen: upper
      gain: 0.98
      delay: 2 ms
      bandwidth: 40 Hz
      range: 25 mm
      bits: 16
  specimens:
    lower: {type: oscillator, M: 10 kg, C: 400 N s/m, K: 400 kN/m}
    upper: {type: oscillator, M: 8 kg, C: 300 N s/m, K: 300 kN/m}
  sensors:
    lower_force: {signal: actuators.lower.force, noise: 1 N, range: 10 kN, bits: 16}
    lower_position: {signal: actuators.lower.position, noise: 2 um, range: 25 mm, bits: 16}
    upper_force: {signal: actuators.upper.force, noise: 1 N, range: 10 kN, bits: 16}
    upper_position: {signal: actuators.upper.position, noise: 2 um, range: 25 mm, bits: 16}
