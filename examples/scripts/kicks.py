"""Kicks the rig at each value of a parameter, records it all, and prints how the motion decays.

With the daemon on arm-hybrid.yaml:  python3 kicks.py model.y kappa1 0 0.2 0.4
"""

import argparse
import sys

from client import Client, Json, Refused, socket_path

RUNNING, FADING, GAP = 8, 16, 128  # of a row's flags


def warn(result: Json) -> None:
    for warning in result["warnings"]:
        print("warning:", warning, file=sys.stderr)


def kick(daemon: Client, ticks: int) -> list[float]:
    """The size of the streamed signal on each of that many ticks from a kick."""
    first = daemon.call("kick")["tick"]
    sizes: list[float] = []

    for tick, _, flags, value in daemon.rows():
        if tick < first:
            continue
        if flags & (RUNNING | FADING) != RUNNING or value is None:
            fault = daemon.call("wait", settled=True)["fault"]
            raise Refused(f"fault: {fault['reason']}" if fault else "the test was stopped")
        if flags & GAP:
            raise Refused("rows were lost, and any peak in them")

        sizes.append(abs(value))
        if len(sizes) == ticks:
            break
    return sizes


def measure(daemon: Client, signal: str, name: str, values: list[str], duration: float) -> None:
    if (state := daemon.call("status")["state"]) != "idle":
        raise Refused(f"the rig must be idle, but its state is {state}")

    with daemon.lease("kicks.py"):
        before = daemon.call("get", name=name)["value"]
        stream = daemon.call("stream", signals=[signal])
        ticks = max(round(duration * stream["rate"]), 4)
        warn(daemon.call("log.start"))
        warn(daemon.call("start"))

        print(f"{name}\tpeak\tlast quarter's", flush=True)
        for value in values:
            warn(daemon.call("set", values={name: value}))
            daemon.call("wait", settled=True)
            sizes = kick(daemon, ticks)
            print(f"{value}\t{max(sizes):.6g}\t{max(sizes[-(ticks // 4):]):.6g}", flush=True)

        daemon.call("stop")
        daemon.call("wait", settled=True)
        print("recorded", daemon.call("log.stop")["path"])
        daemon.call("set", values={name: before})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("signal")
    parser.add_argument("parameter")
    parser.add_argument("values", nargs="+", help="in SI, or with a unit: 18ms")
    parser.add_argument("--duration", type=float, default=3, help="seconds after each kick")
    given = parser.parse_args()

    try:
        measure(Client(socket_path()), given.signal, given.parameter, given.values, given.duration)
    except Refused as refusal:
        sys.exit(f"kicks.py: {refusal}")
    except OSError as error:
        sys.exit(f"kicks.py: no daemon at {socket_path()}: {error}")
    except KeyboardInterrupt:
        sys.exit("kicks.py: interrupted; the daemon stops the test and puts the settings back")


if __name__ == "__main__":
    main()
