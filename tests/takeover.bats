#!/usr/bin/env bats
# A new readout in a running service, and what a checkpoint remembers of the text.
load common

# Two sensors in rows.csv, with a time and a spare input; and models that differ in every way.
prepare() {
    for key in 1 2; do
        esn-signal tanks --rows 300 --seed $key | awk -v key=$key 'NR > 1 { print 60 * NR ",s" key "," $0 "," NR % 7 }'
    done | sort -sn | sed 1it,id,u,y,v >rows.csv
    fit old '--inputs u,y'
    fit inputs '--inputs v,y --kind sparse --na 3'
}

# fit NAME 'GEN OPTIONS' [FIT_OPTION...]
fit() {
    local gen
    read -ra gen <<<"$2"
    esn-gen -q --units 20 --taps 3 --time t --every 1m --key id --calibrate rows.csv "${gen[@]}" >"$1.spec"
    esn-fit -q --spec "$1.spec" --key id --target y --horizon 1,2 --washout 20 "${@:3}" rows.csv >"$1.readout"
}

rows() {
    sed -n "1p; $(($1 + 1)),$(($2 + 1))p" "${3:-rows.csv}"
}

# reload READOUT: puts it in the place of live.readout, and waits for the service's word.
reload() {
    local said
    said=$(grep -c 'the readout$\|the readout;\|old readout' out.err) || true
    cp "$1" next && mv next live.readout
    kill -HUP "$LIVE"
    eventually has_lines $((said + 1)) out.err
}

# send FIRST LAST [FILE]
send() {
    local lines
    lines=$(wc -l <out)
    sed -n "$1,$2p" "${3:-rows.csv}" >&7
    eventually has_lines $((lines + $2 - $1 + 1)) out
}

stop() {
    exec 7>&-
    wait "$LIVE"
}

@test "after SIGHUP, a readout of any other spec answers as if it had always run" {
    prepare
    fit seasons '--inputs u,y --season 7 --scale running'
    fit median '--inputs u,y' --loss absolute
    options=(-q --interval 0.9 --alarm --age)
    cp old.readout live.readout
    start_live out esn-apply "${options[@]:1}" --state state live.readout
    send 1 101
    esn-apply "${options[@]}" old.readout rows.csv | sed -n 1,101p >wanted
    at=102
    for name in inputs seasons old median; do
        reload $name.readout
        send $at $((at + 99))
        esn-apply "${options[@]}" $name.readout rows.csv | sed -n "$at,$((at + 99))p" >>wanted
        at=$((at + 100))
    done
    stop
    [[ $(grep -c 'warmed up on the last [1-4]00 rows' out.err) == 4 ]]
    cmp out wanted
    rows 501 600 | esn-apply "${options[@]}" --state state live.readout | sed 1d |
        cmp - <(esn-apply "${options[@]}" median.readout rows.csv | tail -n 100)
}

@test "SIGHUP takes another spec before the first row, and in JSON only if the records have its inputs" {
    prepare
    awk -F, 'NR > 1 { printf "{\"t\":%s,\"id\":\"%s\",\"y\":%s,\"v\":%s}\n", $1, $2, $4, $5 }' rows.csv >rows.json
    cp old.readout live.readout
    start_live out esn-apply --state state live.readout
    eventually test -e state.lock
    eventually grep -q '^SigCgt:.*[13579bdf]$' "/proc/$LIVE/status"
    reload inputs.readout
    send 1 100 rows.json
    reload old.readout
    send 101 200 rows.json
    stop
    grep 'none of the last 100 records has a field "u".*keeping the old' out.err
    head -n 200 rows.json | esn-apply -q inputs.readout | cmp - out
}

