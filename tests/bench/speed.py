"""Times the tools beside their peers, and prints the tables of README.md.

usage: speed.py PROBE [PEER...], in an empty folder, with the tools on PATH
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

SIZES = {100: 200_000, 300: 200_000, 1000: 200_000, 4000: 20_000}
OURS = {
    "esn, sparse, f64": ("--kind sparse --taps 0 --precision f64", "--ridge 1e-3"),
    "esn, sparse": ("--kind sparse --taps 0", "--ridge 1e-3"),
    "esn, shift": ("--taps 0", "--ridge 1e-3"),
    "esn, defaults": ("", ""),
}
NAMES = {"reservoirpy": "ReservoirPy", "rclib": "rclib"}
CORES = len(os.sched_getaffinity(0))


def shell(command):
    words = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(words, stdout=subprocess.PIPE, check=True, text=True).stdout


def best_seconds(command, repeats=5):
    times = []
    while len(times) < repeats and (len(times) < 2 or sum(times) < 4):
        start = time.perf_counter()
        shell(command)
        times.append(time.perf_counter() - start)
    return min(times)


def data(rows, seed):
    path = Path(f"tanks-{rows}-{seed}.csv")
    if not path.exists():
        shell(f"esn-signal tanks --rows {rows} --seed {seed} >{path}")
    return path


def peer(threads, *arguments):
    limits = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    words = [sys.executable, "-W", "ignore", Path(__file__).with_name("peers.py")]
    words += [json.dumps(each) if isinstance(each, dict) else str(each) for each in arguments]
    return json.loads(subprocess.check_output(words, env=os.environ | limits))


def peer_variants(name):
    dtypes = ("float64", "float32") if name == "reservoirpy" else ("float64",)
    tuned = [peer(1, "tune", data(20_000, 1), {"peer": name, "dtype": each}) for each in dtypes]
    return [(threads, settings) for settings in tuned for threads in sorted({1, CORES})]


def measure_peer(variants, units, rows):
    """Each figure is the best of any precision and thread count."""
    runs = [peer(n, "measure", data(rows, 1), data(rows, 2), units, each) for n, each in variants]
    return {key: min(run[key] for run in runs) for key in runs[0]}


def train(units, rows, gen, fit):
    shell(f"esn-gen -q --inputs u --units {units} {gen} --calibrate {data(rows, 1)} >spec")
    fitting = f"esn-fit -q --target y --washout 100 {fit} >readout"
    return f"esn-run -q spec {data(rows, 1)}", fitting


def measure_ours(units, rows, gen, fit):
    running, fitting = train(units, rows, gen, fit)
    shell(f"command time -f %M -o run.kB {running} | command time -f %M -o fit.kB {fitting}")
    test = data(rows, 2)
    return {
        "memory": 1024 * sum(int(Path(name).read_text()) for name in ("run.kB", "fit.kB")),
        "fit": best_seconds(f"{running} | {fitting}"),
        "piped": best_seconds(f"esn-run -q spec {test} | esn-apply -q readout >out.csv"),
        "apply": best_seconds(f"esn-apply -q readout {test} >out.csv"),
        "nrmse": json.loads(shell("esn-score --json out.csv"))["outputs"][0]["nrmse"],
    }


def print_table(head, rows):
    for cells in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)


def compare(peers):
    variants = {NAMES[name]: peer_variants(name) for name in peers}
    results, lines = {}, []
    for units, rows in SIZES.items():
        print(f"timing {units} units", file=sys.stderr)
        found = {name: measure_peer(each, units, rows) for name, each in variants.items()}
        found |= {name: measure_ours(units, rows, *options) for name, options in OURS.items()}
        for name, each in found.items():
            per_row = [
                f"{each[key] / rows * 1e9:,.0f}" if key in each else ""
                for key in ("apply", "piped", "fit")
            ]
            size = f"{each['memory'] / 2**20:,.1f}"
            lines.append([units, name, *per_row, size, f"{each['nrmse']:.4f}"])
        results[units] = found
    head = ["units", "", "predict, ns a row", "through a pipe", "fit, ns a row", "MiB to fit"]
    print_table([*head, "NRMSE"], lines)
    return results


def kernels(probe):
    rates, lines = {}, []
    for units in (300, 1000, 4000):
        peak, one, peak_two, two = map(float, shell(f"{probe} gram {units}").split())
        rates[units] = (one / peak, two / one)
        for cores, most, ours in ((1, peak, one), (2, peak_two, two)):
            blas = f"{peer(cores, 'dsyrk', units):.0f}"
            lines.append([units, cores, f"{most:.0f}", f"{ours:.0f} ({ours / most:.0%})", blas])
    print_table(["units", "cores", "FMA peak, GFLOP/s", "Gram update", "OpenBLAS dsyrk"], lines)
    print(f"A pipe carries {float(shell(f'{probe} pipe')):.1f} GB/s.\n")
    return rates


def search_cost(units, ridge_seconds):
    return best_seconds(" | ".join(train(units, SIZES[units], "--taps 0", ""))) - ridge_seconds


def ratios_to_peers(results):
    for work, units, ours, key, rival, least in (
        ("`esn-apply`", 300, "esn, shift", "apply", "ReservoirPy", 25),
        ("`esn-apply`", 300, "esn, shift", "apply", "rclib", 10),
        ("`esn-apply`, sparse", 300, "esn, sparse", "apply", "ReservoirPy", 10),
        (r"`esn-run \| esn-apply`", 300, "esn, shift", "piped", "ReservoirPy", 12),
        (r"`esn-run \| esn-fit --ridge`", 300, "esn, shift", "fit", "ReservoirPy", 8),
        ("memory for that fit", 300, "esn, shift", "memory", "ReservoirPy", 50),
        ("the same fit at 1,000 units", 1000, "esn, shift", "fit", "ReservoirPy", 2.5),
    ):
        if rival in results[units]:
            theirs = results[units][rival]["apply" if key == "piped" else key]
            label = f"{rival}'s {work}, times ours" if key == "memory" else f"{work}, times {rival}"
            yield label, theirs / results[units][ours][key], ">=", least


def targets(results, rates, probe):
    yield from ratios_to_peers(results)
    yield "Gram update, % of FMA peak", 100 * rates[300][0], ">=", 80
    yield "Gram update, two cores over one", rates[300][1], ">=", 1.7
    for units, most in ((1000, 3), (300, 0.3)):
        extra = search_cost(units, results[units]["esn, shift"]["fit"])
        yield f"automatic penalties at {units} units, seconds more", extra, "<=", most

    start, trip, cat_trip = map(float, shell(f"{probe} live esn-apply -q readout").split())
    yield "start to first answer, ms", start / 1000, "<=", 2
    yield f"round trip, µs more than `cat`'s {cat_trip:.1f}", trip - cat_trip, "<=", 5

    def apply_seconds(rows):
        return best_seconds(f"esn-apply -q readout {data(rows, 2)} >out.csv")

    base = apply_seconds(200_000)
    yield "ten times the rows, times the time", apply_seconds(2_000_000) / base, "<=", 11
    shell(" | ".join(train(3000, 20_000, "--taps 0", "--ridge 1e-3")))
    yield "ten times the units, times the time", apply_seconds(200_000) / base, "<=", 11


def main(probe, *peers):
    results = compare(peers)
    lines = [
        [work, f"{value:.3g}", f"{'at least' if sense == '>=' else 'at most'} {bound}"]
        + ["met" if (value >= bound if sense == ">=" else value <= bound) else "**missed**"]
        for work, value, sense, bound in targets(results, kernels(probe), probe)
    ]
    print_table(["work", "measured", "target", ""], lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
