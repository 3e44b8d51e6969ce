#!/usr/bin/env bats
# esn-watch. The series with planted faults are in oracle/watch.py.
load common

# frozen: an office whose meter stands still from row 1000 to row 1100.
frozen() {
    esn-signal load --rows 1300 | awk -F, -v OFS=, 'NR <= 1001 { held = $2 } NR <= 1101 { $2 = held } 1'
}

@test "healthy noise raises hardly any alarm, with one column or fifty, and steady columns none" {
    oracle watch healthy
}

@test "long tails and a spread that shrinks raise few alarms, and hide no fault" {
    oracle watch tails
}

@test "a sensor that stays stuck or a meter that stops is one event, and a machine's shifts are soon learned" {
    oracle watch stuck
}

@test "each kind of planted fault is one event, with its cause" {
    oracle watch causes
}

@test "a lasting change becomes the new normal, and one that comes again is news" {
    oracle watch lasting
}

@test "a huge glitch hides no later fault" {
    oracle watch glitches
}

@test "columns share an event, and labels, words, counters and switches are taken for what they are" {
    oracle watch columns
}

@test "a key falls silent by its own times or the others', whatever their order or their clocks" {
    oracle watch silences
}

@test "after a model, its errors are watched on the rows that they belong to" {
    oracle watch models
}

@test "interleaved keys get the answers that they get alone, and each alarm begins an event" {
    oracle watch_same keys
}

@test "a run that is cut anywhere and resumed equals the unbroken one" {
    oracle watch_same resumes
}

@test "every format gives the same events" {
    oracle watch_same formats
}

@test "an Arduino's labelled values need no option, but a logger's settings are not taken for them" {
    printf 'Starting\ntemp:21.5,hum:40\ntemp:21.6,hum:41\n' | esn-watch >out
    [[ $(grep -c '^temp:21.[56],hum:4[01],.*esn_alarm:0' out) == 2 ]]
    esn-plot out | grep -x ' *hum'
    printf 'Serial: 1234\nInterval: 60\ntime,y\n1,5\n2,6\n' | esn-watch | grep -x '2,6,,0,0,'
}

@test "a frozen sensor shows through esn-apply and all its columns" {
    esn-signal load --rows 600 --seed 2 >train.csv
    train load train.csv '--inputs power' --target power --horizon 1-2
    frozen | esn-apply -q --alarm --interval 0.9 --age load.readout | esn-watch >watched.csv
    [[ $(sed -n 1020,1101p watched.csv | grep -c ',1,power: stuck$') == 82 ]]
    run ! grep -E ',(power_|esn_)[^,]*:' watched.csv
}

@test "a live row is answered at once, and a feed that stops is an event by the wall clock" {
    start_live events esn-watch --time t --events --state state
    awk 'BEGIN { print "t,y"; for (i = 0; i < 20; i++) printf "2025-01-01T00:00:00.%02d,%d\n", i, i % 3 }' >&7
    eventually grep -q '"event":"begin".*"row":20,"cause":"silent"' events
    kill "$LIVE"
    wait "$LIVE"
    [[ $(wc -l <events) == 1 ]]
    printf 't,y\n2025-01-01T00:01:00,1\n' | esn-watch --time t --events --state state >later
    grep -x '{"event":"end","time":"2025-01-01T00:01:00","row":21,"cause":"silent","outcome":"recovered"}' later

    start_live rows esn-watch
    printf 'y\n1\n' >&7
    eventually grep -qx '1,,0,0,' rows
}

@test "sensitivity moves the number of alarms" {
    esn-signal load >load.csv
    count() { esn-watch --sensitivity "$1" load.csv | awk -F, '$5 == 1 { n++ } END { print n + 0 }'; }
    holds "$(count 0.1) < $(count 1) && $(count 1) < $(count 5)"
}

@test "a key and column take under 32 kB, and an evicted key's event ends" {
    frozen | awk -F, 'NR == 1 { print "id,y" } NR > 1 && NR < 1050 { print "first," $2 }
        END { for (i = 0; i < 31; i++) print i ",1" }' >keys.csv
    esn-watch --key id --key-memory 1M keys.csv 2>err >/dev/null
    [[ ! -s err ]]
    esn-watch --key id --key-memory 100k --events --state state keys.csv 2>err | grep '"stuck","outcome":"unresolved"'
    grep 'evicted "first"' err
}

@test "what cannot be watched or resumed is refused with its remedy" {
    frozen >office.csv
    refuses 1 'no column had numbers to watch' esn-watch <<<$'time,note\n1,a\n2,b'
    refuses 1 'flow' esn-watch --inputs flow office.csv
    refuses 2 'sensitivity' esn-watch --sensitivity 0 office.csv
    esn-watch --time time --state state office.csv >watched.csv
    refuses 1 'already has a column "esn_anomaly"' esn-watch watched.csv
    refuses 1 'was saved with --time' esn-watch --state state office.csv
    refuses 1 'had no key; give the same --key' esn-watch --time time --key outside --state state office.csv
    head -c 9000 state >short
    refuses 1 'short: ' esn-watch --time time --state short office.csv
}

@test "rows that a checkpoint has had are named" {
    esn-signal load --rows 200 >load.csv
    refuses 0 '^$' esn-watch --time time --state state <(head -101 load.csv)
    refuses 0 '^$' esn-watch --time time --state state <(sed 2,101d load.csv)
    refuses 0 ':2: the time is before the last that --state' esn-watch --time time --state state load.csv
}

@test "a checkpoint's parts are found by their tags, and not trusted" {
    frozen | esn-watch --state state >/dev/null
    for change in reordered nan short; do
        oracle formats alter_watch state "$change" >altered && mv altered "$change"
    done
    esn-watch --state state <<<power
    esn-watch --state reordered <<<power
    cmp state reordered
    refuses 1 'a column is malformed' esn-watch --state nan <<<power
    refuses 1 'a column is malformed' esn-watch --state short <<<power
}

@test "a golden checkpoint opens, and ends the event that was open in it" {
    cp "$ROOT/tests/golden/2/load.watch" state
    esn-info --json state | grep '"kind": *"watch"'
    printf 'time,power\n2024-01-11T10:00:00,150\n' | esn-watch --time time --events --state state >events
    [[ ! -s events ]]
    esn-signal load --rows 300 | cut -d, -f1,2 | sed 2,252d | esn-watch --time time --events --state state >events
    grep '"event":"end".*"row":250,"column":"power","cause":"stuck","outcome":"recovered"' events
}

@test "esn-plot marks each alarm and fault in its own column's panel" {
    frozen | esn-watch --time time >watched.csv
    esn-plot --from 980 --to 1120 --target power watched.csv >power.txt
    grep 'xxxxxxxx' power.txt
    grep 'x fault  ! alarm' power.txt
    esn-plot --from 980 --to 1120 --target outside watched.csv >outside.txt
    run ! grep -E 'fault|alarm' outside.txt
    [[ $(esn-plot watched.csv | grep -cE '^ *(power|outside)$') == 2 ]]
    frozen | awk -F, 'NR > 1 { print "office,floor=1 power=" $2 " " NR }' | esn-watch | esn-plot | grep 'x fault'
    frozen | awk -F, 'NR > 1 { print "{\"power\":" $2 "}" }' | esn-watch | sed '1s/{/{"b":1,"b":2,/' |
        esn-plot --keep-going | grep 'x fault'
}
