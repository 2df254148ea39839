dsctl(1) "dynsub @VERSION@"

# NAME

dsctl, dynsubctl - command the dynsub real-time controller

# SYNOPSIS

*dsctl* _COMMAND_ [_ARGUMENT_]... [_OPTION_]...

# DESCRIPTION

*dsctl* starts, tunes, records and stops the test that *dynsubd*(8) runs. It
also checks and simulates test files, and plots runs, without a daemon.
*dynsubctl* is the same program, for systems where another package has a dsctl.

```
$ dsctl log start --name first
$ dsctl start
$ dsctl set kappa1 0.4
$ dsctl kick
$ dsctl wait 5s
$ dsctl stop
$ dsctl log stop
```

A parameter's name is its path in the test file, such as *loop.rate*;
*dynsub.yaml*(5) has them all, and their short names. A bare number is in SI
units. A unit may follow it, in the same word or the next: 18ms, 18 ms, 5 kHz. A
wrong dimension is an error. A negative number is never taken for an option, and
nor is anything after *--*.

# OPTIONS

Every command takes these, before or after its name. A command's own options
follow its name, as in *--width 20ms* or *--width=20ms*.

@COMMON_OPTIONS@

@COMMANDS@

# JSON

With *--json* a command prints one object, of a fixed shape. Numbers are in SI
units, lists are always arrays, and a value that is missing is null. Later
releases may add members.

A failure goes to standard output too, with the same exit status as otherwise.
Its object has *error*, a message, and *errors*, an array of at least one
problem, each with *file*, *line*, *name*, *value*, *message* and *text*.

# EXIT STATUS

*0*
	Done.

*1*
	Failed or refused. A refused *set* or *load* has changed nothing.

*2*
	The command line is wrong. Nothing was sent.

*3*
	The daemon cannot be reached, has died, or has not answered within 5 s (60 s
	for *load* and *log*). Waits and streams have no time limit.

# ENVIRONMENT

*DYNSUB_PLUGIN_DIR*
	A folder of plug-ins that you trust, by its absolute path. A bare name is
	sought there before the installed folder.

*DYNSUB_SOCKET*
	The daemon's socket, unless *--socket* names it.

# FILES

_$XDG_RUNTIME_DIR/dynsub.sock_
	The socket of your own daemon, which is tried first. Without that variable
	it is _/tmp/dynsub-UID/dynsub.sock_.

_/run/dynsub/dynsub.sock_
	The service's socket. It is open to the group dynsub.

# SEE ALSO

*dynsubd*(8), *dynsub.yaml*(5)
