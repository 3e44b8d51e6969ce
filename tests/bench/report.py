"""Markdown tables, and figures beside their targets."""

import operator
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

AT_LEAST, AT_MOST, UNDER = "at least", "at most", "under"
HOLDS = {AT_LEAST: operator.ge, AT_MOST: operator.le, UNDER: operator.lt}


class Target(NamedTuple):
    work: str
    rounds: list[float]  # Their median is judged. To have none is a miss.
    sense: str
    bound: float


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def print_table(head: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        cells = (cell if isinstance(cell, str) else figure(cell) for cell in row)
        print("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    print(flush=True)


def print_targets(targets: Iterable[Target]) -> None:
    lines = []
    for work, rounds, sense, bound in targets:
        met = rounds and HOLDS[sense](statistics.median(rounds), bound)
        measured = figure(statistics.median(rounds)) if rounds else "none"
        spread = f"{figure(min(rounds))} to {figure(max(rounds))}" if len(rounds) > 1 else ""
        verdict = "met" if met else "**missed**"
        lines.append([work, measured, spread, f"{sense} {figure(bound)}", verdict])
    print_table(["work", "measured", "its rounds", "target", ""], lines)
