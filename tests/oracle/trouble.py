"""Plants ordinary sensor trouble in one of two keys, and holds the errors against a clean run's.

usage: trouble.py MODEL FIRST_SEED LAST_SEED
"""

import re
import subprocess
import sys

import numpy as np

ROWS, ALLOWED = 1500, 1.2
MODELS = {  # esn-gen's options, and the horizon
    "estimate": ("--inputs u,hour", 0),
    "forecast": ("--inputs y,u,hour", 3),
    "seasonal": ("--inputs y,u --season 24 --scale running --mixers 16", 3),
}


def plant_data(rng):
    """Columns u, hour and y: a daily cycle, and a slow response to a wandering input."""
    u, y = np.zeros(ROWS), np.zeros(ROWS)
    for i in range(1, ROWS):
        u[i] = 0.97 * u[i - 1] + 0.1 * rng.normal()
        y[i] = 0.8 * y[i - 1] + 0.4 * u[i]
    hour = np.sin(np.arange(ROWS) * np.pi / 12)
    return np.column_stack([10 + u, hour, 20 + y + 0.5 * hour + 0.05 * rng.normal(size=ROWS)])


def glitch(data, at, rng):
    value = rng.choice([65535, -127, -999.9, 85, 0, rng.uniform(100, 1e6)])
    data[at : at + rng.integers(1, 3), rng.choice([0, 2])] = value
    return data


def drop(data, at, rng):
    return np.delete(data, np.arange(at, at + rng.integers(1, 4)), axis=0)


def double(data, at, rng):
    return np.insert(data, at, data[at - rng.integers(1, 4) : at], axis=0)


def flatten(data, at, rng):
    data[at : at + rng.integers(100, 300), 2] = data[at, 2]
    return data


def shift(data, at, rng):
    data[at:, 2] += rng.choice([-1, 1]) * 10 ** rng.uniform(0.3, 3)
    return data


def text_of(good, bad):
    """Row i of the bad key is on line 2 i + 3."""
    lines = ["key,u,hour,y"]
    for pair in zip(good, bad, strict=False):
        lines += [
            f"{key},{u:.4f},{hour:.4f},{y:.3f}"
            for key, (u, hour, y) in zip("01", pair, strict=True)
        ]
    return "\n".join(lines) + "\n"


def call(command, text):
    done = subprocess.run(command, shell=True, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


def train(model, text, name):
    options, horizon = MODELS[model]
    return call(
        f"cat >train.csv && esn-gen -n 30 --taps 12 {options} -c train.csv >spec && "
        f"esn-run -k key spec train.csv | esn-fit -j 1 -t y -H {horizon} >{name}",
        text,
    )[1]


def errors(model, arguments, text, since):
    """The good key's rms error from that row on, the bad key's at the end, and the messages."""
    output, messages = call(f"esn-apply -k key {arguments}", text)
    table = np.array(
        [[float(cell or "nan") for cell in line.split(",")[:5]] for line in output.splitlines()[1:]]
    )
    horizon = MODELS[model][1]
    good, bad = (
        rows[horizon:, 3] - rows[: len(rows) - horizon, 4] for rows in (table[0::2], table[1::2])
    )
    return np.sqrt(np.mean(good[since:] ** 2)), np.sqrt(np.mean(bad[-300:] ** 2)), messages


def judge(case, found, clean, messages, at):
    named = any(0 <= int(line) - (2 * at + 3) <= 8 for line in re.findall(r":(\d+): ", messages))
    sound = found[0] <= ALLOWED * clean[0] and (found[1] <= ALLOWED * clean[1] or named)
    if not sound:
        print(f"{case}, row {at}: errors times {np.divide(found, clean)}\n{messages}")
    return sound


def trial(model, seed):
    rng = np.random.default_rng(seed)
    past, live = ([plant_data(rng), plant_data(rng)] for _ in range(2))
    at, live_text = int(rng.integers(200, 600)), text_of(*live)
    train(model, text_of(*past), "clean")
    runs = {
        options: errors(model, f"{options} clean", live_text, at)
        for options in ("--interval 0.9", "--adapt 0.999")
    }
    sound = True
    for trouble in glitch, drop, double, flatten, shift:
        case = f"{model}, seed {seed}, {trouble.__name__}"
        messages = train(model, text_of(past[0], trouble(past[1].copy(), at, rng)), "troubled")
        sound &= judge(
            f"{case} in training",
            errors(model, "troubled", live_text, at),
            runs["--interval 0.9"],
            messages,
            at,
        )
        text = text_of(live[0], trouble(live[1].copy(), at, rng))
        for options, clean in runs.items():
            found = errors(model, f"{options} clean", text, at)
            sound &= judge(f"{case} live {options}", found, clean, found[2], at)
    return sound


sys.exit(
    not all([trial(sys.argv[1], seed) for seed in range(int(sys.argv[2]), int(sys.argv[3]) + 1)])
)
