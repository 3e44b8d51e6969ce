"""esn-watch on series whose faults are known because they were planted."""

import json
import subprocess
import sys

import numpy as np

RNG = np.random.default_rng(1)
START = 1_700_006_400  # a midnight


def run(text, *options, tool="esn-watch"):
    command = [tool, *map(str, options)]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout


def csv(**columns):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    lines = (",".join(map(str, row)) + "\n" for row in rows)
    return ",".join(columns) + "\n" + "".join(lines)


def events(text, *options):
    """Each beginning with its end, in the order in which they began."""
    pairs, under_way = [], {}
    for line in map(json.loads, run(text, "--events", *options).splitlines()):
        name = line.get("key"), line.get("column")
        if line["event"] == "begin":
            assert name not in under_way, line
            under_way[name] = [line]
            pairs.append(under_way[name])
        else:
            under_way.pop(name).append(line)
    assert not under_way, under_way
    return pairs


def expect(text, *wanted, options=()):
    """Each of `wanted` is a first row, a last row, a final cause and perhaps more of the end."""
    found = events(text, *options)
    assert len(found) == len(wanted), (wanted, found)
    for (begin, end), (first, last, cause, *more) in zip(found, wanted, strict=True):
        assert first <= begin["row"] <= first + 30, (first, begin)
        assert last <= end["row"] <= last + 60 and end["cause"] == cause, (last, cause, end)
        assert not more or more[0].items() <= end.items(), (more, end)


def noise(rows=3000):
    return RNG.normal(size=rows).round(4)


def changed(values, first, last, how):
    """Rows count from 1, as in events."""
    values = values.astype(float)
    values[first - 1 : last] = how(values[first - 1 : last])
    return values


def healthy():
    alarms = len(events(csv(id=np.arange(100_000) % 10, y=noise(100_000)), "--key", "id"))
    assert alarms <= 3, alarms
    assert len(events(csv(**{f"c{i}": noise(10_000) for i in range(50)}))) <= 1
    row = np.arange(5000)
    quiet = {
        "constant": np.full(5000, 20.1),
        "zero": 0 * row,
        "coin": RNG.integers(0, 2, 5000),
        "coarse": (noise(5000) * 0.4).round(),
        "ramp": row * 0.1,
        "daily": np.sin(row * np.pi / 12) + noise(5000) / 10,
    }
    for name, values in quiet.items():
        assert not events(csv(y=values)), name


