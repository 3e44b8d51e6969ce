"""esn-watch gives the same answers whichever way the same rows reach it."""

import io
import itertools
import sys

import numpy as np
import pandas as pd
from watch import RNG, START, changed, events, noise, run


def plant(rows=900):
    """Three keys, with every kind of state that there is to keep."""
    tables = []
    for shift, key in enumerate(("a", "b", "c")):
        row = np.arange(rows)
        y = changed(5 * np.sin(row * np.pi / 12) + noise(rows), 500 + shift, 600, lambda y: y + 30)
        x = changed(
            noise(rows), 300 + 90 * shift, 650, lambda y, key=key: np.nan if key == "a" else y[0]
        )
        table = pd.DataFrame({"time": START + 3600 * row, "id": key, "x": x, "y": y.round(3)})
        tables.append(table[(key != "b") | (row < 700) | (row > 750)])
    return pd.concat(tables).sort_values("time", kind="stable")


def answers(text):
    return pd.read_csv(io.StringIO(text)).filter(like="esn_")


def keys():
    table = plant()
    together = answers(run(table.to_csv(index=False), "--time", "time", "--key", "id"))
    for key in "abc":
        ours = (table.id == key).to_numpy()
        alone = answers(run(table[ours].to_csv(index=False), "--time", "time"))
        pd.testing.assert_frame_equal(together[ours].reset_index(drop=True), alone)
    pairs = events(table.to_csv(index=False), "--time", "time", "--key", "id")
    assert together.esn_alarm.sum() == len(pairs) >= 6, pairs
    assert (together.esn_fault == together.esn_cause.notna()).all()
    assert (together.esn_anomaly[together.esn_alarm == 1] >= 1).all()
    evicted = events(table[-1200:].to_csv(index=False), "--key", "id", "--key-memory", "50k")
    assert not evicted, evicted


def resumes():
    plain = plant()
    for number, (table, more) in enumerate(
        itertools.product((plain, plain.assign(y_pred_h2=1.5)), ([], ["--events"]))
    ):
        header, *lines = table.to_csv(index=False).splitlines(keepends=True)
        options = ["--time", "time", "--key", "id", *more, "--state"]
        cuts = [0, 1, 95, 96, 1500, 1503, 2130, 2190, *RNG.integers(len(lines), size=8), len(lines)]
        parts = [
            run(header + "".join(lines[a:b]), *options, f"cut{number}")
            for a, b in itertools.pairwise(sorted(cuts))
        ]
        whole = run(header + "".join(lines), *options, f"whole{number}")
        skip = 0 if more else 1
        assert [line for part in parts for line in part.splitlines()[skip:]] == whole.splitlines()[
            skip:
        ]


def formats():
    table = plant()
    timed = ["--time", "time", "--key", "id"]
    wanted = answers(run(table.to_csv(index=False), *timed))
    lines = run(table.to_json(orient="records", lines=True), *timed)
    got = pd.read_json(io.StringIO(lines), lines=True, precise_float=True).filter(like="esn_")
    pd.testing.assert_frame_equal(got.fillna(-1), wanted.fillna(-1), check_dtype=False)
    told = run(table.to_csv(index=False), "--events", *timed)
    assert run(table.to_csv(index=False, sep=";", decimal=","), "--events", *timed) == told
    points = "".join(
        f"tank,id={row.id} {'' if np.isnan(row.x) else f'x={row.x},'}"
        f"y={row.y} {row.time}000000000\n"
        for row in table.itertuples()
    )
    assert run(points, "--events", "--time", "time").replace("tank,id=", "") == told
    assert run(points, "--time", "time").count("esn_alarm=1i") == wanted.esn_alarm.sum()


globals()[sys.argv[1]]()
