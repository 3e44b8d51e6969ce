"""On `esn-signal load`: a forecast beside LightGBM, and esn-watch beside river."""

import functools
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from report import AT_LEAST, Target, print_table
from river import anomaly, time_series
from timing import (
    CORES,
    TEST,
    TRAIN,
    Settings,
    command_job,
    data,
    medians,
    race,
    ratios,
    rows_of,
    shell,
    timed,
    tune,
)

DAY, WEEK = 24, 168
HORIZONS = range(1, DAY + 1)
TRAIN_ROWS, TEST_ROWS = rows_of(8760), 4380
# On so few rows, a model for each core is faster than all the cores for each model.
BOOSTING = {"verbose": -1, "seed": 1, "num_threads": 1, "force_col_wise": True}

Examples = tuple[Any, Any]


def examples(table: pd.DataFrame, horizon: int) -> Examples:
    """For each row, what is known by then, and the power so many rows later."""
    power, then = table.power, table.time + pd.Timedelta(hours=horizon)
    columns = [power.shift(lag) for lag in range(DAY)]
    columns += [power.shift(days * DAY - horizon) for days in (*range(1, 8), 14)]
    columns += [power.rolling(DAY).mean(), power.rolling(WEEK).mean(), power.diff(WEEK)]
    columns += [then.dt.hour, then.dt.dayofweek]
    return np.column_stack(columns), power.shift(-horizon).to_numpy()


