"""Times the tools as whole processes, in turns with whatever they are compared to."""

import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

CORES = sorted(os.sched_getaffinity(0))
TRAIN, TEST, VALIDATION = 1, 2, 3  # Seeds.
GOAL = "--target y --washout 100"

Key = TypeVar("Key")
Job = Callable[[], float]  # Does the work once, and returns the seconds that count.
Settings = dict[str, Any]


def race(jobs: Mapping[Key, Job], rounds: int = 5) -> dict[Key, list[float]]:
    """The jobs take turns, so that a drift in the host's speed falls on all of them."""
    times: dict[Key, list[float]] = {key: [] for key in jobs}
    for _ in range(rounds):
        for key, job in jobs.items():
            times[key].append(job())
    return times


def medians(times: Mapping[Key, list[float]]) -> dict[Key, float]:
    return {key: statistics.median(each) for key, each in times.items()}


def ratios(slow: list[float], fast: list[float]) -> list[float]:
    """One for each round, so that both of its times met the same host."""
    return [above / below for above, below in zip(slow, fast, strict=True)]


def timed(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def shell(command: str) -> str:
    words = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(words, stdout=subprocess.PIPE, check=True, text=True).stdout


def command_job(command: str, rows: int = 1) -> Job:
    def seconds_a_row() -> float:
        # Freeing the pages of the last output is no part of this run.
        for output in re.findall(r"(?:> ?| -o )(\S+)", command):
            Path(output).unlink(missing_ok=True)
        return timed(shell, command) / rows

    return seconds_a_row


def rows_of(rows: int) -> int:
    """So many rows, or fewer in a trial of the scripts."""
    return max(min(rows, 2000), round(rows * float(os.environ.get("BENCH_SHARE", 1))))


def data(rows: int, seed: int, signal: str = "tanks") -> str:
    path = f"{signal}-{rows}-{seed}.csv"
    if not Path(path).exists():
        shell(f"esn-signal {signal} --rows {rows} --seed {seed} >{path}")
    return path


def apply_job(readout: str, rows: int, signal: str = "tanks", options: str = "") -> Job:
    test = data(rows, TEST, signal)
    return command_job(f"esn-apply -q {options} {readout} {test} >out.csv", rows)


def nrmse(readout: str, path: str) -> float:
    scores = json.loads(shell(f"esn-apply -q {readout} {path} | esn-score --json"))
    return float(scores["outputs"][0]["nrmse"])


def training(readout: str, path: str, gen: str, fit: str) -> str:
    """Makes READOUT.spec, and returns the pipe that makes READOUT and notes its peaks of memory."""
    shell(f"esn-gen -q --inputs u {gen} --calibrate {path} >{readout}.spec")
    return (
        f"command time -f %M -o {readout}.run.kB esn-run -q {readout}.spec {path} | "
        f"command time -f %M -o {readout}.fit.kB esn-fit -q {GOAL} {fit} >{readout}"
    )


def training_bytes(readout: str) -> int:
    return 1024 * sum(int(Path(f"{readout}.{tool}.kB").read_text()) for tool in ("run", "fit"))


class Tuned(NamedTuple):
    readout: str
    seconds: float
    gen: str
    fit: str  # The pipe that makes the same readout without a search.


def tune(readout: str, path: str, options: str) -> Tuned:
    seconds = timed(shell, f"esn-tune {options} {path} >{readout} 2>report || ! cat report >&2")
    report = Path("report").read_text().replace("tuned.spec", f"{readout}.spec")
    *_, gen, fit = (line.strip() for line in report.splitlines())
    fit = fit.replace("esn-run", "esn-run -q").replace("esn-fit", "esn-fit -q")
    shell(f"{gen} -q && {fit} && cmp tuned.readout {readout}")
    return Tuned(readout, seconds, gen, fit)
