dynsubd(8) "dynsub @VERSION@"

# NAME

dynsubd - real-time control for dynamic substructuring and vibration tests

# SYNOPSIS

*dynsubd* *--config* _FILE_ [*--socket* _PATH_] [*--bench-dir* _DIR_] [*--set* _NAME=VALUE_]... [*--wait-for-card*]

*dynsubd* *--make-safe* [*--socket* _PATH_]

# DESCRIPTION

*dynsubd* runs the test that _FILE_ describes, on a Comedi card or on a simulated
rig, and takes commands from *dsctl*(1). It stays in the foreground. Once the
loop ticks, it prints a line that begins with "ready". It is then idle: the test
begins with *dsctl start*.

# OPTIONS

*--config* _FILE_
	The test; see *dynsub.yaml*(5). Every error in it is reported at once.

*--set* _NAME=VALUE_
	Use this value in place of the file's. The value *null* removes the key.

*--socket* _PATH_
	Listen here. The default is DYNSUB_SOCKET, or else a socket under *FILES*.

*--bench-dir* _DIR_
	Look for bench files here.

*--wait-for-card*
	If the card is missing, busy or broken, begin in a fault rather than exit.
	*dsctl reset* then tries to open it.

*--make-safe*
	Give the outputs that a dead daemon left on a card their safe actions, and
	exit. It does nothing if that daemon had no card or ended cleanly, and
	refuses while a daemon has the socket. Under systemd it also notes how that
	daemon ended, for the next one's *dsctl status*.

*--guardian*
	Not for use by hand: the daemon starts its guardian so.

*--help*, *--version*
	Print the usage or the version.

# STATES

*idle*
	Inputs are read and filters run. *start* leads to running.

*running*
	Each position output matches its sensor, the enable line rises, the output
	slews to its centre, and the test fades in. A PID takes over as the line rises
	if its output is kept after a stop, and otherwise with the test. *stop* leads
	to stopping.

*stopping*
	The test fades out, and the daemon becomes idle. An output that a PID holds
	stays under it until *dsctl stop --release*.

*fault*
	A trip, *estop*, a failure of the card, or more than *loop.max_late* late
	ticks in a row on a card leads here from any state. Each output takes its
	safe action. The first cause is kept until *reset*, which also reopens a card
	that has failed.

At each fault the daemon saves the 10 s before it and 2 s after as a run named
fault-TIME, also with logging off.

Trips and safe actions are software. They are no substitute for a wired
emergency stop and the drive's own limits.

# REAL TIME

The loop runs under SCHED_FIFO at *loop.priority*, pinned to *loop.cpu*, with the
daemon's memory locked. Without the rights for that, the simulated rig runs
anyway and *dsctl status* says so, but a card is refused. The service has those
rights. For a daemon of your own, put these lines in
_/etc/security/limits.d/dynsub.conf_ and log in again:

```
@dynsub - rtprio 99
@dynsub - memlock unlimited
```

The thread that answers clients runs under SCHED_RR at priority 1, so that an
*estop* does not wait for ordinary work. It is an ordinary thread itself while
clients keep it busy for more than half of the time, if it shares the loop's
processor, or if *loop.priority* is 1.

Use a PREEMPT_RT kernel with hardware.

# THE SERVICE

```
# systemctl start dynsub
# adduser alice dynsub
# journalctl -u dynsub
```

The service runs as the user dynsub, and takes commands from members of the
group dynsub. It records every test. Its watchdog is fed only while the loop
ticks. However the daemon ends, systemd then runs *dynsubd --make-safe*.

The daemon opens no path that it receives on its socket. A test from *dsctl load*
can name a bench only by its bare name, and can only tighten that bench's limits.

# WHEN IT DIES

A card keeps its outputs when a process dies. So a daemon on a card has a child,
*ds-guardian*, which then gives the outputs their safe actions, with or without
systemd. If that is killed too, *--make-safe* does it, and so does the next
daemon on the same socket, before it reads its test.

If the loop on a card has not ticked for 2 s, the daemon ends itself.

Outside the service its messages go to standard error. They are dropped while
that takes no more, since a paused terminal must not hold up *dsctl estop*.

# SIGNALS

SIGTERM, SIGINT, SIGHUP and SIGQUIT bring the outputs to rest, close the open run
and end the daemon. SIGTSTP is blocked, since it would freeze the outputs.

# EXIT STATUS

*0*
	It ended cleanly.

*1*
	It failed: for example, the card cannot be opened or the socket is in use.

*2*
	The command line is wrong.

*78*
	The test or its bench file is wrong, or the bench does not fit the card. The
	service is not restarted.

# ENVIRONMENT

*DYNSUB_PLUGIN_DIR*
	A folder of plug-ins that clients may load by bare name, by its absolute
	path. It is searched before the installed folder.

# FILES

_@sysconfdir@/dynsub/dynsub.yaml_
	The service's test.

_@sysconfdir@/dynsub/benches_
	Bench files.

_@pkgdatadir@_
	Tests to start from.

_/var/lib/dynsub/runs_
	The service's runs, in a folder for each user; see *dsctl fetch* and
	*dsctl remove*. Any other daemon keeps them in *log.directory*.

_/run/dynsub/dynsub.sock_
	The service's socket, which speaks JSON-RPC 2.0, a message a line.

_$XDG_RUNTIME_DIR/dynsub.sock_
	Any other daemon's socket. Without that variable it is
	_/tmp/dynsub-UID/dynsub.sock_.

_SOCKET.bench_
	While a card is open, the copy of its bench from which *--make-safe* acts.

_SOCKET.last_
	How the last daemon ended, and who has claimed the rig.

_SOCKET.lock_, _SOCKET.guardian_
	Locked by the daemon, and by its guardian.

# SEE ALSO

*dsctl*(1), *dynsub.yaml*(5)
