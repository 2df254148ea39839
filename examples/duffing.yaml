# A structure of your own, as a plug-in: the Duffing oscillator of duffing.c, under delayed
# feedback. After an edit of that file, build it again:
#
#   cc -O2 -shared -fPIC $(pkg-config --cflags dynsub) duffing.c -o duffing.so -lm
#   dsctl simulate duffing.yaml --duration 5
format: 1
loop: {rate: 2 kHz}
daq: {backend: sim}

model:                               # the same keys describe rig.specimen
  type: plugin
  plugin: ./duffing.so               # from this file's folder; or an installed one's bare name
  M: 10 kg                           # the plug-in's own parameters, which are all live
  C: 25 N s/m
  K: 6250 N/m
  K3: 2e7 N/m3
  initial: {y: 10 mm}

excitation:
  kick: {type: kick, port: y, amplitude: 20 N, width: 60 ms}    # plays on 'dsctl kick'

feedback:
  port: y
  sensor1: model.a
  scale: {mass: 10 kg, length: 10 mm, frequency: 25 rad/s}
  delay: 20 ms
  kappa1: 0

trips:
  swing: {signal: model.y, max_abs: 50 mm}
