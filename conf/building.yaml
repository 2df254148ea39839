# A three-storey frame, all numerical, under a synthetic earthquake. Its modes are at 2.1, 5.3 and
# 8.0 Hz. Motions are relative to the ground.
#
#   dsctl simulate building.yaml --duration 20
#
# Your own structure and record go in the same places:
#   --set model.mass=M.csv --set model.stiffness=K.csv --set model.damping=C.csv
#   --set excitation.ground.file=record.csv
format: 1
loop: {rate: 1 kHz}
daq: {backend: sim}

model:
  type: linear
  mass: 1000 kg                      # of every floor; or a list, a list of rows, or a file
  stiffness:                         # or a list of rows, or a file
    storeys: [1000 kN/m, 800 kN/m, 600 kN/m]
  damping: {ratio: 5 %}              # in every mode; or a matrix
  # To let the first storey yield:
  # elements:
  #   first: {type: bouc_wen, between: [ground, 1], stiffness: 1000 kN/m, yield_force: 6 kN,
  #           hardening: 0.1, in_matrix: true}

excitation:
  ground: {type: record, port: ground, file: quake.csv, unit: m/s2, scale: 1}
