"""Checks of esn-plot that need an XML parser or a pseudo-terminal.

usage: plot.py hostile | terminal
"""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from pathlib import Path
from xml.etree import ElementTree

NAMES = [
    "`touch ran`",
    "$(touch ran); touch ran",
    '"; system("touch ran"); #',
    "'; system('touch ran'); #",
    "a\n!touch ran\nb",
    "e\r\nsystem 'touch ran'",
    "@GPVAL_TERM a_b^c {/Bold x} ~a &{b}",
    'back\\slash \\101 "7 \\U+221E %s%n \\',
    "<script>&amp; &#x41; &#xZ ]]> --> </text>",
    "\x1b[2J\x9b débit 流量",
]


def shown(text):
    return " ".join(re.sub("[\0-\x1f\x7f-\x9f]", " ", text).replace("\u2060", "").split())


def hostile():
    for name in NAMES:
        rows = [{"id": name, name: i, f"{name}_pred": i + 1} for i in range(3)]
        text = "".join(json.dumps(row) + "\n" for row in rows).encode()
        heading = shown(f"{name}: {name} of {name}")
        command = ["esn-plot", "--key", "id", "--only", name, "--title", name]
        path = Path("|" + name.replace("/", "") + ".svg")
        subprocess.run([*command, "-o", path], input=text, check=True)
        labels = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
        assert heading in [shown("".join(label.itertext())) for label in labels], name
        path.unlink()
        picture = subprocess.check_output([*command, "--size", "200x10"], input=text).decode()
        assert shown(picture.split("\n")[0]) == heading and "\x1b" not in picture, picture
        assert not os.listdir(), name


def on_terminal(*options, **environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 16, 120, 0, 0))
    status = subprocess.run(
        ["esn-plot", *options],
        input=b"y,y_pred\n1,2\n2,1\n3,3\n",
        stdout=theirs,
        stderr=theirs,
        env={"PATH": os.environ["PATH"], "TERM": "xterm", **environment},
        check=False,
    ).returncode
    os.write(theirs, b"END")
    seen = b""
    while not seen.endswith(b"END"):
        seen += os.read(ours, 4096)
    return status, seen.decode().removesuffix("END")


def terminal():
    status, picture = on_terminal(NO_COLOR="1")
    lines = picture.splitlines()
    assert status == 0 and "\x1b" not in picture
    assert 110 < max(map(len, lines)) <= 120 and 12 <= len(lines) <= 14, picture
    assert on_terminal()[1].endswith("\x1b[0m\r\n")
    status, message = on_terminal("--type", "png")
    assert status == 2 and "terminal" in message


{"hostile": hostile, "terminal": terminal}[sys.argv[1]]()
