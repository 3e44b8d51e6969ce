"""Predicting, training and adapting beside other reservoir libraries: at equal size and error."""

import contextlib
import functools
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contenders import (
    JAX,
    NUMPY,
    PEERS,
    RCLIB,
    THIN_JAX,
    UNITS,
    Peer,
    fastest,
    start_peer,
    tuned_peers,
    variants,
)
from report import AT_LEAST, AT_MOST, Target, print_table
from timing import (
    GOAL,
    TEST,
    TRAIN,
    VALIDATION,
    Job,
    Settings,
    Tuned,
    apply_job,
    command_job,
    data,
    medians,
    nrmse,
    race,
    ratios,
    rows_of,
    shell,
    training,
    training_bytes,
    tune,
)

ROWS, VALIDATION_ROWS = rows_of(200_000), rows_of(50_000)
TUNED_SIZES = (*range(100, 400, 50), 400, 500, 600)

SHIFT, SPARSE, BARE = "esn, shift", "esn, sparse", "arithmetic"
OURS = {
    SHIFT: ("--taps 0", "--ridge 1e-3"),
    SPARSE: ("--kind sparse --taps 0", "--ridge 1e-3"),
    "esn, sparse, f64": ("--kind sparse --taps 0 --precision f64", "--ridge 1e-3"),
    "esn, defaults": ("", ""),
}


class Results(NamedTuple):
    """By name. The times are seconds a row, one for each round."""

    fit: dict[str, list[float]]
    predict: dict[str, list[float]]
    nrmse: dict[str, float]
    memory: dict[str, float]
    matches: dict[str, int | None]  # The units of the tuned esn that matches a peer's error.


@functools.cache
def tuned_esn(units: int) -> Tuned:
    return tune(f"tuned-{units}", data(ROWS, TRAIN), f"--inputs u {GOAL} --units {units}")


def smallest_match(peer: Peer) -> int | None:
    """The test rows have no say: both are scored on a series that is drawn for this choice."""
    validation = data(VALIDATION_ROWS, VALIDATION)
    error = peer.ask("nrmse", validation)
    return next((n for n in TUNED_SIZES if nrmse(tuned_esn(n).readout, validation) <= error), None)


def measure(units: int, rows: int, peers: Sequence[str], rounds: int) -> Results:
    train, test = data(rows, TRAIN), data(rows, TEST)
    readouts = {name: f"readout-{i}" for i, name in enumerate(OURS)}
    fits: dict[str, Job] = {}
    predictions: dict[str, Job] = {}
    matches = {}
    with contextlib.ExitStack() as stack:
        fitters = {name: stack.enter_context(start_peer(name, "fit", units)) for name in peers}
        for name, fitter in fitters.items():
            fits[name] = fitter.job("fit", train)
            predictor = stack.enter_context(start_peer(name, "predict", units))
            predictor.job("fit", data(2000, TRAIN))()  # Any weights take as long.
            predictions[name] = predictor.job("predict", test)
            if units == UNITS:
                fits[name]()
                matches[name] = match = smallest_match(fitter)
                if match:  # Its turn comes straight after its peer's.
                    tuned = tuned_esn(match)
                    fits[f"{name} matched"] = command_job(tuned.fit, rows)
                    predictions[f"{name} matched"] = apply_job(tuned.readout, rows)
        for name, readout in readouts.items():
            gen, fit = OURS[name]
            fits[name] = command_job(training(readout, train, f"--units {units} {gen}", fit), rows)
            predictions[name] = apply_job(readout, rows)
            pipe = f"esn-run -q {readout}.spec {test} | esn-apply -q {readout} >out.csv"
            predictions[f"{name} piped"] = command_job(pipe, rows)
        if units == UNITS:
            predictions[BARE] = lambda: float(shell(f"probe step {units}"))
        return Results(
            race(fits, rounds),
            race(predictions, rounds),
            {name: fitter.ask("nrmse", test) for name, fitter in fitters.items()}
            | {name: nrmse(readout, test) for name, readout in readouts.items()},
            {name: fitter.ask("memory") for name, fitter in fitters.items()}
            | {name: training_bytes(readout) for name, readout in readouts.items()},
            matches,
        )


def print_equal_size(by_units: dict[int, Results]) -> None:
    lines = []
    for units, found in by_units.items():
        fit, predict = medians(found.fit), medians(found.predict)
        for name, error in found.nrmse.items():
            piped = 1e9 * predict[f"{name} piped"] if name in OURS else ""
            costs = [1e9 * predict[name], piped, 1e9 * fit[name], found.memory[name] / 2**20]
            lines.append([units, name, *costs, f"{error:.4f}"])
    head = ["units", "", "predict, ns a row", "through a pipe", "fit, ns a row", "MiB to fit"]
    print_table([*head, "NRMSE"], lines)


def print_choices(matches: dict[str, int | None]) -> None:
    def form(settings: Settings) -> str:
        return "{dtype}, {matrix}, cores {cores}".format_map(settings)

    lines = []
    for name in matches:
        settings = ", ".join(f"{key} {value}" for key, value in tuned_peers()[name].items())
        lines.append([name, settings, form(fastest(name)["predict"]), form(fastest(name)["fit"])])
    print_table(["peer", "settings", "fastest to predict", "fastest to fit"], lines)
    for units in sorted(set(filter(None, matches.values()))):
        print(f"    {tuned_esn(units).gen}\n    {tuned_esn(units).fit}\n")


