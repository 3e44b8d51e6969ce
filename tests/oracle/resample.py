"""esn-resample against pandas, and against exact arithmetic where pandas has no such HOW."""

import cmath
import io
import json
import math
import os
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd

PANDAS_HOWS = ["mean", "last", "min", "max", "sum", "count"]
OWN_HOWS = ["level", "increase", "angle"]
ZONE = "Europe/Berlin"
# Some hours before each change of its clocks, and before the epoch.
STARTS = ["2024-10-26T21:00Z", "2024-03-30T22:00Z", "1969-12-31T22:00Z"]
KEYS = ["east", 'no"rth, 2', "sou th"]


def run(text, *options, piped=False):
    with open("rows", "w") as file:
        file.write(text)
    command = ["esn-resample", "--time", "when", *map(str, options), *([] if piped else ["rows"])]
    done = subprocess.run(command, input=text * piped, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout


def table(text):
    return pd.read_csv(io.StringIO(text))


def records(rng, names, start, ties=True):
    """Long rows in order of time: bursts, gaps, missing values and perhaps equal times."""
    rows = []
    for key in KEYS[: rng.randint(1, 3)]:
        for name in names:
            when = pd.Timestamp(start) + pd.Timedelta(seconds=rng.randrange(3000))
            for _ in range(rng.randint(40, 90)):
                rows.append((when, key, name, round(rng.uniform(-50, 400), rng.randrange(4))))
                # Local stamps show the repeated hour only by going back, so no gap may hide that.
                near_change = pd.Timedelta("2h") < when - pd.Timestamp(start) < pd.Timedelta("5h")
                pauses = [0.25, 1, 60, 60, 300, 900] + [0] * ties + [7000] * (not near_change)
                when += pd.Timedelta(seconds=rng.choice(pauses))
    frame = pd.DataFrame(rows, columns=["when", "key", "name", "value"])
    return frame.sort_values("when", kind="stable", ignore_index=True)


def stamped(frame, style):
    when = frame["when"]
    if style == "epoch":
        text = (when - pd.Timestamp(0, tz="UTC")) // pd.Timedelta("1ms")
    else:
        local = when.dt.tz_convert(ZONE if style in ("offset", "local") else "UTC")
        text = (local if style == "offset" else local.dt.tz_localize(None)).map(
            pd.Timestamp.isoformat
        )
    return frame.assign(when=text), {"epoch": ["--time-unit", "ms"], "local": ["--zone", ZONE]}.get(
        style, []
    )


def by_pandas(frame, every, hold):
    parts = []
    for key, rows in frame.groupby("key"):
        wide = rows.pivot(columns="name", values="value").set_index(rows["when"])
        steps = wide.resample(f"{every}s", origin="epoch")
        cells = {how: steps[how].agg(how) for how in PANDAS_HOWS}
        cells["sum"] = steps["sum"].sum(min_count=1)
        for how in ["mean", "last", "min", "max"] * (hold >= every):
            cells[how] = cells[how].ffill(limit=hold // every)
        parts.append(pd.DataFrame(cells).assign(key=key).rename_axis("time").reset_index())
    return pd.concat(parts, ignore_index=True)


def assert_same(got, wanted, names):
    got = got.sort_values("key", kind="stable", ignore_index=True)
    assert list(got["key"]) == list(wanted["key"])
    assert list(pd.to_datetime(got["time"], utc=True)) == list(wanted["time"])
    for name in names:
        np.testing.assert_allclose(
            got[name].astype(float), wanted[name], 1e-13, 1e-11, err_msg=name
        )


def rules(hows):
    return [word for how in hows for word in ("--by", f"{how}={how}")]


def pandas_property(count):
    for seed in range(int(count)):
        rng = random.Random(seed)
        style = ["naive", "offset", "local", "epoch"][seed % 4]
        order = ["sorted", "stacked", "newest", "shuffled"][seed // 4 % 4]
        if style == "local" and order == "shuffled":
            order = "stacked"
        frame = records(rng, PANDAS_HOWS, STARTS[seed % 3], ties=order != "shuffled")
        every, hold = rng.choice([45, 420, 900, 3600, 86400]), rng.choice([0, 0, 1000, 4000])
        rows, options = stamped(frame, style)
        options += ["--every", every, "--hold", hold, "--key", "key", *rules(PANDAS_HOWS)]
        in_order = run(rows.to_csv(index=False), *options, "--long", "name,value")
        assert in_order.startswith(f"time,key,{','.join(sorted(PANDAS_HOWS))}\n"), seed
        assert ("Z," in in_order) == (style != "naive"), seed
        wanted = by_pandas(frame, every, hold)
        assert_same(table(in_order), wanted, PANDAS_HOWS)

        rows = {
            "sorted": rows,
            "stacked": rows.sort_values(["name", "key"], kind="stable"),
            "newest": rows[::-1],
            "shuffled": rows.sample(frac=1, random_state=seed),
        }[order]
        assert run(rows.to_csv(index=False), *options, "--long", "name,value") == in_order, seed
        lines = "".join(
            json.dumps({"when": when, "key": key, name: value}) + "\n"
            for when, key, name, value in rows.itertuples(index=False)
        )
        got = pd.DataFrame(map(json.loads, run(lines, *options).splitlines()))
        assert_same(got, wanted, PANDAS_HOWS)
        if style != "local" or order != "stacked":
            wide = rows[["when", "key"]].join(rows.pivot(columns="name", values="value"))
            text = wide.to_csv(index=False, sep=";", decimal=",")
            got = run(
                text,
                *options,
                "--decimal",
                "comma",
                *["--late", "1h"] * (order == "sorted"),
                piped=order == "sorted",
            )
            assert_same(table(got), wanted, PANDAS_HOWS)


def level(points, start, end):
    area = duration = 0
    for (since, value), (until, _) in zip(points, [*points[1:], (end, None)], strict=False):
        overlap = min(until, end) - max(since, start)
        if overlap > 0:
            area, duration = area + Fraction(value) * overlap, duration + overlap
    return float(area / duration) if duration else math.nan


def increase(points, start, end):
    rises = [
        value - before if value >= before else value
        for (_, before), (when, value) in zip(points, points[1:], strict=False)
        if start <= when < end
    ]
    return math.fsum(rises) if rises else math.nan


def angle(points, start, end):
    arrows = [cmath.rect(1, math.radians(value)) for when, value in points if start <= when < end]
    return math.degrees(cmath.phase(sum(arrows))) % 360 if arrows else math.nan


def own_property(count):
    for seed in range(int(count)):
        rng = random.Random(seed)
        frame = records(rng, OWN_HOWS, STARTS[seed % 3], ties=False)
        every = rng.choice([420, 900, 3600])
        rows, options = stamped(frame, "epoch")
        options += ["--every", every, "--key", "key", "--long", "name,value", *rules(OWN_HOWS)]
        shuffled = rows.sample(frac=1, random_state=seed)
        shuffled[::2].to_csv("other", index=False)
        got = table(run(shuffled[1::2].to_csv(index=False), *options, "other"))
        step = every * 1000
        for key, mine in rows.groupby("key"):
            starts = range(mine["when"].min() // step * step, mine["when"].max() + 1, step)
            for how in level, increase, angle:
                named = mine[mine["name"] == how.__name__]
                points = list(zip(named["when"], named["value"], strict=False))
                wanted = [how(points, start, start + step) for start in starts]
                np.testing.assert_allclose(
                    got[got["key"] == key][how.__name__], wanted, 1e-12, 1e-9
                )


def resume_property(count):
    """Pieces that abut or overlap give the unbroken run's rows, each once."""
    hows = PANDAS_HOWS + OWN_HOWS
    for seed in range(int(count)):
        rng = random.Random(seed)
        frame = records(rng, hows, STARTS[seed % 3]).sort_values(["when", "key"], kind="stable")
        rows, options = stamped(frame, ["offset", "local"][seed % 2])
        options += ["--every", "10m", "--hold", "30m", "--key", "key", "--long", "name,value"]
        options += ["--columns", ",".join(hows), *rules(hows)]
        header, *lines = rows.to_csv(index=False).splitlines(keepends=True)
        wanted = run(header + "".join(lines), *options)
        ends = sorted(rng.sample(range(len(lines)), 12)) + [len(lines)]
        got = wanted[: wanted.index("\n") + 1]
        for begin, end in zip([0, *ends], ends, strict=False):
            start = rng.choice([begin, 0] if seed % 2 else [begin, 0, max(0, begin - 150)])
            piece = run(header + "".join(lines[start:end]), *options, "--state", "state")
            got += piece.partition("\n")[2]
        got += run("", *options, "--state", "state", "--final").partition("\n")[2]
        assert got == wanted, seed
        os.remove("state")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
