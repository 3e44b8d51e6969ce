"""Pooled features, their readout and its leave-one-out score, with NumPy and scikit-learn.

The data has the columns id, label and then the inputs.
"""

import csv
import io
import sys

import numpy as np
from pipeline import tool
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler


def rows_of(text):
    return list(csv.DictReader(line for line in io.StringIO(text.decode()) if line[0] != "#"))


def numbers(rows, prefix):
    names = [name for name in rows[0] if name.rstrip("0123456789") == prefix]
    return np.array([[float(row[name]) for name in names] for row in rows])


def statistics(units):
    change = np.diff(units, axis=0, prepend=units[:1])
    bend = np.diff(change, axis=0, prepend=0)
    means = np.cumsum(units, axis=0) / np.arange(1, len(units) + 1)[:, None]
    distance = abs(units - np.vstack([units[:1], means[:-1]]))
    turning = np.diff(change > 0, axis=0, prepend=False)
    averaged = [units, distance, abs(change), abs(bend), change > 0, bend > 0, turning]
    extremes = [units.max(axis=0), units.min(axis=0), change.max(axis=0), change.min(axis=0)]
    return np.concatenate(extremes + [each.mean(axis=0) for each in averaged])


def run(spec, data):
    """Each row's record, its features with the pooled ones worked out here, and esn-run's own."""
    rows = rows_of(tool("esn-run", "--text", "--key", "id", spec, data))
    units, keys = numbers(rows, "esn_s"), np.array([row["id"] for row in rows])
    pooled = [statistics(units[: i + 1][keys[: i + 1] == key]) for i, key in enumerate(keys)]
    return rows, np.hstack([units, numbers(rows, "esn_tap"), pooled]), numbers(rows, "esn_pool")


def examples(spec, data):
    rows, features, _ = run(spec, data)
    last = list({row["id"]: i for i, row in enumerate(rows)}.values())
    labels = np.array([rows[i]["label"] for i in last])
    scaler = StandardScaler().fit(features[last])
    scaler.scale_ = np.sqrt(scaler.var_ + 1e-10)
    classes = np.unique(labels)
    return scaler, scaler.transform(features[last]), 1.0 * (labels[:, None] == classes), classes


def features_agree(spec, data, tolerance):
    _, ours, theirs = run(spec, data)
    np.testing.assert_allclose(theirs, ours[:, -theirs.shape[1] :], atol=float(tolerance), rtol=0)


def verdicts_agree(spec, train, penalty, readout, test):
    scaler, features, wanted, classes = examples(spec, train)
    model = Ridge(float(penalty)).fit(features, wanted)
    scores = model.predict(scaler.transform(run(spec, test)[1]))
    said = rows_of(tool("esn-apply", "--key", "id", readout, test))
    assert [row["label_pred"] for row in said] == list(classes[scores.argmax(axis=1)])
    confidence = scores.max(axis=1) / scores.clip(0).sum(axis=1)
    theirs = [float(row["label_pred_conf"]) for row in said]
    np.testing.assert_allclose(theirs, confidence, atol=1e-6)


def left_out(spec, train, penalty):
    """Prints the NRMSE and the number right, from one fit for each sequence."""
    _, features, wanted, _ = examples(spec, train)
    scores = np.zeros_like(wanted)
    for i in range(len(wanted)):
        model = Ridge(float(penalty)).fit(np.delete(features, i, 0), np.delete(wanted, i, 0))
        scores[i] = model.predict(features[i : i + 1])
    error = np.sqrt(((scores - wanted) ** 2).mean() / wanted.var(axis=0).mean())
    print(f"{error:.3g}", (scores.argmax(axis=1) == wanted.argmax(axis=1)).sum())


globals()[sys.argv[1]](*sys.argv[2:])
