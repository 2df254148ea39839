"""Reads a page of the manual: its fenced blocks with their marks, and its prose."""

import dataclasses
import re

MARKS = ("not run", "before", "edit", "exit status", "numbers vary", "save as", "part of")
PIECE = re.compile(r"^(?P<marks>(?: *<!--(?:(?!-->).)*-->\n)*)"
                   r"(?P<indent> *)```(?P<language>\w*)\n(?P<text>.*?)^(?P=indent)```$",
                   re.M | re.S)


@dataclasses.dataclass
class Block:
    place: str
    language: str
    text: str
    marks: dict

    def commands(self):
        """Pairs of a command and the lines of output that are shown for it."""
        if self.language != "console":
            return [(self.text, [])]
        before, *parts = re.split(r"^\$ ", self.text, flags=re.M)
        assert not before, f"{self.place}: a console block begins with '$ '"
        parts = [re.match(r"((?:.*\\\n)*.*\n)((?:.|\n)*)", part).groups() for part in parts]
        return [(command, shown.splitlines()) for command, shown in parts]


def read_marks(place, comments):
    marks = {}
    for comment in re.findall(r"<!--(.*?)-->", comments, re.S):
        name, _, value = (part.strip() for part in comment.partition(":"))
        assert name in MARKS, f"{place}: '{name}' is none of the marks {MARKS}"
        assert value or name == "numbers vary", f"{place}: the mark '{name}' is empty"
        marks[name] = f"{marks[name]}\n{value}" if name in marks else value
    return marks


def blocks(page):
    text = page.read_text()
    found = []
    for piece in PIECE.finditer(text):
        line = text.count("\n", 0, piece.start("language")) + 1
        place = f"{page.name}:{line}"
        body = re.sub(f"(?m)^{piece['indent']}", "", piece["text"])
        found.append(Block(place, piece["language"], body, read_marks(place, piece["marks"])))
    return found


def prose(page):
    return PIECE.sub("", page.read_text())


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