@test "a restart takes another spec, and still passes over the rows that come again" {
    prepare
    rows 1 400 | esn-apply --interval 0.9 --adapt 0.99 --state state old.readout >/dev/null
    rows 381 600 | esn-apply --interval 0.9 --state state inputs.readout >out 2>err
    grep 'state: was saved with another spec, so .* warmed up on the last 400 rows' err
    [[ $(sed -n 2,21p out | grep -c ',,,,,,$') == 20 ]]
    esn-apply -q --interval 0.9 inputs.readout rows.csv | tail -n 200 | cmp - <(tail -n 200 out)

    rows 1 400 | esn-run --key id --state run.state old.spec >/dev/null
    rows 401 600 | esn-run -q --key id --state run.state inputs.spec | esn-apply -q inputs.readout | sed 1d |
        cmp - <(esn-apply -q inputs.readout rows.csv | tail -n 200)
}

@test "a key that is not among the recent rows keeps its time, and has a whole washout" {
    prepare
    { rows 1 400 | grep -v s2 && esn-signal tanks --rows 2200 | awk 'NR > 1 { print 60 * NR ",s2," $0 ",1" }'; } |
        esn-apply --state state old.readout >/dev/null
    rows 301 600 | grep -v s2 | sed 52,56d | esn-apply --age --state state inputs.readout >out 2>err
    grep 'leaves 1 of 2 in their washout of 20 rows' err
    [[ $(grep -c ',,,$' out) == 50 && $(grep -c ',,,[0-9]*$' out) == 70 && $(sed -n 52p out) == *,,,0 ]]
}

@test "a forecast from cron outlives a retuned readout, whatever the export covers" {
    prepare
    fit seasons '--inputs y --known v --season 7' --horizon 3
    rows 1 400 | esn-forecast --interval 0.8 --state saved old.readout >/dev/null
    { rows 1 420 && rows 421 430 | sed 1d | awk -F, -v OFS=, '{ $4 = "" } 1'; } >all.csv
    esn-forecast --interval 0.8 seasons.readout all.csv >wanted
    for first in 1 391; do
        cp saved state
        rows $first 430 all.csv | esn-forecast --interval 0.8 --state state seasons.readout 2>err | cmp - wanted
        grep 'another spec.*warmed up' err
    done
    # The rows of the future were not kept.
    rows 421 440 | esn-forecast -q --state state inputs.readout | cmp - <(rows 1 440 | esn-forecast -q inputs.readout)
}

@test "widths and thresholds go with the old readout, and stay with one that is unchanged" {
    prepare
    awk -F, -v OFS=, 'NR > 1 { $4 += 20 } 1' rows.csv >moved.csv
    esn-gen -q --units 20 --taps 3 --inputs u --calibrate rows.csv >u.spec
    for name in rows moved; do esn-fit -q --spec u.spec --key id --target y --washout 20 $name.csv >$name.readout; done
    options=(--interval 0.9 --alarm)
    rows 1 400 moved.csv | esn-apply "${options[@]}" --state state rows.readout >/dev/null
    rows 401 600 moved.csv | esn-apply "${options[@]}" --state state moved.readout | sed 1d >restarted
    first_width() { awk -F, '$6 != "" && $1 + 0 { printf "%.9g\n", $8 - $7; exit }'; }
    [[ $(first_width <restarted) == $(esn-apply "${options[@]}" moved.readout moved.csv | first_width) ]]

    cp rows.readout live.readout
    start_live out esn-apply "${options[@]}" live.readout
    send 1 201 moved.csv
    reload rows.readout
    send 202 401 moved.csv
    reload moved.readout
    send 402 601 moved.csv
    stop
    rows 1 400 moved.csv | esn-apply "${options[@]}" rows.readout | cat - restarted | cmp - out
}

@test "--save leaves a newer readout alone until it is reloaded, and its own is nothing new" {
    prepare
    options=(--interval 0.9 --adapt 0.99)
    cp old.readout live.readout
    start_live out esn-apply "${options[@]}" --save live.readout --state-every 20ms live.readout
    send 1 101
    rows 1 100 | esn-apply "${options[@]}" --save 100.readout old.readout >/dev/null
    eventually cmp -s live.readout 100.readout
    reload 100.readout
    cp inputs.readout next && mv next live.readout
    send 102 201
    rows 1 200 | esn-apply "${options[@]}" --save 200.readout old.readout | cmp - out
    eventually cmp -s live.readout.adapted 200.readout
    cmp live.readout inputs.readout
    eventually grep -q 'live.readout: was replaced.*live.readout.adapted' out.err
    kill -HUP "$LIVE"
    eventually grep -q 'warmed up' out.err
    send 202 301
    stop
    rows 1 300 | esn-apply -q "${options[@]}" --save 300.readout inputs.readout >/dev/null
    cmp live.readout 300.readout
}

