#!/usr/bin/env bats
# Times as loggers write them.
load common

# rows TIME...: a text with these times.
rows() {
    echo t,y
    printf '%s\n' "$@" | awk '{ print $0 "," NR }'
}

# instants OPTION...: the times that are read, in UTC, on one line.
instants() {
    "$BUILD/times/echo" "$@" | cut -f5 | xargs
}

gen() {
    esn-gen -q --inputs y --units 5 "$@"
}

version() {
    od -An -j8 -N4 -tu4 "$1" | xargs
}

@test "dates and clocks read as Python wrote them, and read back from our writer" {
    oracle times forms
}

@test "--time-format reads what strftime wrote" {
    oracle times formats
}

@test "epoch times are exact to the microsecond" {
    oracle times epochs
}

@test "local times agree with zoneinfo across clock changes, past and future" {
    oracle times zones
    oracle times abbreviations
}

@test "real exports' times agree with Python's" {
    need_corpus
    local from=$ESN_CORPUS/loggers
    oracle times export "$from/AirQualityUCI.csv" Date,Time '%d/%m/%Y %H.%M.%S' 1 ';' 0 1
    oracle times export "$from/U23-001_HOBOware.csv" 2 '%m/%d/%y %I:%M:%S %p' 2 , 1
    oracle times export "$from/fulda_climate.csv" date %d.%m.%Y 1 , 0
    oracle times export "$from/occupancy.txt" date '%Y-%m-%d %H:%M:%S' 1 , 1
    oracle times export "$from/toa5_slim.dat" TIMESTAMP '%Y-%m-%d %H:%M:%S' 4 , 0
}

@test "a later row of a file settles the order, however far on it is" {
    { echo 'Station 5' && rows 01/02/2025 && seq -f '02/02/2025,%.0f' 50000 && echo 02/13/2025,1; } >us.csv
    "$BUILD/times/echo" --time t us.csv >named
    [[ $(cut -f5 named | uniq -c | xargs) == '1 2025-01-02T00:00:00Z 50000 2025-02-02T00:00:00Z 1 2025-02-13T00:00:00Z' ]]
    "$BUILD/times/echo" --time t <us.csv | cmp - named
    iconv -t UTF-16 us.csv >wide.csv
    "$BUILD/times/echo" --time t wide.csv | cmp - named
    { rows 13/02/2025 && cat us.csv; } >two.csv
    { read -r && read -r && "$BUILD/times/echo" --time t; } <two.csv | cmp - named
    refuses 1 'stdin:3: .*--date-order dmy or mdy' instants --time t < <(cat us.csv)
}

@test "calibration settles the order even on a pipe, and the spec keeps it for a live feed" {
    rows 01/02/2025 13/02/2025 >data.csv
    gen --time t --max-gap 2d --calibrate data.csv >file.spec
    rows 01/02/2025 13/02/2025 | gen --time t --max-gap 2d --calibrate - | cmp - file.spec
    [[ $(esn-info --json file.spec | jq -r '.. | .date_order? // empty') == dmy ]]
    rows 01/03/2025 02/03/2025 05/03/2025 | esn-run file.spec 2>err >/dev/null
    grep 'stdin:4: a gap' err
    run ! grep stdin:3 err
    refuses 1 'stdin:2: .*order dmy' esn-run file.spec < <(rows 02/13/2025)
}

@test "an order is never guessed, and a row that contradicts it is refused alone" {
    rows 01/02/2025 02/02/2025 >doubt.csv
    refuses 1 'doubt.csv:2: .*"01/02/2025".*--date-order dmy or mdy' gen --time t -c doubt.csv
    refuses 1 '"01/02/2025".*--date-order dmy or mdy' gen --time t -c - < <(cat doubt.csv)
    refuses 1 '--date-order dmy or ymd' instants --time t < <(rows 13/02/25)
    rows 13/02/2025 02/14/2025 01/03/2025 >mixed.csv
    refuses 1 'mixed.csv:3: .*order dmy' gen --time t -c mixed.csv
    [[ $(instants -q --keep-going --time t mixed.csv) == '2025-02-13T00:00:00Z 2025-03-01T00:00:00Z' ]]
    [[ $(rows 01.02.2024 | instants --time t) == 2024-02-01T00:00:00Z ]]
}

@test "a date and a clock are read from two columns, in any format of text" {
    local both='2025-02-13T23:00:00Z 2025-02-14T00:00:00Z'
    [[ $(printf 'd,h,y\n2025-02-13,23,1\n2025-02-13,,1\n2025-02-13,24,1\n' | instants --time d,h) == "$both" ]]
    [[ $(printf 'd h y\n13/02/2025 23:00 1\n14/02/2025 0:00 1\n' | instants --time d,h) == "$both" ]]
    [[ $(printf '2025-02-13 23:00 1\n2025-02-14 00:00 1\n' | instants --time 1,2) == "$both" ]]
    [[ $(printf 'd\th\ty\n2/13/25\t11:00 p\t1\n2/14/25\t12:00a\t1\n' | instants --time d,h) == "$both" ]]
    [[ $(printf '{"d":20250213,"h":%s}\n' 23 24 | instants --time d,h) == "$both" ]]
    for clock in 25 0015 13.45; do
        refuses 1 'column "h": .*--time-format' instants --time d,h <<<$'d,h,y\n2025-02-13,'$clock,1
    done
    refuses 1 'column "h": .*DATE,CLOCK' instants --time h,d <<<$'d,h,y\n2025-02-13,10:00,1'
    refuses 1 'both the date and the clock' instants --time d,1 <<<$'d,h,y\n2025-02-13,10:00,1'
}

