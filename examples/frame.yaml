# A hybrid test from matrices, under an earthquake record. The matrices are the whole structure;
# a part of its first storey is on the rig. It begins as a frame of three storeys.
#
#   dsctl check frame.yaml                 # every error, and the loop's delay
#   dsctl modes frame.yaml
#   dsctl stability frame.yaml             # whether the loop bears that delay
#   dsctl simulate frame.yaml --duration 20 --out runs/rehearsal
#   dsctl report runs/rehearsal
#
# Make it yours in steps 1 to 5. 'dsctl inspect FILE' shows how a matrix or a record is read.
format: 1
loop: {rate: 2 kHz}
daq: {backend: sim}                  # on hardware: {backend: comedi, bench: NAME}

model:
  type: linear
  # 1. Your matrices, in SI: CSV, text, Matrix Market, NumPy, MATLAB, Abaqus or SAP2000.
  mass: frame-mass.csv
  stiffness: frame-stiffness.csv
  damping: {ratio: 5 %}              # in every mode; or a file
  # 2. The specimen as you believe it to be, which the rig replaces, and its row of the matrices.
  #    Leave this out if the matrices are without it.
  subtract: {mass: 20 kg, damping: 100 N s/m, stiffness: 200 kN/m, at: [1]}

excitation:
  # 3. Your record. Give `unit` and `step` only if the file does not. Motions are relative to
  #    the ground.
  ground: {type: record, port: ground, file: quake.csv, scale: 0.5}

inputs:
  force: {unit: N}                   # load cell between actuator and specimen
  position: {unit: m}                # of the actuator

transfer:
  links:
    specimen:
      port: x1                       # x and the row of step 2
      command: outputs.drive
      force: inputs.force
      position: inputs.position
      compensator: {type: feedforward, a1: 4 ms, a2: 8e-6 s2}    # 'dsctl identify' finds these
      indicators: true

# 4. What the rig may do, and what stops the test.
outputs:
  drive: {unit: m, limit: 50 mm, slew: 2 m/s, safe: {value: 0 mm, slew: 20 mm/s}}

trips:
  drift: {signal: model.x1, max_abs: 40 mm}

# 5. The rig of the rehearsal. Hardware takes its place.
rig:
  actuator: {command: drive, delay: 1 ms, bandwidth: 75 Hz, damping: 0.707, stroke: 50 mm}
  specimen: {type: oscillator, M: 20 kg, C: 100 N s/m, K: 200 kN/m}
  sensors:
    force: {signal: actuator.force, noise: 1 N}
    position: {signal: actuator.position, noise: 2 um}
