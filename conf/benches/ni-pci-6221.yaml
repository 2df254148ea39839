# A bench for arm-hybrid.yaml on an NI PCI-6221 (68 pins).
#
# NEVER TRIED ON THE CARD. It follows the source of the Linux driver, and has run only against a
# simulation of that driver. The sensors' figures are examples: put in those of your data sheets,
# and check every sign and scale with 'dsctl read' and 'dsctl jog'.
#
# Copy it to the benches folder, and give the test `daq: {backend: comedi, bench: ni-pci-6221}`.
format: 1

devices:
  # Run comedi_soft_calibrate once: without its file, this card's values are about 5 % off.
  card: {path: /dev/comedi0, board: pci-6221}

# A differential input N lies between AI N and AI N+8. The ranges are 10, 5, 1 and 0.2 V.
# The inputs share one converter, so each waits for the last one's voltage to die away.
inputs:
  force:                      # AI 0 and AI 8: a load cell behind its amplifier
    channel: 0
    reference: differential
    range: 10 V
    settling: 10 us
    unit: N
    sensitivity: 10 mV/N      # negative to turn the sign round
    offset: 0 mV              # the voltage at no load

  position:                   # AI 1 and AI 9: the actuator's LVDT
    channel: 1
    reference: differential
    range: 10 V
    settling: 10 us
    unit: m
    scale: 3 mm/V

  acceleration:               # AI 2 and AI 10
    channel: 2
    reference: differential
    range: 5 V
    settling: 10 us
    unit: m/s2
    sensitivity: 100 mV/g

  angle:                      # a 1000-line encoder; zero is where it stands when the daemon starts
    type: counter
    subdevice: 11             # CTR 0; CTR 1 is subdevice 12
    channel: 0
    encoder: {a: 8, b: 10, mode: x4}    # PFI 8 and PFI 10
    unit: rad
    sensitivity: 4000 /rev

# Hard limits: a test may tighten them, and never widen them.
outputs:
  drive:                      # AO 0: the servo drive's position command
    channel: 0
    range: 10 V
    unit: m
    scale: 3 mm/V
    limit: 25 mm
    slew: 2 m/s
    safe: {value: 0 mm, slew: 20 mm/s}

# Port 0. Its lines are inputs until dynsubd first opens the card, and the card pulls them low, so
# low must mean off, braked and stopped. Leave out the lines that your rig does not have.
enable: {subdevice: 2, channel: 0, active: high}                      # P0.0

# Normally closed contacts from +5 V: a broken wire stops the rig, as a pressed button does.
stops:
  button: {subdevice: 2, channel: 1, closed: high}                    # P0.1
  end_switches: {subdevice: 2, channel: 2, closed: high}              # P0.2, both in series

brake: {subdevice: 2, channel: 3, released: high, delay: 50 ms}       # P0.3

# To a watchdog relay that opens the drive's stop circuit when the edges cease.
heartbeat: {subdevice: 2, channel: 4, period: 20 ms}                  # P0.4
