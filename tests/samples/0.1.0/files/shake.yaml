# A sine on the drive of bench.yaml.
format: 1
loop: {rate: 200 Hz, fade_in: 20 ms, fade_out: 20 ms, max_late: 1000}
daq: {backend: comedi, bench: bench, enable_delay: 5 ms}
guard: off
log: {buffer: 200 ms, before_fault: 0 s, after_fault: 0 s}
inputs:
  force: {unit: N}
excitation:
  shake: {type: sine, unit: m, amplitude: 1 mm, frequency: 5 Hz}
outputs:
  drive: {source: excitation.shake, unit: m, sensor: none}