def tails():
    key = np.arange(50_000) % 5
    for draw in (RNG.exponential, RNG.laplace):
        alarms = len(events(csv(id=key, y=draw(size=50_000).round(4)), "--key", "id"))
        assert alarms <= 7, (draw, alarms)
    waits = changed(RNG.exponential(size=4000), 3000, 3000, lambda y: 30)
    waits = changed(waits, 3500, 3600, lambda y: y + 4)
    assert {3000, 3500} <= {begin["row"] // 100 * 100 for begin, _ in events(csv(y=waits))}
    warming = 50 * (1 - np.exp(-np.arange(12_000) / 100)) + noise(12_000) / 50
    expect(csv(y=changed(warming, 6000, 6000, lambda y: y + 1)), (6000, 6000, "spike"))


def stuck():
    y = changed(noise(5000), 1000, 3500, lambda y: y[0])
    expect(csv(y=y), (1000, 2000, "stuck", {"outcome": "new normal"}))
    meter = np.cumsum(changed(20 + noise(), 2000, 2200, lambda y: 0))
    expect(csv(kwh=meter), (2000, 2200, "stuck", {"outcome": "recovered"}))
    row = np.arange(12_000)
    machine = noise(12_000) + 20 * ((row > 2000) & (row // 700 % 2 == 1))
    assert 1 <= len(events(csv(y=machine))) <= 3


def causes():
    expect(csv(y=changed(noise(), 2000, 2000, lambda y: y + 9)), (2000, 2000, "spike"))
    expect(csv(y=changed(noise(), 2000, 2300, lambda y: y + 4)), (2000, 2300, "shift"))
    expect(csv(y=changed(noise(), 2000, 2300, lambda y: y * 5)), (2000, 2290, "more noise"))
    expect(csv(y=changed(noise(), 2000, 2300, lambda y: y[0])), (2000, 2300, "stuck"))
    expect(
        csv(x=noise(), y=changed(noise(), 2000, 2300, lambda y: np.nan)), (2000, 2300, "missing")
    )
    hour = np.arange(3000)
    peaks = 10 * np.maximum(0, -np.cos(hour * np.pi / 12))
    y = changed(peaks, 2401, 2424, lambda y: 0) + 0.3 * noise()
    expect(
        csv(time=START + 3600 * hour, y=y),
        (2407, 2415, "unusual for this hour"),
        options=["--time", "time"],
    )
    expect(csv(y=y), (2407, 2415, "unusual for this hour"))


def lasting():
    for size in (5, 1000):
        y = changed(noise(5000), 4000, 4000, lambda y: y + 9) + size * (np.arange(5000) >= 1999)
        expect(csv(y=y), (2000, 2999, "shift", {"outcome": "new normal"}), (4000, 4000, "spike"))
    y = changed(noise(3400), 2000, 3400, lambda y: y * 5)
    expect(csv(y=y), (2000, 2999, "more noise", {"outcome": "new normal"}))
    y = changed(noise(), 2000, 3000, lambda y: y + 20)
    a_day = (2000, 2288, "shift", {"outcome": "new normal"})
    expect(csv(time=START + 300 * np.arange(3000), y=y), a_day, options=["--time", "time"])
    expect(csv(y=y[:2500]), (2000, 2500, "shift", {"outcome": "unresolved"}))
    twice = changed(changed(noise(), 1500, 1700, lambda y: y + 6), 2500, 2700, lambda y: y + 6)
    expect(csv(y=twice), (1500, 1700, "shift"), (2500, 2700, "shift"))


def glitches():
    for row in (1, 20, 50, 99):
        y = changed(changed(noise(1000), row, row, lambda y: 1e9), 600, 600, lambda y: 9)
        expect(csv(y=y), (600, 600, "spike"))
    y = changed(changed(noise(), 1000, 1300, lambda y: -9999), 2500, 2500, lambda y: 9)
    expect(csv(y=y), (1000, 1300, "stuck"), (2500, 2500, "spike"))
    y = changed(changed(np.zeros(500), 50, 50, lambda y: 1e9), 300, 300, lambda y: 5)
    expect(csv(y=y), (300, 300, "spike"))


def columns():
    a, b = (changed(noise(), first, 1800, lambda y: y + 10) for first in (1500, 1505))
    c = changed(noise(), 1700, 1700, lambda y: 12)
    expect(
        csv(a=a, b=b, c=c),
        (1500, 1800, "shift", {"column": "a", "also": ["b"]}),
        (1700, 1700, "spike", {"column": "c"}),
    )
    expect(csv(a=a, b=b, c=c), (1700, 1700, "spike"), options=["--inputs", "c"])
    expect(csv(timestamp=a, device_id=b, note=["fine"] * 3000, y=noise()))
    late = changed(changed(noise(), 1, 1000, lambda y: np.nan), 2500, 2500, lambda y: 12)
    expect(csv(x=noise(), late=late), (2500, 2500, "spike", {"column": "late"}))
    words = ["offline" if 2000 <= row <= 2100 else y for row, y in enumerate(noise().tolist(), 1)]
    expect(csv(x=noise(), y=words), (2000, 2100, "missing"))
    meter = np.cumsum(changed(20 + noise(), 2000, 2100, lambda y: y + 15)) % 30_000
    expect(csv(kwh=meter), (2000, 2100, "shift"))
    expect(csv(switch=np.arange(3000) // 40 % 2, setpoint=18 + 3 * (np.arange(3000) // 50 % 2)))
    lamp = changed(np.arange(3000) % 24 // 16, 2401, 2424, lambda y: 0)
    expect(csv(lamp=lamp), (2417, 2417, "unusual for this hour"))


def silences():
    timed = ["--time", "time"]
    minute = np.arange(1000)
    late = START + 60 * (minute + 30 * (minute >= 500))
    expect(csv(time=late, y=noise(1000)), (500, 501, "silent"), options=timed)
    nights = START + 60 * minute + 50_000 * (minute // 200)
    expect(
        csv(time=nights, y=noise(1000)), (200, 201, "silent"), (400, 401, "silent"), options=timed
    )
    for times in (minute // 10, np.cumsum(RNG.exponential(60, 1000)).round(), 60 * (minute ^ 1)):
        expect(csv(time=START + times, y=noise(1000)), options=timed)

    keyed = [*timed, "--key", "id"]
    key, time = np.array(["a", "b"] * 500), START + 60 * (minute // 2)
    kept = (key == "a") | (minute < 600)
    gone = (300, 300, "silent", {"key": "b", "outcome": "unresolved"})
    expect(csv(time=time[kept], id=key[kept], y=noise(1000)[kept]), gone, options=keyed)
    expect(csv(time=time + 7200 * (key == "b"), id=key, y=noise(1000)), options=keyed)
    by_key = np.argsort(key, kind="stable")
    expect(csv(time=time[by_key], id=key[by_key], y=noise(1000)), options=keyed)
    wild = events(csv(time=time + 10**9 * (minute == 700), id=key, y=noise(1000)), *keyed)
    assert {begin["key"] for begin, _ in wild} == {"a"}, wild


def models():
    pump = RNG.choice([1, 2, 3], 3000).repeat(2)[:3000] + noise() / 10
    flow = 10 * pump + noise() / 10
    wrong = changed(
        flow,
        2000,
        2100,
        lambda y: 10 * RNG.permutation(pump[1999:2100]) + y - 10 * pump[1999:2100] + 2,
    )
    for horizon, name in ((0, "flow_pred"), (3, "flow_pred_h3")):
        said = np.roll(10 * pump, -horizon)
        extra = {
            name: said,
            name + "_lo": changed(said, 900, 900, lambda y: -99),
            "flow_pred_h7": noise(),
        }
        expect(csv(pump=changed(pump, 1000, 1000, lambda y: 50), flow=flow, **extra))
        ((begin, _),) = events(csv(pump=pump, flow=wrong, **extra))
        assert begin["column"] == "flow" and 2000 <= begin["row"] <= 2002, begin
        assert abs(begin["expected"] - 10 * pump[begin["row"] - 1]) < 1e-3, begin
    kept = np.arange(3000) % 700 != 699
    expect(csv(flow=flow[kept], flow_pred_h3=said[kept], esn_age=np.arange(3000)[kept]))
    row = np.arange(3000)
    gain = noise() + (row > 1500) * (4.5 + 4 * np.sin(row / 60))
    found = events(csv(y=gain, y_pred=0 * row))
    assert found[0][0]["row"] > 1500 and len(found) <= 2, found
    assert "new normal" in [end["outcome"] for _, end in found], found
    creeping = noise(6000) + np.maximum(0, np.arange(6000) - 1000) / 1500
    found = events(csv(y=creeping, y_pred=np.zeros(6000)))
    assert [end["cause"] for _, end in found][-1:] == ["drift"] and len(found) <= 2, found


if __name__ == "__main__":
    globals()[sys.argv[1]]()