def equal_error(found: Results) -> Iterator[Target]:
    times = {"predicting": found.predict, "training": found.fit}
    leads: dict[str, list[list[float]]] = {work: [] for work in times}
    lines: list[list[str | float]] = []
    for name, units in found.matches.items():
        line: list[str | float] = [name, f"{found.nrmse[name]:.4f}"]
        if units is None:
            lines.append([*line, f"none up to {TUNED_SIZES[-1]}", *[""] * 6])
            continue
        tuned = tuned_esn(units)
        line += [units, f"{nrmse(tuned.readout, data(ROWS, TEST)):.4f}", tuned.seconds]
        for work, each in times.items():
            ours = each[f"{name} matched"]
            leads[work].append(ratios(each[name], ours))
            line += [1e9 * statistics.median(ours), statistics.median(leads[work][-1])]
        lines.append(line)
    head = [f"peer, at {UNITS} units", "its NRMSE", "esn's units", "NRMSE", "tuning, s"]
    head += ["predict, ns a row", "times as fast", "fit, ns a row", "times as fast"]
    print_table(head, lines)
    for work, least in (("predicting", 25), ("training", 8)):
        lowest = min(leads[work], key=statistics.median) if all(found.matches.values()) else []
        yield Target(f"{work} at the peers' own error, times the fastest", lowest, AT_LEAST, least)


def usual_size() -> Iterator[Target]:
    found = measure(UNITS, ROWS, list(PEERS), rounds=5)
    print_equal_size({UNITS: found})
    for work, ours, peer, least in (
        ("`esn-apply`, `--taps 0`", SHIFT, NUMPY, 50),
        ("its arithmetic alone, without text", BARE, NUMPY, 50),
        ("`esn-apply`, `--taps 0`", SHIFT, JAX, 10),
        ("`esn-apply`, `--taps 0`", SHIFT, THIN_JAX, 10),
        ("`esn-apply`, `--taps 0`", SHIFT, RCLIB, 10),
        ("`esn-apply`, sparse", SPARSE, NUMPY, 10),
        ("`esn-run | esn-apply`", f"{SHIFT} piped", NUMPY, 25),
    ):
        if peer in PEERS:
            leads = ratios(found.predict[peer], found.predict[ours])
            yield Target(f"{work}, times {peer}", leads, AT_LEAST, least)
    leads = ratios(found.fit[NUMPY], found.fit[SHIFT])
    work = f"`esn-run | esn-fit --ridge`, times {NUMPY}"
    yield Target(work, leads, AT_LEAST, 15)
    yield Target(f"{work}, in the worst round", [min(leads)], AT_LEAST, 15)
    thrift = found.memory[NUMPY] / found.memory[SHIFT]
    yield Target(f"{NUMPY}'s memory for that fit, times ours", [thrift], AT_LEAST, 50)
    yield from equal_error(found)
    print_choices(found.matches)


def other_sizes() -> Iterator[Target]:
    """rclib is left out at 4,000 units, where it is by far the slowest to fit."""
    peers = [name for name in PEERS if name != THIN_JAX]
    found = {
        100: measure(100, rows_of(100_000), peers, rounds=3),
        1000: measure(1000, rows_of(20_000), peers, rounds=3),
        4000: measure(4000, rows_of(10_000), [JAX, NUMPY], rounds=1),
    }
    print_equal_size(found)
    work = f"`esn-run | esn-fit --ridge` at 1,000 units, times {NUMPY}"
    yield Target(work, ratios(found[1000].fit[NUMPY], found[1000].fit[SHIFT]), AT_LEAST, 2.5)


def adaptation() -> Iterator[Target]:
    models = {"tanks": "--taps 0", "drift": ""}
    # Fewer rows for the slower work, but enough that starting up does not count.
    plain, slow, fast = modes = "", "--adapt 0.999", "--adapt 0.9"
    jobs: dict[tuple[str, str | int], Job] = {}
    for signal, gen in models.items():
        shell(training(signal, data(rows_of(20_000), TRAIN, signal), f"--units {UNITS} {gen}", ""))
        for mode, rows in zip(modes, (200_000, 50_000, 10_000), strict=True):
            jobs[signal, mode] = apply_job(signal, rows_of(rows), signal, mode)
    with contextlib.ExitStack() as stack:
        for name in (NUMPY, JAX):
            for settings in variants(name):
                if settings["dtype"] == "float64":  # Its RLS is in float64 whatever the states.
                    peer = stack.enter_context(Peer(settings))
                    jobs[name, settings["cores"]] = peer.job("adapt", data(2000, TEST))
        times = race(jobs)
    typical = {key: 1e9 * seconds for key, seconds in medians(times).items()}
    lines: list[list[str | float]] = [
        [f"esn on {signal}, {gen or 'defaults'}", *(typical[signal, mode] for mode in modes), ""]
        for signal, gen in models.items()
    ]
    for name in (NUMPY, JAX):
        best = min((key for key in times if key[0] == name), key=typical.__getitem__)
        lead = statistics.median(ratios(times[best], times["tanks", slow]))
        lines.append([f"RLS of {name}, on tanks", "", typical[best], "", lead])
    print_table(["", "plain, ns a row", "forgetting 0.999", "0.9", "times esn's time"], lines)
    for signal in models:
        for mode, base, most in ((slow, plain, 25), (fast, slow, 4)):
            work = f"`{mode}` on {signal}, times {f'`{base}`' if base else 'plain prediction'}"
            yield Target(work, ratios(times[signal, mode], times[signal, base]), AT_MOST, most)