def on_all_cores(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    with ThreadPoolExecutor(len(CORES)) as pool:
        return list(pool.map(function, *arguments))


def tune_lightgbm(by_horizon: dict[int, Examples]) -> Settings:
    """The settings that do best on the last fifth of the training rows, at three horizons."""
    cut = TRAIN_ROWS * 4 // 5

    def trial(settings: Settings) -> tuple[float, Settings]:
        error, trees = 0.0, []
        for horizon in (1, DAY // 2, DAY):
            x, y = (part[: TRAIN_ROWS - horizon] for part in by_horizon[horizon])
            train = lightgbm.Dataset(x[: cut - horizon], y[: cut - horizon])
            held = train.create_valid(x[cut:], y[cut:])
            stop = lightgbm.early_stopping(20, verbose=False)
            model = lightgbm.train(BOOSTING | settings, train, 1000, [held], callbacks=[stop])
            error += model.best_score["valid_0"]["l2"]
            trees.append(model.best_iteration)
        return error, settings | {"num_iterations": int(np.median(trees))}

    choices: dict[str, list[float]] = {
        "num_leaves": [7, 15, 31],
        "max_bin": [63, 255],
        "feature_fraction": [0.5, 1],
        "learning_rate": [0.05, 0.1],
    }
    grid = [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]
    return dict(min(on_all_cores(trial, grid), key=lambda result: result[0])[1])


def train_lightgbm(by_horizon: dict[int, Examples], settings: Settings) -> list[lightgbm.Booster]:
    def train(horizon: int) -> lightgbm.Booster:
        x, y = (part[: TRAIN_ROWS - horizon] for part in by_horizon[horizon])
        return lightgbm.train(BOOSTING | settings, lightgbm.Dataset(x, y))

    return on_all_cores(train, HORIZONS)


def forecast() -> Iterator[Target]:
    # More rows only continue a series, so the first file is the start of the second.
    train, whole = (data(rows, TRAIN, "load") for rows in (TRAIN_ROWS, TRAIN_ROWS + TEST_ROWS))
    table = pd.read_csv(whole, parse_dates=["time"])
    by_horizon = {horizon: examples(table, horizon) for horizon in HORIZONS}
    actual = np.column_stack([y for _, y in by_horizon.values()])

    def errors(forecasts: Any) -> list[str]:
        misses = (np.asarray(forecasts) - actual)[TRAIN_ROWS:-DAY]
        return [f"{np.sqrt(np.mean(misses**2)):.2f}", f"{np.mean(np.abs(misses)):.2f}"]

    goal = f"--time time --target power --horizon 1-{DAY}"
    ours = {
        "`esn-tune`": tune("forecast", train, goal),
        "`esn-tune --units 300`": tune("forecast-300", train, f"{goal} --units 300"),
    }
    start = time.perf_counter()
    settings = tune_lightgbm(by_horizon)
    tuning = time.perf_counter() - start
    jobs = {name: command_job(tuned.fit) for name, tuned in ours.items()}
    jobs["LightGBM"] = lambda: timed(train_lightgbm, by_horizon, settings)
    fits = race(jobs, rounds=3)

    scores = {}
    for name, tuned in ours.items():
        shell(f"esn-apply -q {tuned.readout} {whole} >out.csv")
        scores[name] = errors(pd.read_csv("out.csv")[[f"power_pred_h{each}" for each in HORIZONS]])
    models = zip(train_lightgbm(by_horizon, settings), by_horizon.values(), strict=True)
    scores["LightGBM"] = errors(np.column_stack([model.predict(x) for model, (x, _) in models]))
    searches = {name: tuned.seconds for name, tuned in ours.items()} | {"LightGBM": tuning}
    lines: list[list[str | float]] = []
    for name, seconds in medians(fits).items():
        lead = statistics.median(ratios(fits["LightGBM"], fits[name]))
        lines.append([name, searches[name], seconds, lead, *scores[name]])
    print_table(["", "tuning, s", "training, s", "times as fast", "test RMSE", "MAE"], lines)
    print("LightGBM has", ", ".join(f"{key} {value}" for key, value in settings.items()) + ".\n")
    for name, tuned in ours.items():
        yield from forecast_rates(name, tuned.readout)


def forecast_rates(name: str, readout: str) -> Iterator[Target]:
    """Every row is an origin, and all its horizons are written as text."""
    rows = rows_of(30_000)
    path = data(rows, TEST, "load")
    back_test = f"--from {pd.read_csv(path).time[0]}"
    jobs = {
        tool: command_job(f"{tool} -q {options} {readout} {path} >out.csv", rows)
        for tool, options in (("esn-apply", ""), ("esn-forecast", back_test))
    }
    for tool, times in race(jobs, rounds=3).items():
        work = f"`{tool}`, a seasonal forecast of 24 horizons by {name}, rows a second"
        yield Target(work, [1 / a_row for a_row in times], AT_LEAST, 20_000)


def seasonal_detector() -> Any:
    """Like esn-watch, it judges a value by its distance from a seasonal forecast."""
    model = time_series.HoltWinters(alpha=0.3, beta=0.01, gamma=0.1, seasonality=WEEK)
    return anomaly.PredictiveAnomalyDetection(model)


def seconds_a_value(make_detector: Callable[[], Any], values: list[float]) -> float:
    detector, first, rest = make_detector(), values[: 2 * WEEK], values[2 * WEEK :]
    for value in first:  # HoltWinters cannot forecast before it has seen a season.
        detector.learn_one(None, value)
    start = time.perf_counter()
    for value in rest:
        detector.score_one(None, value)
        detector.learn_one(None, value)
    return (time.perf_counter() - start) / len(rest)


def watch() -> None:
    rows, ours = rows_of(200_000), "`esn-watch`, text to text"
    path = data(rows, TEST, "load")
    values = pd.read_csv(path).power.tolist()
    detectors: dict[str, Callable[[], Any]] = {
        "river's `PredictiveAnomalyDetection`, on `HoltWinters`": seasonal_detector,
        "river's `StandardAbsoluteDeviation`": anomaly.StandardAbsoluteDeviation,
    }
    jobs = {ours: command_job(f"esn-watch -q --time time --inputs power {path} >out.csv", rows)}
    for name, make_detector in detectors.items():
        jobs[name] = functools.partial(seconds_a_value, make_detector, values)
    times = race(jobs)
    lines = [
        (name, 1 / a_value, statistics.median(ratios(times[name], times[ours])))
        for name, a_value in medians(times).items()
    ]
    print_table(["", "values a second", "times esn's time"], lines)
