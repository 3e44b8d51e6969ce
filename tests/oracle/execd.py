"""usage: execd.py CONFIG < POINTS

Treats points as Telegraf's clone and execd processors do. For execd that is no shell, a pipe each
way, points lost while the command is down, and at the end a closed stdin and five seconds' grace.
It is stricter, and wants each point answered at once and each message marked with its level.
"""

import contextlib
import os
import select
import subprocess
import sys

import tomllib

GRACE_SECONDS = 5

with open(sys.argv[1], "rb") as file:
    processors = tomllib.load(file)["processors"]
(clone,), (execd,) = processors["clone"], processors["execd"]
assert clone["order"] < execd["order"]

pipe = subprocess.PIPE
child = subprocess.Popen(execd["command"], stdin=pipe, stdout=pipe, stderr=pipe)


def answer(point):
    with contextlib.suppress(BrokenPipeError):
        os.write(child.stdin.fileno(), point.encode())
    assert select.select([child.stdout], [], [], 10)[0], f"no answer to {point}"
    return child.stdout.readline().decode()


try:
    for point in sys.stdin:
        name, rest = point.split(",", 1)
        for each in [name, clone["name_override"]] if name in clone["namepass"] else [name]:
            line = f"{each},{rest}"
            sys.stdout.write(answer(line) if each in execd["namepass"] else line)
    rest, messages = child.communicate(timeout=GRACE_SECONDS)
    assert rest == b"", rest
    assert all(line[:3] in (b"E! ", b"W! ", b"I! ") for line in messages.splitlines()), messages
    sys.stderr.buffer.write(messages)
    sys.exit(child.returncode)
finally:
    child.kill()
