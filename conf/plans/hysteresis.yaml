# For arm-hybrid.yaml: the gain on mass 2's acceleration goes past its lower boundary and back. The
# arm jumps from rest to an orbit at the crossing, and stays on that until the fold.
#
#   dsctl run conf/plans/hysteresis.yaml conf/arm-hybrid.yaml
#   dsctl branch conf/arm-hybrid.yaml --set tau=0.15 --set kappa_nl2=3 --over kappa2 --start -4
format: 1
steps:
  - set: {tau: 0.15, kappa_nl2: 3}
  - sweep:
      over: kappa2
      from: -3.325
      to: -4.125
      points: 17
      signal: model.y
      kick: 8 N          # small, so that it only shows whether rest is stable
      window: 6 s        # three of them outlast what the kick leaves in the slow mode
      tolerance: 0.5 %
      floor: 0.05 mm