@test "what is no time is refused, whatever libc would make of it" {
    for time in 31.02.2025 29.02.2100 1.1.25 '1.1.2025 x' 32.1.2025 1.0.2025; do
        refuses 1 'layout of --time-format' instants --time t --time-format %d.%m.%Y < <(rows "$time")
    done
    refuses 1 'layout of --time-format' instants --time t --time-format %Y-%j < <(rows 2025-366)
    refuses 1 'without guessing' instants --time t < <(rows 13-02-2025-10:00)
    for name in CST IST PST; do
        refuses 1 'give a --zone' instants --time t --zone Europe/Berlin < <(rows "2025-02-13 10:00 $name")
    done
}

@test "options about times that cannot work are bad usage" {
    for zone in Europe/Berlim Europe '' CEST CET-1CEST +25:00 zone.tab; do
        refuses 2 '--zone: .*is not a zone' gen --time t --zone "$zone"
    done
    refuses 2 'west of Greenwich' gen --time t --zone UTC+1
    for format in '%Q' '%Y%' yyyy-MM-dd; do
        refuses 2 '--time-format: .*will not do' gen --time t --time-format "$format"
    done
    refuses 2 'add %p' gen --time t --time-format '%F %I:%M'
    refuses 2 'name it with --time' gen --zone UTC
    refuses 2 'name it with --time' esn-plot --date-order dmy
    refuses 2 'leave out --date-order' gen --time t --time-format %F --date-order dmy
    refuses 2 'DATE,CLOCK' gen --time a,b,c
}

@test "a spec carries its zone, and each key finds its own way through the repeated hour" {
    gen --time t --zone Europe/Berlin --max-gap 31m >berlin.spec
    { echo t,id,y && printf '2025-10-26 %s,a,1\n2025-10-26 %s,b,1\n' 01:30{,} 02:00{,} 02:30{,} 02:00{,} 02:30{,} 03:00{,}; } >autumn.csv
    TZDIR=/nowhere TZ=Asia/Tokyo esn-run --key id berlin.spec autumn.csv 2>err >/dev/null
    run ! grep -E 'gap|backwards|repeat' err
    gen --time t --max-gap 31m | esn-run --key id - autumn.csv 2>err >/dev/null
    grep autumn.csv:8 err
}

@test "only a spec with rules for its times is version 2, and an unknown frame asks for a newer esn" {
    rows 31.01.2024 2024-02-01T10:00Z 1706900000 >plain.csv
    gen --time t --calibrate plain.csv >plain.spec
    gen --time t --time-unit ms >unit.spec
    [[ $(version plain.spec) == 1 && $(version unit.spec) == 2 ]]
    oracle formats rename_frame unit.spec TIME NEXT >newer.spec
    refuses 1 'use a newer esn' esn-info newer.spec
}

@test "a golden spec reads local times without a zone database" {
    printf 'day,hour,y\n' >autumn.csv
    printf '01/11/2026,%s,1\n' 0 1 1 2 4 >>autumn.csv
    TZDIR=/nowhere esn-run "$ROOT/tests/golden/2/times.spec" autumn.csv 2>err >/dev/null
    [[ $(grep -o 'autumn.csv:[0-9]*:.*' err) == 'autumn.csv:6: a gap'* ]]
}

@test "esn-tune prints the options about times, and its commands rebuild the readout" {
    esn-signal tanks --rows 400 |
        awk -F, 'NR == 1 { print "d,h," $0; next } { print "1/" 1 + int(NR / 24) "/25," NR % 24 "," $0 }' >data.csv
    esn-tune --inputs u --target y --units 10 --trials 2 --time d,h --date-order mdy \
        --zone America/Chicago data.csv >first.readout 2>report
    grep -F -- '--time d,h --date-order mdy --zone America/Chicago' report
    bash -e <(grep '^  esn-' report)
    cmp first.readout tuned.readout
}

@test "esn-plot's axis is in the zone's time" {
    { echo t,y,y_pred && printf '2025-02-13T%s:00Z,1,2\n' {10..14}; } >answers.csv
    esn-plot --time t --zone Asia/Tokyo answers.csv >tokyo
    sed 's/T10/T19/; s/T11/T20/; s/T12/T21/; s/T13/T22/; s/T14/T23/' answers.csv | esn-plot --time t | cmp - tokyo
    grep ' 2[0-3]:00' tokyo
}
