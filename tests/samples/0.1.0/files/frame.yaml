# Two storeys with modes at 10 and 20 rad/s. A spring of the first is on the rig.
format: 1
loop: {rate: 200 Hz, fade_in: 20 ms, fade_out: 20 ms}
daq: {backend: sim}
guard: off
log: {before_fault: 100 ms, after_fault: 20 ms}
inputs:
  force: {unit: N}
  position: {unit: m}
model:
  type: linear
  mass: mass.csv
  stiffness: stiffness.csv
  damping: {ratio: 5 %}
  subtract: {stiffness: 50 N/m, at: [1]}
excitation:
  ground: {type: record, port: ground, file: ground.csv}
  kick: {type: kick, port: x2, amplitude: 1 N, width: 40 ms}
transfer:
  max_delay: 100 ms
  links:
    spring: {port: x1, command: outputs.drive, force: inputs.force, position: inputs.position}
outputs:
  drive: {unit: m, limit: 50 mm, safe: {value: 0 mm, slew: 1 m/s}}
trips:
  drift: {signal: model.x2, max_abs: 30 mm}
rig:
  actuator: {command: drive, delay: 10 ms}
  specimen: {type: oscillator, M: 1 g, C: 0 N s/m, K: 50 N/m}
  sensors: {force: actuator.force, position: actuator.position}