@test "behind esn-run, SIGHUP refuses another spec aloud, even with -q" {
    prepare
    cp old.readout live.readout
    esn-run --key id --text old.spec rows.csv >frames
    start_live out esn-apply -q live.readout
    head -n 100 frames >&7
    eventually has_lines 90 out
    reload inputs.readout
    tail -n +101 frames >&7
    stop
    grep 'restart the pipeline.*keeping the old readout' out.err
    esn-apply old.readout rows.csv | cmp - out
}

# in_parts FILE HEADER_LINES COMMAND...: gives it one row in each run.
in_parts() {
    rm -f state
    for ((line = $2 + 1; line <= $(wc -l <"$1"); line++)); do
        { head -n "$2" "$1" && sed -n ${line}p "$1"; } | "${@:3}" --state state | tail -n +$((line > $2 + 1 ? $2 + 1 : 1))
    done
}

@test "a text that is resumed at every row is read as an unbroken one" {
    esn-signal tanks --rows 300 >train.csv
    esn-gen -q --units 10 --inputs u,y --calibrate train.csv >spec
    esn-fit -q --spec spec --target y --horizon 1 --washout 0 train.csv >readout
    printf '%s\n' 'u;y' '1;1.234,5' '2;1.500' '3;4' >grouped
    printf '%s\n' $'u\ty' $'1\t2,5' $'2\t1,500' $'3\t4' >comma
    printf '%s\n' 'u,y' '1,2 kW' '2,3 W' '3,4 kW' >units
    printf '%s\n' '{"t":1,"u":1,"y":2}' '{"t":2}' '{"up":1}' '{"u":1,"y":3}' >json
    printf '%s\n' 'u:1,y:2' 'rssi:7' 'u:2,y:3' >labelled
    for text in grouped:1 comma:1 units:1 json:0 labelled:0; do
        in_parts "${text%:*}" "${text#*:}" esn-apply -q --keep-going --age readout |
            cmp - <(esn-apply -q --keep-going --age readout "${text%:*}")
    done
    in_parts units 1 esn-apply -q --keep-going readout >/dev/null
    esn-gen -q --units 11 --inputs u,y --calibrate train.csv >watts.spec
    sed 2d\;4d units | esn-run -q --state state watts.spec >/dev/null
    in_parts comma 1 esn-run --text spec >/dev/null
    printf 'u\ty\n4\t5\n' | esn-run --state state spec | esn-apply readout | grep $'^4\t5\t.*,'
    printf 'u\ty\n4\t5\n' | esn-run --text --state state spec | esn-apply readout | grep $'^4\t5\t.*,'

    printf '%s\n' 'day;x' '31/01/2025;1.234,5' '01/02/2025;1.500' '02/02/2025;1' >days
    in_parts days 1 esn-resample --time day --every 1d >out
    grep -x '2025-02-01.*,1500' out
}

@test "a lock that another user left does no harm, and one that they hold still counts" {
    ((EUID == 0)) && command -v setpriv >/dev/null || skip "it takes root to be two users"
    cp "$BUILD/bin/esn-run" .
    chmod 777 .
    esn-gen --units 5 --inputs 1 >spec
    chmod a+r spec
    as_nobody() { echo 1 | setpriv --reuid 65534 --regid 65534 --clear-groups ./esn-run --text --state state spec; }
    for modes in 777:644 777:600 1777:600; do
        rm -f state*
        chmod "${modes%:*}" .
        install -m "${modes#*:}" /dev/null state.lock
        exec 8<state.lock
        flock 8
        refuses 1 'locked by another process' as_nobody
        exec 8<&-
        as_nobody
    done
}
