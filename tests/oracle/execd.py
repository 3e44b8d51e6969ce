"""usage: execd.py CONFIG < POINTS

Treats a processor's command as Telegraf's execd plugin does: no shell, a pipe each way, and at the
end a closed stdin and five seconds' grace. It is stricter, and wants each point answered at once.
"""

import select
import subprocess
import sys

import tomllib

GRACE_SECONDS = 5

with open(sys.argv[1], "rb") as file:
    (stanza,) = tomllib.load(file)["processors"]["execd"]

child = subprocess.Popen(stanza["command"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
try:
    for point in sys.stdin.buffer:
        assert point.split(b",")[0].decode() in stanza["namepass"], point
        child.stdin.write(point)
        child.stdin.flush()
        assert select.select([child.stdout], [], [], 10)[0], f"no answer to {point}"
        sys.stdout.buffer.write(child.stdout.readline())
    rest, _ = child.communicate(timeout=GRACE_SECONDS)
    assert (child.returncode, rest) == (0, b""), (child.returncode, rest)
finally:
    child.kill()
