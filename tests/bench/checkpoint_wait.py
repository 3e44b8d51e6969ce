"""usage: checkpoint_wait.py [TOOL [KEYS]]

The longest wait of a live row while the esn tools from PATH checkpoint their keys. Writes its data
in the current folder. A virtual machine may stand still while its disk is busy, so the last column
says how late this script woke from its own pauses between rows.
"""

import gc
import itertools
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

Service = subprocess.Popen[bytes]

CHECKPOINTS = 3
FILLING_ROUNDS = 2  # A key's first rows may have no answer.
PAUSE_SECONDS = 0.001
START = 1_700_000_000
TRAIN = """
esn-signal tanks >train.csv
esn-gen -q --units 300 --inputs u --calibrate train.csv >spec
esn-run -q spec train.csv | esn-fit -q --target y >readout
esn-run -q spec train.csv | esn-fit -q --target u --horizon 1 --washout 0 >ahead
"""
OPTIONS = "-q --key id --key-memory 2G --state state --state-every 300ms"
# Each one's own arguments, and its keys. One of esn-watch's is as large as eleven of esn-apply's.
SERVICES = [
    ("esn-apply", "readout", 60_000),
    ("esn-run", "spec", 60_000),
    ("esn-forecast", "--from 1 ahead", 60_000),
    ("esn-resample", "--time time --every 1s", 60_000),
    ("esn-watch", "--inputs u", 6_000),
    ("esn-watch", "--inputs u", 60_000),
]


def rows(keys: int) -> Iterator[bytes]:
    """The keys take turns, and each round is a second later."""
    for number in itertools.count():
        second, key = divmod(number, keys)
        yield b"k%d,%d,0.%d\n" % (key, START + second, number % 7)


def send(service: Service, text: bytes) -> None:
    assert service.stdin
    service.stdin.write(text)
    service.stdin.flush()


def answers_within(service: Service, seconds: float) -> bool:
    assert service.stdout
    ready = select.select([service.stdout], [], [], seconds)[0]
    return bool(ready and os.read(service.stdout.fileno(), 1 << 20))


def fill(service: Service, text: bytes) -> None:
    sender = threading.Thread(target=send, args=(service, text))
    sender.start()
    while answers_within(service, 0.5) or sender.is_alive():
        pass


def wait_for(service: Service, row: bytes) -> float:
    start = time.perf_counter()
    send(service, row)
    if not answers_within(service, 30):
        raise RuntimeError(f"{service.args!r} gave no answer")
    return time.perf_counter() - start


def oversleep() -> float:
    start = time.perf_counter()
    time.sleep(PAUSE_SECONDS)
    return time.perf_counter() - start - PAUSE_SECONDS


def measure(command: list[str], keys: int) -> tuple[int, float, float]:
    """The checkpoint's bytes, the longest wait and the longest oversleep."""
    state = Path("state")
    state.unlink(missing_ok=True)
    pipe, feed = subprocess.PIPE, rows(keys)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as service:
        fill(service, b"id,time,u\n" + b"".join(itertools.islice(feed, FILLING_ROUNDS * keys)))
        # esn-resample has held the rows so far, as it would a file's, and now takes them in.
        wait_for(service, next(feed))
        fill(service, b"")
        wait, late, saves = 0.0, 0.0, set[int]()
        while len(saves) <= CHECKPOINTS:
            wait = max(wait, wait_for(service, next(feed)))
            late = max(late, oversleep())
            saves.add(state.stat().st_mtime_ns if state.exists() else 0)
        service.kill()
    size = state.stat().st_size
    for file in Path().glob("state*"):
        file.unlink()
    return size, wait, late


def main() -> None:
    gc.disable()
    subprocess.run(["sh", "-ec", TRAIN], check=True)
    chosen = [
        (tool, arguments, int(sys.argv[2]) if sys.argv[2:] else keys)
        for tool, arguments, keys in SERVICES
        if sys.argv[1:2] in ([], [tool])
    ]
    print("| tool | keys | checkpoint, MB | longest wait of a row, ms | of the machine, ms |")
    print("| --- | --- | --- | --- | --- |")
    for tool, arguments, keys in dict.fromkeys(chosen):
        size, wait, late = measure(f"{tool} {OPTIONS} {arguments}".split(), keys)
        figures = f"{size / 1e6:,.0f} | {1000 * wait:.1f} | {1000 * late:.1f}"
        print(f"| `{tool}` | {keys:,} | {figures} |", flush=True)
    print()


if __name__ == "__main__":
    main()
