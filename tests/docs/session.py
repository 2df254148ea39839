"""Runs the blocks of one page in one shell, and holds their output against the page."""

import os
import pathlib
import re
import shlex
import signal
import subprocess
import tempfile

SCENE = pathlib.Path(__file__).resolve().with_name("scene.bash")
NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
INTERPRETERS = {"python": "python3 -c", "matlab": "octave-cli --norc --eval"}
TIME_LIMIT = 280
SKIPPED = 77


class Skip(Exception):
    """This host cannot run the page."""


def saving(name, text):
    return f"printf %s {shlex.quote(text)} >{shlex.quote(name)}"


def sections(text):
    """A YAML file's text by its top-level keys."""
    return {part.split(":")[0]: part for part in re.findall(r"(?m)^\w.*\n(?: .*\n|\n)*", text)}


def checking(block):
    """The command that checks a YAML block, if it is a whole file or names one that it fits."""
    text = block.text
    if "part of" in block.marks:
        whole = pathlib.Path(os.environ["DS_SOURCE"], block.marks["part of"]).read_text()
        text = "".join((sections(whole) | sections(text)).values())

    keys = sections(text)
    if "format" not in keys:
        return ":"
    test = "conf/arm-hybrid.yaml" if "steps" in keys else ""
    return f"{saving('example.yaml', text)}\ndsctl check example.yaml {test}"


def edited(command, script):
    return subprocess.run(["sed", "-E", script], input=command, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def steps(block):
    """Pairs of shell code and the output that the page shows for it."""
    marks = block.marks
    found = [(marks["before"], [])] if "before" in marks else []
    if "save as" in marks:
        found.append((saving(marks["save as"], block.text), []))

    if "not run" in marks:
        return found
    if block.language == "yaml":
        return found + [(checking(block), [])]
    if block.language in INTERPRETERS and "save as" not in marks:
        program = edited(block.text, marks.get("edit", ""))
        return found + [(f"{INTERPRETERS[block.language]} {shlex.quote(program)}", [])]
    if block.language not in ("sh", "console"):
        return found

    for command, shown in block.commands():
        if "edit" in marks:
            command = edited(command, marks["edit"])
        found.append((re.sub(r"(?m)^dynsubd .*&( *#.*)?$", r"\g<0>\nawait_daemon", command), shown))
    if "exit status" in marks:
        command, shown = found.pop()
        allowed = marks["exit status"].replace(" or ", "|")
        found.append((f"status=0\n{{ {command}}} || status=$?\n[[ $status == @({allowed}) ]]",
                      shown))
    return found


def same_line(shown, printed, numbers_vary):
    """Blanks do not count, '...' stands for any text, and numbers may differ by 0.2 %."""
    def pattern(text):
        return f" ?({NUMBER.pattern})".join(re.escape(part.rstrip()) for part in NUMBER.split(text))

    shown = " ".join(shown.split())
    match = re.fullmatch(".*?".join(pattern(part.strip()) for part in shown.split("...")),
                         " ".join(printed.split()))
    wanted = NUMBER.findall(shown.replace("...", " "))
    return bool(match) and (numbers_vary or all(
        abs(float(a) - float(b)) <= 0.002 * abs(float(a)) for a, b in zip(wanted, match.groups())))


def missing_line(shown, printed, numbers_vary):
    """The first of the shown lines that was not printed in its turn, or None."""
    rest = iter(printed.splitlines())
    for line in shown:
        if line.strip(". ") and not any(same_line(line, other, numbers_vary) for other in rest):
            return line
    return None


def run_shell(script, folder):
    shell = subprocess.Popen(["bash", script], cwd=folder, stdin=subprocess.DEVNULL,
                             start_new_session=True)
    try:
        return shell.wait(TIME_LIMIT)
    except BaseException:
        os.killpg(shell.pid, signal.SIGKILL)
        raise


def check_pictures(folder, script):
    for name in re.findall(r"--(?:out|plot) ([\w./-]+\.png)", script):
        assert (folder / name).exists(), f"{name} was not drawn"
    for picture in folder.rglob("*.png"):
        assert picture.stat().st_size > 5000, f"{picture.name} is all but empty"


def run(blocks):
    turns = [(block, code, shown) for block in blocks for code, shown in steps(block)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch, "work")
        folder.mkdir()
        logs = [pathlib.Path(scratch, f"{number}.log") for number in range(len(turns))]
        script = f"source {shlex.quote(str(SCENE))}\n" + "".join(
            f"exec >>{shlex.quote(str(log))} 2>&1\n{code}\nrequire $?\n"
            for log, (_, code, _) in zip(logs, turns))
        pathlib.Path(scratch, "page.sh").write_text(script)

        status = run_shell(f"{scratch}/page.sh", folder)
        printed = [log.read_text(errors="replace") for log in logs if log.exists()]
        if status == SKIPPED:
            raise Skip(printed[-1].strip())
        assert printed or not turns, "the shell did not begin"
        if status != 0 or len(printed) < len(turns):
            block, code, _ = turns[len(printed) - 1]
            raise AssertionError(f"{block.place}: exit status {status}\n{code}\n{printed[-1]}")

        for (block, code, shown), text in zip(turns, printed):
            line = missing_line(shown, text, "numbers vary" in block.marks)
            assert line is None, f"{block.place}: {code}did not print\n{line}\nbut\n{text}"
        check_pictures(folder, script)
