dynsub.yaml(5) "dynsub @VERSION@"

# NAME

dynsub.yaml - test files and bench files for dynsub

# DESCRIPTION

A _test file_ describes one test in YAML: the loop, the numerical model, the
feedback, the limits and a simulated rig. A _bench file_ describes the lab: what
is wired to which channel, its calibration, and each output's hard limits and
safe action. Going from a rehearsal to the hardware changes only the test's *daq*
section, which names the bench.

Unknown and repeated keys are errors. *dsctl check* _FILE_ prints every error
with its line.

# EXAMPLE

A numerical oscillator carries a real joint and mass:

```
loop: {rate: 2 kHz}
daq: {backend: sim}    # or {backend: comedi, bench: NAME}
inputs:
  force: {unit: N}
  position: {unit: m}
model: {type: oscillator, M: 10 kg, C: 50 N s/m, K: 6250 N/m}
excitation:
  kick: {type: kick, port: y, amplitude: 20 N, width: 60 ms}
transfer:
  links:
    joint:
      port: y
      command: outputs.drive
      force: inputs.force
      position: inputs.position
outputs:
  drive: {unit: m, limit: 25 mm, safe: {value: 0, slew: 20 mm/s}}
trips:
  swing: {signal: model.y, max_abs: 18 mm}
rig:
  actuator: {command: drive, port: x1, delay: 2 ms}
  specimen: {type: joint, m: 10 kg, k: 6250 N/m, c: 25 N s/m}
  sensors: {force: actuator.force, position: actuator.position}
```

There are more in _@pkgdatadir@_.

# QUANTITIES

A bare number is in SI units. A unit may follow it: 18 ms, 5 kHz, 5.2 N s/m,
2 m/s2, 100 mV/g. A slash divides by all that follows it. A frequency may be in
Hz or rad/s, and is converted. A wrong dimension is an error.

# NAMES

A parameter's name is its path in the file, such as *rig.specimen.m*. These have
their last word as a short name: *feedback.kappa1*, *feedback.kappa2*,
*feedback.kappa_nl1*, *feedback.kappa_nl2*, *feedback.delay*, *feedback.tau*,
*transfer.added_delay* and *transfer.total_delay*.

Each tick runs these stages in order:

```
inputs, pre, excitation, feedback, model, transfer, post, outputs
```

A signal is named after its stage, as in *inputs.force*. A source is a signal
that comes earlier in the tick, or a weighted sum of such signals:
inputs.a - 0.5 \* inputs.b. A weight may have a unit. Only the feedback's sensors
can name a later signal, which they read through the delay line.

# TEST FILES

In a heading, NAME is a name of your choice. After each key stand what it allows,
its default, and these marks:

*live*
	*dsctl set* may change it while the test runs.

*at rest*
	It may change while no output is enabled, even with a run open.

*host*
	It belongs to the daemon: *dsctl save* leaves it out and *dsctl load* keeps
	it. Unless it is live, a change needs a restart.

A key with no mark changes only while no output is enabled and no run is open.

@TEST_PARAMETERS@

# BENCH FILES

*daq.bench* names _@sysconfdir@/dynsub/benches/NAME.yaml_. The test's inputs and
outputs are the bench's channels of the same names. A test may tighten an
output's limits, and never widen them.

@BENCH_PARAMETERS@

# PLANS

*dsctl run* carries out a plan, which is a file of its own.

@PLAN_PARAMETERS@

# SEE ALSO

*dsctl*(1), *dynsubd*(8)
