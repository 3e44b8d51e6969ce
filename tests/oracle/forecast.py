"""Checks esn-forecast's table against esn-apply's columns, and esn-score's figures for it.

usage: forecast.py same TABLE APPLIED | score TABLE SEASON
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np

HOUR = timedelta(hours=1)


def read(path):
    with open(path) as text:
        return list(csv.DictReader(text))


def same(table, applied):
    """Each of esn-apply's predictions is in the table, at its time, beside the truth."""
    made = {(row["id"], row["origin"], int(row["horizon"])): row for row in read(table)}
    rows = {(row["id"], row["time"]): row for row in read(applied)}
    compared = 0
    for (key, origin), row in rows.items():
        for name in (
            name for name in row if name.startswith("power_pred_h") and name[-1].isdigit()
        ):
            horizon = int(name.removeprefix("power_pred_h"))
            ours = made.get((key, origin, horizon))
            if not row[name]:
                continue
            for end in ("", "_lo", "_hi"):
                assert ours[f"power_pred{end}"] == row[name + end], (ours, row)
            assert (
                datetime.fromisoformat(ours["time"])
                == datetime.fromisoformat(origin) + horizon * HOUR
            )
            truth = rows.get((key, ours["time"]), {}).get("power", "")
            assert float(ours["power"] or "inf") == float(truth or "inf"), ours
            compared += 1
    assert compared > 1000, compared


def wanted_figures(rows, truth, season):
    scale = {
        key: np.nanmean(
            [abs(value - known.get(time - season * HOUR, np.nan)) for time, value in known.items()]
        )
        for key, known in truth.items()
    }
    actual, predicted, naive, last, scales = np.array(
        [
            (
                float(row["power"]),
                float(row["power_pred"]),
                truth[row["id"]].get(
                    row["time"] - -(-row["horizon"] // season) * season * HOUR, np.nan
                ),
                truth[row["id"]].get(row["time"] - row["horizon"] * HOUR, np.nan),
                scale[row["id"]],
            )
            for row in rows
        ]
    ).T
    miss, seen = abs(actual - predicted), ~np.isnan(naive)
    return {
        "rows": len(rows),
        "mae": miss.mean(),
        "rmse": np.sqrt((miss**2).mean()),
        "mase": (miss / scales).mean(),
        "smape": 200 * (miss / (abs(actual) + abs(predicted))).mean(),
        "naive_rows": seen.sum(),
        "naive_mae": abs(actual - naive)[seen].mean(),
        "relative_mae": miss[seen].sum() / abs(actual - naive)[seen].sum(),
        "persistence_nrmse": np.sqrt(np.nanmean((actual - last) ** 2)) / actual.std(),
        "coverage": np.mean(
            [
                float(row["power_pred_lo"]) <= float(row["power"]) <= float(row["power_pred_hi"])
                for row in rows
            ]
        ),
    }


def score(table, season):
    rows = [
        row | {"time": datetime.fromisoformat(row["time"]), "horizon": int(row["horizon"])}
        for row in read(table)
        if row["power"]
    ]
    truth = defaultdict(dict)
    for row in rows:
        truth[row["id"]][row["time"]] = float(row["power"])
    for options, member, column in (
        ([], "horizon", None),
        (["--by", "horizon"], "horizon", "horizon"),
        (["--by", "key"], "key", "id"),
    ):
        groups = defaultdict(list)
        for row in rows:
            groups[row.get(column)].append(row)
        got = json.loads(
            subprocess.check_output(
                ["esn-score", "-q", "--json", "--season", season, *options, table]
            )
        )
        assert [output[member] for output in got["outputs"]] == sorted(groups), got
        for output in got["outputs"]:
            for name, value in wanted_figures(groups[output[member]], truth, int(season)).items():
                assert np.isclose(
                    np.nan if output[name] is None else output[name],
                    value,
                    rtol=1e-9,
                    equal_nan=True,
                ), (options, name, value, output)


{"same": same, "score": score}[sys.argv[1]](*sys.argv[2:])
