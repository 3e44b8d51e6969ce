"""usage: scaling.py [WORD]

What ten times the fields or horizons cost the esn tools from PATH, with the same number of rows.
With WORD, only the cases whose label has it. Writes its data in the current folder.
"""

import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

Maker = Callable[[int], Iterator[str]]
Cost = tuple[float, int]  # Processor seconds, and peak KiB.

FIELDS = 400
HORIZONS = 200
ROWS = 100
SCORED_ROWS = 2_200  # So that even the furthest horizon is scored.
RUNS = 3
START = 1_700_000_000


def field_names(size: int) -> list[str]:
    return [f"s{i:04}" for i in range(size)]


def readings(size: int, shuffled: bool = True) -> Iterator[tuple[int, Iterator[tuple[str, str]]]]:
    rng = random.Random(1)
    values = [f"{rng.gauss(20, 5):.2f}" for _ in range(1000)]
    names = field_names(size)
    for row in range(ROWS):
        if shuffled:
            rng.shuffle(names)
        yield START + 60 * row, zip(names, rng.choices(values, k=size), strict=True)


def json_lines(size: int) -> Iterator[str]:
    for time, cells in readings(size):
        yield f'{{"time":{time},' + ",".join(f'"{name}":{value}' for name, value in cells) + "}"


def line_protocol(size: int) -> Iterator[str]:
    for time, cells in readings(size):
        yield "plant " + ",".join(f"{name}={value}" for name, value in cells) + f" {time}000000000"


def labelled(size: int) -> Iterator[str]:
    for time, cells in readings(size):
        yield f"time:{time}," + ",".join(f"{name}:{value}" for name, value in cells)


def csv(size: int) -> Iterator[str]:
    yield "time," + ",".join(field_names(size))
    for time, cells in readings(size, shuffled=False):
        yield f"{time}," + ",".join(value for _, value in cells)


def predictions(size: int) -> Iterator[str]:
    rng = random.Random(1)
    numbers = [repr(rng.gauss(20, 5)) for _ in range(10_000)]
    yield "y," + ",".join(f"y_pred_h{horizon + 1}" for horizon in range(size))
    for _ in range(SCORED_ROWS):
        first = rng.randrange(len(numbers) - size)
        yield ",".join(numbers[first : first + size + 1])


def forecast_table(size: int) -> Iterator[str]:
    """Two origins, a step apart, for each of several keys."""
    rng = random.Random(1)
    truths = [f"{rng.gauss(20, 5):.2f}" for _ in range(size + 2)]
    yield "id,origin,time,horizon,y,y_pred"
    for key, origin in (divmod(row, 2) for row in range(ROWS)):
        at = START + 60 * origin
        for step in range(1, size + 1):
            yield f"k{key},{at},{at + 60 * step},{step},{truths[origin + step]},{rng.gauss(20, 5)}"


# NAMES stands for the list of all the fields, and RULES for an option for each.
GEN = "esn-gen -q --units 20 --taps 0 --inputs NAMES --calibrate data"
TRAIN = f"""{GEN} >spec; esn-run -q spec data >states
esn-fit -q --washout 5 --target s0001 --horizon 1 states >readout"""
FIT = "esn-fit -q --washout 5 --ridge 1 --target NAMES --horizon 1 states"
APPLY = "esn-apply -q readout data"
RESAMPLE = "esn-resample -q --time time --every 5m RULES data"
WATCH = "esn-watch -q --time time data"

# What grows, its smaller size, the data's maker, and the jobs.
CASES: list[tuple[str, int, Maker, list[str]]] = [
    ("shuffled JSON fields", FIELDS, json_lines, [GEN, FIT, APPLY, RESAMPLE, WATCH]),
    ("shuffled line protocol fields", FIELDS, line_protocol, [APPLY]),
    ("shuffled name:value fields", FIELDS, labelled, [APPLY]),
    ("CSV columns", FIELDS, csv, [APPLY, RESAMPLE, WATCH]),
    ("horizons in a forecast table", HORIZONS, forecast_table, ["esn-score -q --by horizon data"]),
    ("horizons in CSV columns", HORIZONS, predictions, ["esn-score -q data"]),
]


def prepare(size: int, make: Maker, jobs: list[str]) -> Path:
    folder = Path(f"{make.__name__}-{size}")
    folder.mkdir(exist_ok=True)
    with open(folder / "data", "w") as file:
        file.writelines(line + "\n" for line in make(size))
    if APPLY in jobs or FIT in jobs:
        subprocess.run(["sh", "-ec", with_names(TRAIN, size)], cwd=folder, check=True)
    return folder


def with_names(job: str, size: int) -> str:
    names = field_names(size)
    rules = " ".join(f"--by {name}=max" for name in names)
    return job.replace("NAMES", ",".join(names)).replace("RULES", rules)


def measure(job: str, folder: Path) -> Cost:
    """A direct child's peak would include Python's own."""
    timed = ["time", "-o", "peak", "-f", "%M", *job.split()]
    with subprocess.Popen(timed, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{job[:60]} failed")
    return usage.ru_utime + usage.ru_stime, int((folder / "peak").read_text())


def least_costs(job: str, folders: dict[int, Path]) -> list[Cost]:
    """The sizes take turns, so that a busy spell spoils both alike."""
    runs = [
        [measure(with_names(job, size), at) for size, at in folders.items()] for _ in range(RUNS)
    ]
    return [min(costs) for costs in zip(*runs, strict=True)]


def costs(word: str = "") -> Iterator[tuple[str, list[Cost]]]:
    for what, small, make, jobs in CASES:
        sizes = small, 10 * small
        labels = {job: f"`{job.split()[0]}`, {small} to {sizes[1]:,} {what}" for job in jobs}
        jobs = [job for job in jobs if word in labels[job]]
        folders = {size: prepare(size, make, jobs) for size in sizes if jobs}
        for job in jobs:
            yield labels[job], least_costs(job, folders)


def main() -> None:
    print("| work | processor time, ms | times | peak memory, MiB | times |")
    print("| --- | --- | --- | --- | --- |")
    for label, ((seconds, kib), (more_seconds, more_kib)) in costs(*sys.argv[1:]):
        print(
            f"| {label} | {1000 * seconds:.1f} to {1000 * more_seconds:.0f} "
            f"| {more_seconds / seconds:.1f} | {kib / 1024:.1f} to {more_kib / 1024:.1f} "
            f"| {more_kib / kib:.1f} |",
            flush=True,
        )
    print()


if __name__ == "__main__":
    main()
