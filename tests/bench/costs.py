"""What the tools cost beside themselves and the machine: searches, growth, waits and sizes."""

import resource
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from contenders import Peer
from report import AT_LEAST, AT_MOST, UNDER, Target, print_table
from timing import (
    GOAL,
    TRAIN,
    apply_job,
    command_job,
    data,
    race,
    ratios,
    rows_of,
    shell,
    timed,
    training,
)


def penalties() -> Iterator[Target]:
    lines = []
    for units, rows, most_seconds in ((300, 200_000, 0.3), (1000, 20_000, 3), (4000, 20_000, None)):
        path = data(rows_of(rows), TRAIN)
        pipes = (training("readout", path, f"--units {units}", fit) for fit in ("--ridge 1e-3", ""))
        given, sought = race({pipe: command_job(pipe) for pipe in pipes}, 3).values()
        times = ratios(sought, given)
        lines.append([units, rows_of(rows), *map(statistics.median, (given, sought, times))])
        work = f"a default fit at {units:,} units"
        if most_seconds:
            more = [slow - fast for slow, fast in zip(sought, given, strict=True)]
            yield Target(f"{work}, seconds more than with `--ridge`", more, AT_MOST, most_seconds)
        else:
            yield Target(f"{work}, times one with `--ridge`", times, AT_MOST, 3)
    print_table(["units", "rows", "a fit with `--ridge`, s", "a default fit, s", "ratio"], lines)


def usage(command: str) -> tuple[float, float, float]:
    """Seconds elapsed, in the program, and in the operating system."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    elapsed = timed(shell, command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return elapsed, after.ru_utime - before.ru_utime, after.ru_stime - before.ru_stime


def tuning() -> Iterator[Target]:
    short, long = data(3000, TRAIN), data(rows_of(200_000), TRAIN)
    shell(f"awk -F, -v OFS=, 'NR > 1 {{ $2 = $2 > 5 }} 1' {short} >labels")
    load = data(rows_of(8760), TRAIN, "load")
    lines: list[list[str | float]] = []
    shares = []
    for mode, options in {
        "a short series": f"--inputs u {GOAL} {short}",
        "a long series": f"--inputs u {GOAL} {long}",
        "a seasonal forecast": f"--time time --target power --horizon 1-24 {load}",
        "`--simulate`": f"--simulate --inputs u,y --horizon 1 {GOAL} {short}",
        "`--classify`": f"--classify --inputs u {GOAL} labels",
    }.items():
        rounds = [usage(f"esn-tune -q {options} >readout") for _ in range(3)]
        shares.append([100 * system / (user + system) for _, user, system in rounds])
        lines.append([mode, *map(statistics.median, (*zip(*rounds, strict=True), shares[-1]))])
    print_table(["`esn-tune`", "elapsed, s", "user", "system", "% system"], lines)
    work = "`esn-tune`, % of its time in the operating system, worst mode"
    yield Target(work, max(shares, key=statistics.median), UNDER, 5)


def small_readout(units: int) -> str:
    readout = f"small-{units}"
    shell(training(readout, data(2000, TRAIN), f"--units {units} --taps 0", "--ridge 1e-3"))
    return readout


def growth() -> Iterator[Target]:
    rows, usual = rows_of(200_000), small_readout(300)
    jobs = {
        "usual": apply_job(usual, rows),
        "rows": apply_job(usual, 10 * rows),
        "units": apply_job(small_readout(3000), rows),
    }
    times = race(jobs, 3)
    times["rows"] = [10 * a_row for a_row in times["rows"]]
    for what in ("rows", "units"):
        work = f"`esn-apply`, ten times the {what}: times the time"
        yield Target(work, ratios(times[what], times["usual"]), AT_MOST, 11)


def live() -> Iterator[Target]:
    start, trip, cat = map(float, shell(f"probe live esn-apply -q {small_readout(300)}").split())
    yield Target("start to first answer, ms", [start / 1000], AT_MOST, 2)
    yield Target(f"round trip, µs more than `cat`'s {cat:.1f}", [trip - cat], AT_MOST, 5)


def kernels() -> Iterator[Target]:
    lines: list[list[str | float]] = []
    for units in (300, 1000, 4000):
        peak, one, peak_two, two = map(float, shell(f"probe gram {units}").split())
        for cores, most, ours in ((1, peak, one), (2, peak_two, two)):
            with Peer({"cores": cores}) as peer:
                blas = peer.ask("dsyrk_gflops", units)
            lines.append([units, cores, most, f"{ours:.0f} ({ours / most:.0%})", blas])
        if units == 300:
            yield Target("Gram update, % of FMA peak", [100 * one / peak], AT_LEAST, 80)
            yield Target("Gram update, two cores over one", [two / one], AT_LEAST, 1.7)
    print_table(["units", "cores", "FMA peak, GFLOP/s", "Gram update", "OpenBLAS dsyrk"], lines)
    print(f"A pipe carries {float(shell('probe pipe')):.1f} GB/s.\n")


def binaries() -> Iterator[Target]:
    folder = Path(str(shutil.which("esn-apply"))).parent
    sizes = {path.name: path.stat().st_size / 1000 for path in sorted(folder.glob("esn-*"))}
    print_table(["tool", "kB"], [(f"`{name}`", size) for name, size in sizes.items()])
    yield Target("`esn-apply`, kB", [sizes.pop("esn-apply")], UNDER, 600)
    yield Target("the largest other binary, kB", [max(sizes.values())], UNDER, 750)
