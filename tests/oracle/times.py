"""Seeded tests of times against datetime and zoneinfo. The command line names one."""

import csv
import os
import random
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from math import floor
from zoneinfo import ZoneInfo

UTC = timezone.utc
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
RANDOM = random.Random(1)


def micros(moment):
    return (moment - EPOCH) // timedelta(microseconds=1)


def run(path, *options):
    tool = os.environ["BUILD"] + "/times/echo"
    out = subprocess.check_output([tool, *options, path], text=True)
    return [line.split("\t") for line in out.splitlines()]


def read(texts, *options):
    """A | parts a date's cell from a clock's."""
    names = ["t", "c"] if "|" in texts[0] else ["t"]
    with open("times.csv", "w", newline="") as file:
        csv.writer(file).writerows([[*names, "y"]] + [[*text.split("|"), 1] for text in texts])
    return run("times.csv", "--time", ",".join(names), *options)


def check(texts, expected, *options):
    """They read as expected, and so does what the writer makes of them."""
    rows = read(texts, *options)
    again = read(["|".join(row[5:]) for row in rows], *options)
    for text, want, row, back in zip(texts, expected, rows, again, strict=True):
        assert int(row[0]) == int(back[0]) == want, (options, text, want, row, back)
        assert abs(float(row[3]) - want / 1e6) < 5e-6, (text, row)
        assert micros(datetime.fromisoformat(row[4].replace("Z", "+00:00"))) == want, (text, row)
    return rows


def moments(layout, count=300):
    """From 1969 to 2068, as finely as the layout shows, and with offsets if it has room for one."""
    found = []
    for _ in range(count):
        moment = EPOCH + timedelta(microseconds=RANDOM.randrange(-3 * 10**13, 31 * 10**14))
        if "%z" in layout:
            moment = moment.astimezone(timezone(timedelta(minutes=15 * RANDOM.randint(-48, 56))))
        shown = {
            "microsecond": "%f",
            "second": "%S %T %c",
            "minute": "%M %T %c",
            "hour": "H I %T %c",
        }
        lost = [
            part for part, marks in shown.items() if not any(m in layout for m in marks.split())
        ]
        found.append(moment.replace(**dict.fromkeys(lost, 0)))
    return found


def check_layout(layout, *options):
    times = moments(layout)
    check([time.strftime(layout) for time in times], [micros(time) for time in times], *options)


def forms():
    for layout in [
        "%Y-%m-%d",
        "%Y-%m-%dT%H:%M:%S.%f+00:00",
        "%Y-%m-%dT%H:%M:%S%z",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y-%m-%d %H:%M:%S,%f %z XYZ",
        "%Y-%m-%dT%H:%M%z[Some/Place]",
        "%Y-%m-%d_%H:%M:%S",
        "%Y-%b-%d %H:%M",
        "%Y%m%d:%H%M",
        "%d/%m/%Y %H:%M",
        "%d-%m-%Y",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%-m/%-d/%Y, %-I:%M:%S\u202f%p",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%y %H:%M",
        "%d-%b-%y",
        "%d/%b/%Y:%H:%M:%S %z",
        "%A, %B %-d, %Y %-I:%M %P",
        "%a %b %e %H:%M:%S %Y",
        "%a %b %e %I:%M:%S %p UTC %Y",
        "%a, %d %b %Y %H:%M:%S %z",
        "%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)",
        "%d/%m/%Y|%H.%M.%S",
        "%Y%m%d|%-H",
        "%Y-%m-%d 00:00:00|%H:%M:%S.%f%z",
        "%-m/%-d/%y|%-I:%M %p",
    ]:
        check_layout(layout)
    for order in "dmy", "mdy", "ymd":
        for mark in "/-.":
            check_layout(mark.join("%" + part for part in order) + " %H:%M", "--date-order", order)


def formats():
    for layout in [
        "%Y %j %H%M",
        "%H:%M:%S.%f on %d %B %Y",
        "%y%m%d%H%M%S",
        "%F %T %z",
        "%c",
        "%p %I.%M, %a %D 100%%",
        "%-d/%-m/%Y %-Hh%M",
        "%Y%m%d|%H%M",
        "%d %b %Y|%I:%M %p %z",
    ]:
        check_layout(layout, "--time-format", layout.replace("|", " "))
    check(["@1709208000.25"], [1709208000250000], "--time-format", "@%s.%f")


