"""make-parameters.py REFERENCE SOURCE: prints the manual dynsub.yaml(5) as docs/parameters.md.

REFERENCE is the program man/reference, which fills SOURCE in from the parameter tables.
"""

import re
import subprocess
import sys

HEAD = """# Parameter reference

This page lists every key of a test file, a bench file and a plan. It is the manual page
`dynsub.yaml(5)`, generated from the tables that the programs themselves read.
"""
TABLE = "| key | allows | meaning |\n|---|---|---|\n"
PATHS = {"@sysconfdir@": "/etc", "@pkgdatadir@": "/usr/share/dynsub"}


def inline(text: str) -> str:
    """Turns scdoc's bold and underlined text into code, and keeps all else as plain text."""
    def convert(match: re.Match[str]) -> str:
        if match[1] == "_" and " " in match["marked"]:
            return f"*{match['marked']}*"
        if match["marked"]:
            return "`" + match["marked"].replace("\\", "") + "`"
        character = match[0][-1]
        return "\\" + character if character in "*|<[`\\" else character

    pattern = r"\\.|(?<!\w)([*_])(?P<marked>(?:\\.|[^\\])+?)\1|[|<\[`]"
    return re.sub(pattern, convert, text).replace("` `", " ").replace("`(", "` (")


def heading(marks: str, title: str) -> str:
    return f"#{marks} {title.capitalize() if title.isupper() else title}"


def paragraph(text: str) -> str:
    if match := re.fullmatch(r"(#+) (.*)", text):
        return heading(match[1], match[2])
    if match := re.fullmatch(r"(\*\S+\*) \((.*)\)\n\t(.*)", text):
        return "| " + " | ".join(inline(cell) for cell in match.groups()) + " |"
    if match := re.fullmatch(r"\*(.*?)\*\n\t(.*)", text, re.S):
        return f"- **{match[1]}**: " + inline(match[2]).replace("\t", "  ")
    if text.startswith("```"):
        return ("```yaml\nformat: 1" if ": {" in text else "```text") + text[3:]
    return inline(text)


def main(reference: str, source: str) -> None:
    with open(source, encoding="utf-8") as file:
        text = subprocess.check_output([reference], stdin=file, encoding="utf-8")
    for name, path in PATHS.items():
        text = text.replace(name, path)

    page, in_table = HEAD, False
    body = text[text.index("# DESCRIPTION"):text.index("# SEE ALSO")].strip()
    for part in re.split(r"\n\n+", body):
        converted = paragraph(part)
        is_row = converted.startswith("| ")
        if not (is_row and in_table):
            page += "\n" + (TABLE if is_row else "")
        page += converted + "\n"
        in_table = is_row
    sys.stdout.buffer.write(page.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
