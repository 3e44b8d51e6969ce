"""Theorem IV.4 in 60-digit arithmetic. Usage: bound.py CHECK, which runs esn-bound itself."""

import json
import random
import subprocess
import sys
from decimal import Decimal, getcontext

getcontext().prec = 60


def tool(**options):
    words = [f"--{name}={value}" for name, value in options.items()]
    return json.loads(subprocess.check_output(["esn-bound", "--json", *words]))


def theorem(m, d, delta, bound, n, tail):
    m, d, delta, bound, n, tail = (Decimal(str(x)) for x in (m, d, delta, bound, n, tail))
    k, root2 = m * d + 1, Decimal(2).sqrt()
    sure = (4 * m * d / delta).ln()
    mean = 4 * (k * (n + 1).ln() / n).sqrt()
    big = root2 * bound * k * (3 * m * m * d + 1) * (4 * k.sqrt() + sure.sqrt())
    e1 = root2 * bound * k * (mean + ((4 / delta).ln() / n).sqrt())
    e2 = 12 * root2 * k * (mean + (sure / n).sqrt())
    small = 1152 * m * m * k * k * (4 * k.sqrt() + sure.sqrt()) ** 2
    return {
        "C": big,
        "c": small,
        "E1": e1,
        "E2": e2,
        "proof_total": e1 + bound * m * m * d / 4 * e2 + tail,
        "total": big * ((n + 1).ln() / n).sqrt() + tail,
        "condition_met": n / (n + 1).ln() >= small,
    }


def table():
    for m, d, delta, bound, big, small, fewest in [
        (1, 1, 0.05, 1, 87.683315, 276781.0942, 4222560),
        (2, 1, 0.05, 1, 506.3728797, 3495720.051, 62765353),
        (10, 1, 0.05, 1, 74226.18974, 3502707136, 88281518265),
        (10, 4, 0.01, 2, 4000498.256, 1.597734629e11, 4660618976142),
    ]:
        got = tool(memory=m, dim=d, delta=delta, bound=bound)
        assert float(f"{got['C']:.10g}") == big and float(f"{got['c']:.10g}") == small, got
        assert got["min_units"] == fewest and isinstance(got["min_units"], int), got
        assert theorem(m, d, delta, bound, fewest, 0)["condition_met"]
        assert not theorem(m, d, delta, bound, fewest - 1, 0)["condition_met"]


def formulas():
    draw = random.Random(1)
    for _ in range(40):
        m, d, n = draw.randint(1, 12), draw.randint(1, 5), int(10 ** draw.uniform(0.4, 15))
        delta, bound, tail = 10 ** draw.uniform(-9, -0.1), draw.uniform(0.1, 9), draw.random()
        got = tool(memory=m, dim=d, delta=delta, bound=bound, units=n, tail=tail)
        for key, value in theorem(m, d, delta, bound, n, tail).items():
            assert abs(got[key] - float(value)) <= 1e-13 * float(value), (key, value, got)
        assert got["proof_total"] <= got["total"]
        assert not got["condition_met"] or got["E2"] <= 1 / (2 * m)


def epsilon():
    for m, goal, tail in [(1, 0.01, 0), (1, 5, 0), (2, 0.1, 0.04), (3, 0.2, 0.1)]:
        n = tool(memory=m, epsilon=goal, tail=tail)["units_for_epsilon"]
        at = [theorem(m, 1, 0.05, 1, units, tail) for units in (n - 1, n)]
        assert [x["condition_met"] and x["total"] <= goal for x in at] == [False, True], (m, n)


def decay():
    for rate, n in [(0.7, 10**9), (0.1, 10**12), (30, 100)]:
        got = tool(decay=rate, units=n, tail=3)
        assert got["memory"] == max(1, round(float(Decimal(n).ln()) / (2 * rate))), got
        tail = 3 * float(Decimal(-rate * got["memory"]).exp())
        assert abs(got["tail"] / tail - 1) < 1e-13, got
    for rate, goal in [(0.7, 0.1), (0.2, 0.5), (3, 0.001)]:
        usable = [m for m in range(1, 30) if Decimal(-rate * m).exp() < goal]
        need = {m: tool(decay=rate, epsilon=goal, memory=m)["units_for_epsilon"] for m in usable}
        assert tool(decay=rate, epsilon=goal)["memory"] == min(need, key=need.get)


if __name__ == "__main__":
    {"table": table, "formulas": formulas, "epsilon": epsilon, "decay": decay}[sys.argv[1]]()
