"""Makes predictions in each text format, and checks esn-score's JSON against scikit-learn.

usage: score.py numbers | classes | written FILE
"""

import csv
import io
import json
import re
import subprocess
import sys

import numpy as np
from sklearn import metrics


def as_csv(rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0].keys())
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_json_lines(rows):
    return "".join(f'{json.dumps(row)}\n{{"status": "fine"}}\n' for row in rows)


def as_line_protocol(rows):
    def line(row):
        cells = {name: value for name, value in row.items() if value is not None}
        tag = f",id={cells.pop('id')}" if "id" in cells else ""
        fields = ",".join(
            f"{name}={json.dumps(value)}{'i' if isinstance(value, int) else ''}"
            for name, value in cells.items()
        )
        return f"cpu load=0.5 1\nplant{tag} {fields} 1\n"

    return "".join(map(line, rows))


FORMATS = (as_csv, as_json_lines, as_line_protocol)


def scored(text, *options):
    command = ["esn-score", "--json", *options]
    return json.loads(subprocess.check_output(command, input=text.encode()))["outputs"]


def expect(got, wanted):
    for name, value in wanted.items():
        if isinstance(value, float):
            np.testing.assert_allclose(got[name], value, rtol=1e-11, err_msg=name)
        else:
            assert got[name] == value, (name, got[name], value)


def error_figures(sequences, column):
    target, horizon = re.fullmatch(r"(.*)_pred(?:_h(\d+))?", column).groups()
    horizon = int(horizon or 0)
    pairs = []
    for rows in sequences:
        known = None
        for made, due in zip(rows, rows[horizon:], strict=False):
            known = known if made[target] is None else made[target]
            if made[column] is not None and due[target] is not None:
                band = made.get(f"{column}_lo"), made.get(f"{column}_hi")
                pairs.append((due[target], made[column], known, *band))
    actual, predicted, known, low, high = np.array(pairs, dtype=float).T
    rmse = metrics.mean_squared_error(actual, predicted) ** 0.5
    persistence = np.nanmean((actual - known) ** 2) ** 0.5 / actual.std()
    figures = {
        "target": target,
        "horizon": horizon,
        "rows": len(pairs),
        "rmse": rmse,
        "nrmse": rmse / actual.std(),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "max_error": metrics.max_error(actual, predicted),
        "r2": metrics.r2_score(actual, predicted),
        "persistence_nrmse": persistence if horizon else None,
    }
    banded = ~np.isnan(low)
    if banded.any():
        figures["coverage"] = ((low <= actual) & (actual <= high))[banded].mean()
        figures["width"] = (high - low)[banded].mean()
    flags = [row.get(f"{target}_alarm") for rows in sequences for row in rows]
    if 0 in flags:
        figures |= {"alarms": flags.count(1), "alarm_rows": flags.count(0) + flags.count(1)}
    return figures


def expect_errors(outputs, sequences):
    columns = [name for name in sequences[0][0] if re.search(r"_pred(_h\d+)?$", name)]
    for got, column in zip(outputs, columns, strict=True):
        wanted = error_figures(sequences, column)
        assert got.keys() == wanted.keys()
        expect(got, wanted)


def interleave(random, sequences):
    """Deals the sequences to three keys, and shuffles the keys' rows together."""
    queues = [[{"id": f"k{i}", **row} for s in sequences[i::3] for row in s] for i in range(3)]
    turns = random.permutation([i for i, queue in enumerate(queues) for _ in queue])
    return [queues[i].pop(0) for i in turns]


def number_sequence(random, aged):
    rows = []
    for age in range(random.integers(4, 70)):
        y, z = random.normal(size=2) + [0, 50]
        skipped = aged and age > 10 and random.random() < 0.1

        def guess(center, washout=3, age=age, skipped=skipped):
            return None if age < washout or skipped else center + random.normal()

        row = {"u": 0.5, "y": None if random.random() < 0.1 and age > 3 else y, "z": z}
        row |= {"y_pred_h1": guess(0), "y_pred_h7": guess(0), "z_pred": guess(50, washout=9)}
        row |= {"y_pred_h7_lo": guess(-3, 5), "y_pred_h7_hi": guess(3, 5)}
        row["y_alarm"] = None if age < 6 else int(random.random() < 0.1)
        rows.append(row | ({"esn_age": age} if aged else {}))
    return rows


def numbers():
    random = np.random.default_rng(1)
    for aged in (True, False):
        sequences = [number_sequence(random, aged) for _ in range(9)]
        for write in FORMATS:
            rows = [row for sequence in sequences for row in sequence]
            expect_errors(scored(write(rows), "-q"), sequences)
            expect_errors(scored(write(interleave(random, sequences)), "-qk", "id"), sequences)


def class_figures(rows):
    actual, predicted = zip(*((row["c"], row["c_pred"]) for row in rows), strict=True)
    return {
        "rows": len(rows),
        "accuracy": metrics.accuracy_score(actual, predicted),
        "macro_f1": metrics.f1_score(actual, predicted, average="macro"),
        "labels": sorted({*actual, *predicted}),
        "confusion": metrics.confusion_matrix(actual, predicted).tolist(),
    }


def classes():
    random = np.random.default_rng(2)
    labels = ["walk", "run, fast", 'say "hi"', "sit", "never true"]
    sequences = []
    for label in random.choice(labels[:-1], 40):
        guesses = random.choice([*labels, label, label], random.integers(1, 6))
        sequences.append([{"c": label, "c_pred": g, "esn_age": i} for i, g in enumerate(guesses)])
    rows = interleave(random, sequences)
    for write in FORMATS:
        expect(*scored(write(rows)), class_figures(rows))
        expect(*scored(write(rows), "--key", "id"), class_figures([s[-1] for s in sequences]))


def written(path):
    """Checks a CSV of numbers that esn-apply --age wrote."""
    sequences = []
    with open(path) as file:
        text = file.read()
    for row in csv.DictReader(io.StringIO(text)):
        if row["esn_age"] == "0":
            sequences.append([])
        sequences[-1].append({name: float(cell) if cell else None for name, cell in row.items()})
    expect_errors(scored(text), sequences)


{"numbers": numbers, "classes": classes, "written": written}[sys.argv[1]](*sys.argv[2:])
