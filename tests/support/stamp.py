"""Prints the program, the command and the source from a picture's metadata, one a line."""

import pathlib
import re
import struct
import sys
import xml.etree.ElementTree as ElementTree
import zlib


def png(data):
    texts, place = {}, 8
    while place < len(data):
        size, = struct.unpack_from(">I", data, place)
        chunk = data[place + 4:place + 8 + size]
        assert struct.unpack_from(">I", data, place + 8 + size) == (zlib.crc32(chunk),)
        if chunk.startswith(b"iTXt"):
            key, *_, text = chunk[4:].decode().split("\0")
            texts[key] = text
        place += size + 12
    return [texts[key] for key in ("Software", "Description", "Source")]


def svg(data):
    root = ElementTree.fromstring(data)
    return [root.findtext(".//{http://purl.org/dc/elements/1.1/}" + key)
            for key in ("creator", "description", "source")]


def pdf(data):
    """Goes from the end of the file to the last table, and from that to the information."""
    table = data[int(data.split()[-2]):]
    number = re.search(rb"/Info (\d+)", table)[1]
    info = data[int(re.match(rb"(?s)xref\n.*?\n%s 1\n(\d+)" % number, table)[1]):]
    assert info.startswith(number + b" 0 obj")
    return [bytes.fromhex(re.search(key + rb" <(\w+)>", info)[1].decode()).decode("utf-16")
            for key in (b"/Creator", b"/Subject", b"/Keywords")]


if __name__ == "__main__":
    path = pathlib.Path(sys.argv[1])
    print("\n".join({".png": png, ".svg": svg, ".pdf": pdf}[path.suffix](path.read_bytes())))
