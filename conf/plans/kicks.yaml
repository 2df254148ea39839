# For arm-hybrid.yaml: a stable gain, a kick that dies away, and a large one that the cubic gain
# brings back.
#
#   dsctl run conf/plans/kicks.yaml conf/arm-hybrid.yaml    # rehearse it
#   dsctl run conf/plans/kicks.yaml                         # on the daemon's rig
format: 1
steps:
  - record: kicks
  - ramp: {over: kappa1, to: 0.4, duration: 1 s}
  - kick: 20 N
  - wait: 4 s
  - set: {kappa_nl1: -0.005}
  - wait: 1 s
  - mark: without the cubic gain, this one would escape
  - kick: 90 N
  - wait: 6 s
