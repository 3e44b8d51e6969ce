"""usage: watch.py speed | noise | planted CORPUS [train] | labelled CORPUS

Measures esn-watch, from PATH, with its default options. See README.md for the methods.
"""

import io
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PLACES, FAULT_ROWS, IN_TIME = 20, 60, 30
CAUSES = {
    "spike": "spike",
    "shift": "shift",
    "noise": "more noise",
    "stuck": "stuck",
    "peak": "unusual for this hour",
}
WITHOUT_DAILY_PEAK = {"tide", "wind_gefcom12", "server_cpu", "river_saugeen"}


def watch(text, *options):
    command = ["esn-watch", "--quiet", *options]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def answers(table):
    return pd.read_csv(io.StringIO(watch(table.to_csv(index=False), "--time", table.columns[0])))


def speed():
    rng = np.random.default_rng(0)
    for columns, timed in ((1, False), (1, True), (10, True)):
        rows = 2_000_000 // columns
        daily = 5 * np.sin(np.arange(rows) * np.pi / 144)
        table = pd.DataFrame(
            {f"c{i}": (daily + rng.normal(size=rows)).round(3) for i in range(columns)}
        )
        if timed:
            table.insert(0, "time", pd.date_range("2000-01-01", periods=rows, freq="5min"))
        with tempfile.NamedTemporaryFile() as file:
            table.to_csv(file.name, index=False)
            command = ["esn-watch", file.name, *(["--time", "time"] if timed else [])]
            seconds = []
            for _ in range(5):
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
                seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        print(f"columns {columns}, --time {timed}: {2 / min(seconds):.2f} million values a second")


def noise():
    rng = np.random.default_rng(0)
    kinds = {
        "Gaussian": lambda shape: rng.normal(size=shape),
        "random walk": lambda shape: rng.normal(size=shape).cumsum(axis=0),
        "uniform": lambda shape: rng.uniform(size=shape),
        "rounded": lambda shape: rng.normal(0, 0.7, shape).round(),
        "exponential": lambda shape: rng.exponential(size=shape),
        "Student's t, 5": lambda shape: rng.standard_t(5, shape),
    }
    for name, draw in kinds.items():
        for columns, runs in ((1, 100), (50, 10)):
            tables = (
                pd.DataFrame(draw((10_000, columns)).round(4)).add_prefix("c") for _ in range(runs)
            )
            alarms = sum(
                watch(table.to_csv(index=False), "--events").count('"begin"') for table in tables
            )
            print(f"{name}, columns {columns}: {alarms / runs:.2f} alarms in the first 10,000 rows")


def fault(kind, values, at, season, rng):
    """Its first row, and the values from there on."""
    size = np.nanstd(values) * rng.choice([-1, 1])
    stretch = values[at : at + FAULT_ROWS]
    if kind == "peak":
        day = values[at : at + season]
        first = at + np.nanargmax(day) - season // 6
        low = np.nanquantile(day, 0.25)
        return first, low + (values[first : first + season // 3 + 1] - low) / 10
    return at, {
        "spike": stretch[:1] + 4 * size,
        "shift": stretch + 2 * size,
        "noise": stretch + size * rng.normal(size=FAULT_ROWS),
        "stuck": np.full(FAULT_ROWS, stretch[0]),
    }[kind]


def trial(lines, times, first, planted):
    """Was there an alarm in time, and was its cause right by then?"""
    rows = [f"{time},{value}\n" for time, value in zip(times[first:], planted, strict=False)]
    text = "time,y\n" + "".join(
        lines[:first] + (rows + lines[first + len(rows) : first + IN_TIME])[:IN_TIME]
    )
    events = [json.loads(line) for line in watch(text, "--time", "time", "--events").splitlines()]
    found = any(event["event"] == "begin" and event["row"] > first for event in events)
    return found, events[-1]["cause"] if found else None


def planted(corpus, part="test"):
    rng, trials, alarms, rows = np.random.default_rng(0), [], 0, 0
    for task in pd.read_csv(Path(corpus, "forecast/tasks.tsv"), sep="\t").itertuples():
        table = pd.read_csv(Path(corpus, f"forecast/{task.name}.csv"))[["time", task.target]]
        start, end = (1000, task.train) if part == "train" else (task.train, len(table))
        times, values = table.time.tolist(), table[task.target].to_numpy(float)[:end]
        lines = table.to_csv(index=False, header=False).splitlines(keepends=True)
        alarms, rows = alarms + answers(table).esn_alarm[start:end].sum(), rows + end - start
        usable = start + np.flatnonzero(
            ~np.isnan(values[start : end - 2 * task.season - FAULT_ROWS])
        )
        for kind, cause in CAUSES.items():
            for at in (
                []
                if kind == "peak" and task.name in WITHOUT_DAILY_PEAK
                else rng.choice(usable, PLACES)
            ):
                found, said = trial(lines, times, *fault(kind, values, at, task.season, rng))
                trials.append((kind, found, said == cause if found else np.nan))
    table = pd.DataFrame(trials, columns=["kind", "found", "right"]).astype({"right": float})
    print(
        (
            100 * pd.concat([table, table.assign(kind="all")]).groupby("kind", sort=False).mean()
        ).round(1)
    )
    print(f"{len(table)} faults; without them, {1e4 * alarms / rows:.1f} alarms in 10,000 rows")


def nab_reward(place):
    """NAB's sigmoid of a place in widths of a window: -1 is its start, and 0 its end."""
    return 2 / (1 + np.exp(5 * place)) - 1 if place <= 3 else -1


def labelled(corpus):
    points = windows = found = false = outside = at_fault = 0
    for path in sorted(Path(corpus, "anomaly/nab").glob("*.csv")):
        table = pd.read_csv(path)
        window = table.pop("window")
        probation = min(int(0.15 * len(table)), 750)
        said = answers(table)[probation:]
        alarms = said.index[said.esn_alarm == 1]
        spans = [
            (rows.index[0], rows.index[-1]) for number, rows in window.groupby(window) if number > 0
        ]
        for first, last in (span for span in spans if span[1] >= probation):
            hits = [row for row in alarms if first <= row <= last]
            points += (
                nab_reward((hits[0] - last - 1) / (last - first + 1)) / nab_reward(-1)
                if hits
                else -1
            )
            windows, found = windows + 1, found + bool(hits)
        for row in alarms[window[alarms] == 0]:
            places = [(row - last) / (last - first) for first, last in spans if last < row]
            points, false = points + 0.11 * (nab_reward(places[-1]) if places else -1), false + 1
        normal = said.esn_fault[window[probation:] == 0]
        outside, at_fault = outside + len(normal), at_fault + normal.sum()
    print(f"NAB {50 + 50 * points / windows:.1f}: {found} of {windows} windows,", end=" ")
    print(f"{1e4 * false / outside:.1f} false alarms in 10,000 rows,", end=" ")
    print(f"{100 * at_fault / outside:.1f} % of those rows at fault")
    tables = [pd.read_csv(path) for path in sorted(Path(corpus, "anomaly/skab").glob("*.csv"))]
    truth = np.concatenate([table.pop("anomaly")[400:] > 0 for table in tables])
    said = np.concatenate([answers(table).esn_fault[400:] > 0 for table in tables])
    print(f"SKAB F1 {2 * (truth & said).sum() / (truth.sum() + said.sum()):.3f}")


if __name__ == "__main__":
    measures = {"speed": speed, "noise": noise, "planted": planted, "labelled": labelled}
    if len(sys.argv) < 2 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    measures[sys.argv[1]](*sys.argv[2:])
