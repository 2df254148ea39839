format: 1
devices:
  card: {path: /dev/comedi0, board: pci-6221, calibration: none}
inputs:
  force: {channel: 0, reference: differential, range: 10 V, settling: 10 us, unit: N,
          sensitivity: 10 mV/N, offset: 0 mV}
  angle: {type: counter, subdevice: 11, channel: 0, encoder: {a: 8, b: 10, mode: x4}, unit: rad,
          sensitivity: 4000 /rev}
outputs:
  drive: {channel: 0, range: 10 V, unit: m, scale: 3 mm/V, limit: 25 mm, slew: 2 m/s,
          safe: {value: 0 mm, slew: 20 mm/s}}
enable: {subdevice: 2, channel: 0, active: high}
stops:
  button: {subdevice: 2, channel: 1, closed: high}
brake: {subdevice: 2, channel: 3, released: high, delay: 50 ms}
heartbeat: {subdevice: 2, channel: 4, period: 20 ms}