def epochs():
    for unit, digits in ("s", 0), ("ms", 3), ("us", 6), ("ns", 9):
        for low, high, options in (
            (10**18, 4 * 10**18, []),
            (-(10**14), 10**14, ["--time-unit", unit]),
        ):
            nanos = [RANDOM.randrange(low, high) for _ in range(300)]
            nanos += [count - count % 10 ** (9 - digits) for count in nanos]
            counts = [Decimal(count).scaleb(digits - 9) for count in nanos]
            check(
                [f"{count.normalize():f}" for count in counts],
                [floor(Decimal(n) / 1000) for n in nanos],
                *options,
            )


def changes(zone, years):
    for year in years:
        days = [datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=day) for day in range(367)]
        offsets = [day.astimezone(zone).utcoffset() for day in days]
        yield from (days[i] for i in range(366) if offsets[i] != offsets[i + 1])


def check_zone(name, zone, years):
    for minutes in 30, 60:
        days = list(changes(zone, years)) or [EPOCH]
        times = [day + timedelta(minutes=at) for day in days for at in range(-180, 1620, minutes)]
        local = [time.astimezone(zone) for time in times]
        expected = [micros(time) for time in times]
        texts = [time.strftime("%F %T") for time in local]
        if minutes == 60 and name.endswith("Lord_Howe"):
            continue  # it repeats half an hour, which hourly rows show only once
        rows = check(texts, expected, "--zone", name)
        for time, row in zip(local, rows, strict=True):
            assert int(row[1]) == micros(time.replace(fold=1 - time.fold)), (time, row)
            assert int(row[2]) == time.utcoffset().total_seconds(), (time, row)
    if all(time.tzname().isalpha() for time in local):
        check([time.strftime("%F %T %Z") for time in local[::-1]], expected[::-1], "--zone", name)
    # Out of the blue, a time that is skipped or repeated has the offset from before the change.
    walls = [day.replace(tzinfo=zone) + timedelta(minutes=at) for day in days for at in (150, 1590)]
    apart = [text for wall in walls for text in ("1900-01-01", wall.strftime("%F %T"))]
    if walls:
        found = [int(row[0]) for row in read(apart, "--zone", name)[1::2]]
        assert found == [micros(wall) for wall in walls], walls


def zones():
    years = [1945, 1996, 2025, 2038, RANDOM.randrange(2040, 2200)]
    for name in "Europe/Berlin", "America/Chicago", "America/Santiago", "Australia/Lord_Howe":
        check_zone(name, ZoneInfo(name), years)
    check_zone("CET-1CEST,M3.5.0,M10.5.0/3", ZoneInfo("Europe/Berlin"), [1996, 2150])
    for name, minutes in ("+05:45", 345), ("-0330", -210), ("-8", -480):
        check_zone(name, timezone(timedelta(minutes=minutes)), [])


def abbreviations():
    names = """Europe/Lisbon Europe/London Europe/Berlin Europe/Athens Africa/Lagos Africa/Maputo
        Africa/Johannesburg Africa/Nairobi Asia/Hong_Kong Asia/Tokyo Asia/Seoul Australia/Perth
        Australia/Adelaide Australia/Sydney Pacific/Auckland America/New_York America/Denver
        Pacific/Honolulu America/Anchorage"""
    times = [
        datetime(2025, month, 9, tzinfo=ZoneInfo(name))
        for name in names.split()
        for month in (1, 7)
    ]
    check([time.strftime("%F %T %Z") for time in times], [micros(time) for time in times])


def export(path, columns, layout, skip, separator, *cells):
    """A logger's own file, whose time is in these cells of each row."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = list(csv.reader(file, delimiter=separator))[int(skip) :]
    texts = [
        " ".join(row[int(cell)] for cell in cells) for row in rows if row and row[0].strip("#")
    ]
    expected = [micros(datetime.strptime(text, layout).replace(tzinfo=UTC)) for text in texts]
    assert expected and [int(row[0]) for row in run(path, "--time", columns) if row[0]] == expected


globals()[sys.argv[1]](*sys.argv[2:])
