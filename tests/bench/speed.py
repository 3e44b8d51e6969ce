"""usage: speed.py [PART...], in an empty folder, with the tools and probe on PATH

Runs these parts of the benchmark, or all. Prints the tables of README.md, and last the targets.
"""

import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

import costs
import load
import reservoirs
from report import Target, print_targets
from timing import rows_of


def script(name: str, *arguments: str) -> Callable[[], None]:
    """A part that is a program of its own, and prints its own figures."""

    def run() -> None:
        subprocess.run([sys.executable, Path(__file__).with_name(name), *arguments], check=True)

    return run


# Each prints its tables, and yields its targets if it has any.
PARTS: dict[str, Callable[[], Iterable[Target] | None]] = {
    "reservoirs": reservoirs.usual_size,
    "adaptation": reservoirs.adaptation,
    "penalties": costs.penalties,
    "tuning": costs.tuning,
    "forecast": load.forecast,
    "binaries": costs.binaries,
    "checkpoint": script("checkpoint_wait.py"),
    "scaling": script("scaling.py"),
    "watch": load.watch,
    "sizes": reservoirs.other_sizes,
    "kernels": costs.kernels,
    "growth": costs.growth,
    "live": costs.live,
    "resample": script("resample.py", str(rows_of(4_000_000))),
}


def main(names: list[str]) -> str | None:
    if not set(names) <= set(PARTS):
        return f"The parts are: {' '.join(PARTS)}"
    targets: list[Target] = []
    failed = []
    for name in names or PARTS:
        print(f"### {name}\n", flush=True)
        start = time.perf_counter()
        try:
            targets.extend(PARTS[name]() or ())
        except Exception:  # The other parts' minutes are still worth a table.
            traceback.print_exc()
            failed.append(name)
        sys.stdout.flush()
        print(f"{name} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
    if targets:
        print("### targets\n")
        print_targets(targets)
    return f"These parts failed: {' '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
