"""usage: resample.py [ROWS [uneven]]

Times esn-resample, from PATH, beside pandas on sorted long rows.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SENSORS = 20
REPEATS = 3
OURS = ["esn-resample", "--time", "time", "--long", "sensor,value", "--every", "15m", "long.csv"]
PEER = """
import sys, time
import pandas as pd
start = time.perf_counter()
rows = pd.read_csv("long.csv", parse_dates=["time"])
wide = rows.pivot_table(index="time", columns="sensor", values="value")
steps = wide.resample("15min", origin="epoch").mean()
print(time.perf_counter() - start, file=sys.stderr)
steps.to_csv(sys.stdout)
"""


def write_rows(count: int, uneven: bool) -> None:
    """Every sensor reports every ten seconds: all at once, or else each at a time of its own."""
    rng = np.random.default_rng(1)
    names = np.array([f"sensor.room_{i:02}" for i in range(SENSORS)])
    with open("long.csv", "w") as file:
        file.write("time,sensor,value\n")
        for first in range(0, count, 1_000_000):
            row = np.arange(first, min(count, first + 1_000_000))
            times = np.datetime64("2025-01-01T00:00:00") + row // SENSORS * 10
            if uneven:
                times = times + (row % SENSORS * 500 + rng.integers(0, 500, len(row))).astype(
                    "m8[ms]"
                )
            cells = zip(
                times.astype(str), names[row % SENSORS], rng.normal(20, 5, len(row)), strict=False
            )
            file.writelines(f"{time},{name},{value:.2f}\n" for time, name, value in cells)


def measure(command: list[str], output: str) -> list[float]:
    """What it prints on stderr, then elapsed, user and system seconds, and peak KiB."""
    with open(output, "w") as file:
        timed = ["time", "-f", "%e %U %S %M", *command]
        done = subprocess.run(timed, stdout=file, stderr=subprocess.PIPE, text=True, check=True)
    return [float(word) for word in done.stderr.split()]


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_rows(count, "uneven" in sys.argv)
        ours = min(measure(OURS, "ours.csv") for _ in range(REPEATS))
        peer = min(measure([sys.executable, "-c", PEER], "peer.csv") for _ in range(REPEATS))
        tables = [pd.read_csv(name, index_col=0) for name in ("ours.csv", "peer.csv")]
        np.testing.assert_allclose(tables[0], tables[1], 1e-12)
        print(f"{count} rows, {Path('long.csv').stat().st_size / 1e6:.0f} MB, best of {REPEATS}")
    for name, seconds, (user, system, peak) in (
        ("esn-resample", ours[0], ours[1:]),
        (f"pandas {pd.__version__}", peer[0], peer[2:]),
    ):
        print(f"{name}: {seconds:.2f} s ({user + system:.2f} s of CPU), {peak / 1024:.1f} MiB")
    print(f"{peer[0] / ours[0]:.1f} times as fast, not counting pandas' import and output")


if __name__ == "__main__":
    main()
