"""Holds README.md and the pages of docs/ to the programs, and reports in TAP.

docs/contributing.md explains the marks that steer it. DS_PAGES="tutorial guard" picks some pages.
"""

import functools
import json
import os
import pathlib
import re
import subprocess
import sys

import page_source
import session

SOURCE = pathlib.Path(os.environ["DS_SOURCE"])
BUILD = pathlib.Path(os.environ["DS_BUILD"])
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
LANGUAGES = ("sh", "console", "python", "yaml", "json", "matlab", "c", "text")
COMMON_OPTIONS = {"--json", "--socket", "--help", "--version"}


@functools.cache
def command_table():
    listed = json.loads(subprocess.check_output([BUILD / "ctl/dsctl", "--help", "--json"]))
    return {command["name"]: {argument["option"] for argument in command["arguments"]}
            for command in listed["commands"]}


def check_dsctl_lines(text):
    """Each dsctl command in `text` is in the command table, and takes the options given."""
    text = re.sub(r"\\\n|(?<= )'[^'\n]*'|\"[^\"\n]*\"", " ", text)
    for line in re.findall(r"(?<![\w./-])dsctl +([a-z][^\n;&|#)]*)", text):
        words = line.split()
        name = " ".join(words[:2]) if " ".join(words[:2]) in command_table() else words[0]
        assert name in command_table(), f"dsctl {line}: there is no such command"
        unknown = set(re.findall(r" (--[a-z-]+)", line)) - command_table()[name] - COMMON_OPTIONS
        assert not unknown, f"dsctl {line}: it does not take {sorted(unknown)}"


def check_links(page):
    for link in page_source.links(page):
        if re.match("https?:", link):
            continue
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{link}: no such file"
        assert not anchor or anchor in page_source.anchors(target), f"{link}: no such heading"


def check_nothing_escapes(page):
    """No command stands where it would be neither run nor marked."""
    stray = re.search(r"(?m)\n\n {4,}(\$ |dsctl |dynsubd |sudo |\./dev ).*|^ *(<!--|```).*",
                      page_source.prose(page))
    assert not stray, f"this belongs in a fenced block, or just above one: {stray[0].strip()}"

    for block in page_source.blocks(page):
        assert block.language in LANGUAGES, f"{block.place}: name one of {LANGUAGES}"
        if block.language == "text":
            assert not re.search(r"(?m)^(\$ |dsctl [a-z]|sudo )", block.text), \
                f"{block.place}: commands belong in an sh or console block"
        if block.language in ("sh", "console") and "not run" not in block.marks:
            for command, _ in block.commands():
                assert not re.search(r"(?m)(^|[;&|] *)(sudo|apt|systemctl|ssh|\./dev) ", command), \
                    f"{block.place}: a test may not run this; mark it as not run, and say why"


def check_page(page):
    blocks = page_source.blocks(page)

    check_nothing_escapes(page)
    check_links(page)
    for span in page_source.code_spans(page):
        check_dsctl_lines(span)
    for block in blocks:
        if block.language in ("sh", "console"):
            check_dsctl_lines("".join(command for command, _ in block.commands()))
    session.run(blocks)


def check_index():
    linked = {link.partition("#")[0] for link in page_source.links(SOURCE / "docs/README.md")}
    left_out = {page.name for page in PAGES} - linked - {"README.md"}
    assert not left_out, f"docs/README.md leaves out {sorted(left_out)}"


def check_parameters():
    made = subprocess.check_output([sys.executable, SOURCE / "tools/make-parameters.py",
                                    BUILD / "man/reference", SOURCE / "man/dynsub.yaml.5.scd"])
    assert made == (SOURCE / "docs/parameters.md").read_bytes(), \
        "docs/parameters.md is out of date: run 'make -C build update-docs'"


def check_the_checks():
    """A page that is wrong in any of these ways must fail."""
    echo = "$ echo 'gain 0.438 at 8 Hz'\n"
    for language, text, marks in [
        ("sh", "false\ntrue\n", {}),
        ("sh", "false && true\n", {}),
        ("sh", "true\n", {"exit status": "1"}),
        ("sh", "true --out never.png\n", {}),
        ("console", echo + "gain 0.44 at 8 Hz\n", {}),
        ("console", echo + "delay 1 at 8 Hz\n", {"numbers vary": ""}),
        ("python", "raise ValueError\n", {}),
        ("yaml", "format: 1\nloop: {rate: 1 kg}\n", {}),
        ("yaml", "loop: {rate: 1 kg}\n", {"part of": "conf/arm.yaml"}),
    ]:
        assert verdict(session.run, [page_source.Block("here", language, text, marks)]), text
    for line in ("dsctl strat", "dsctl log start --nmae a"):
        assert verdict(check_dsctl_lines, line), line


def verdict(check, *arguments):
    """What is wrong, or None."""
    try:
        check(*arguments)
    except (AssertionError, subprocess.SubprocessError) as error:
        return str(error)
    return None


def main():
    chosen = os.environ.get("DS_PAGES", "").split()
    tests = [(str(page.relative_to(SOURCE)), check_page, page) for page in PAGES
             if not chosen or page.stem in chosen]
    if not chosen:
        tests += [("the index lists every page", check_index),
                  ("the parameter reference is current", check_parameters),
                  ("a wrong page fails", check_the_checks)]

    print(f"1..{len(tests)}", flush=True)
    for number, (name, *call) in enumerate(tests, 1):
        try:
            problem = verdict(*call)
        except session.Skip as reason:
            name, problem = f"{name} # SKIP {reason}", None
        print(f"{'ok' if problem is None else 'not ok'} {number} {name}")
        print("".join(f"# {line}\n" for line in (problem or "").splitlines()), end="", flush=True)


if __name__ == "__main__":
    main()
