#!/usr/bin/env bats
# esn-resample: against pandas, on services' exports, on feeds, and with wrong stamps.
load common

# minutes FIRST LAST: a record for each of these minutes of 2025-01-31, with the minute as its value.
minutes() {
    seq "$1" "$2" | awk '{ printf "2025-01-31T%02d:%02d:00Z,%d\n", $1 / 60, $1 % 60, $1 }'
}

grid() {
    esn-resample --time t --every 10m "$@"
}

@test "it equals pandas through gaps, disorder, keys and clock changes" {
    oracle resample pandas_property 16
}

@test "level, increase and angle equal their definitions, across shuffled files" {
    oracle resample own_property 4
}

@test "resuming at any row, with or without overlap, equals the unbroken run" {
    oracle resample resume_property 2
}

@test "Home Assistant: stacked, with switches, units, outages and text" {
    cat >history.csv <<END
entity_id,state,last_changed
switch.heater,off,2025-01-31T08:00:00.000Z
switch.heater,on,2025-01-31T08:15:00.000Z
switch.heater,unavailable,2025-01-31T08:25:00.000Z
switch.heater,off,2025-01-31T08:45:00.000Z
weather.home,cloudy,2025-01-30T02:00:00.000Z
"sensor.a,b",44%,2025-01-31T08:01:00.000Z
"sensor.a,b",oops,2025-01-31T08:02:00.000Z
sensor.power,3 kW,2025-01-31T08:31:00.000Z
END
    options=(--time last_changed --long 'entity_id,state' --every 10m --by switch.heater=level)
    esn-resample "${options[@]}" history.csv >house.csv 2>messages
    diff house.csv - <<END
time,"sensor.a,b",sensor.power,switch.heater
2025-01-31T08:00:00Z,44,,0
2025-01-31T08:10:00Z,,,0.5
2025-01-31T08:20:00Z,,,1
2025-01-31T08:30:00Z,,3,
2025-01-31T08:40:00Z,,,0
END
    grep 'left out as text: "weather.home"' messages
    grep '"sensor.a,b": cells such as "oops", taken as missing: 1' messages
    # shellcheck disable=SC2002 # a pipe is the point
    cat history.csv | esn-resample "${options[@]}" | cmp - house.csv
    esn-resample --time time --every 10m house.csv | cmp - house.csv
}

@test "values that share a time, and counters that fall, are named" {
    printf '%s\n' t,id,v 600,1,1 600,2,100 660,1,2 660,2,101 >two
    grid --columns v two 2>messages | grep -x '1970-01-01T00:10:00Z,51'
    grep 'at 1970-01-01T00:10:00Z, "v" has two values.*--key.*--zone' messages
    grep 'shared a time with another: 2$' messages
    printf '%s\n' t,v 2025-10-26T0{1:30,2:00,2:30,2:00,2:30} | awk 'NR > 1 { $0 = $0 "," NR } 1' >autumn
    grid autumn 2>&1 | grep '2025-10-26T02:00:00, "v" has two values'
    [[ -z $({ grid --key id two && grid --by sum two && grid --zone Europe/Berlin autumn &&
        grid --key id two two; } 2>&1 >/dev/null) ]]

    printf '%s\n' t,v 600,1000 660,1001 720,0 780,1002 >meter
    grid --by increase meter 2>messages | grep -x '.*Z,1003'
    grep 'at 1970-01-01T00:12:00Z, "v" fell.*--na' messages
    [[ $(grid --by increase --na 0 meter 2>&1 | tail -n +2) == 1970-01-01T00:10:00Z,2 ]]
}

@test "wide rows keep their order, their empty columns and their twins" {
    printf '%s\n' 'Date;Time;b;note;a;a;spare' '31.01.2025;08:01;1,5;fine;1;5;' \
        '31.01.2025;08:02;2,5;so so;;7;' >log.csv
    esn-resample --time Date,Time --every 1h --by 3=max log.csv 2>messages |
        diff - <(printf '%s\n' time,b,a,a.1,spare 2025-01-31T08:00:00,2.5,1,6,)
    grep 'left out as text: "note"' messages
}

@test "JSON Lines and line protocol come out in their own format" {
    printf '%s\n' '{"t":600,"id":{"n":7},"v":{"b":1}}' '{"t":601,"id":{"n":7},"a\"":2,"s":"x"}' \
        '{"t":1800,"id":{"n":7},"a\"":3}' | grid --key id.n | diff - <(
        echo '{"time":"1970-01-01T00:10:00Z","id":{"n":7},"a\"":2,"v.b":1}'
        echo '{"time":"1970-01-01T00:20:00Z","id":{"n":7},"a\"":null,"v.b":null}'
        echo '{"time":"1970-01-01T00:30:00Z","id":{"n":7},"a\"":3,"v.b":null}'
    )
    printf '%s 17000%05d000000000\n' 'tank,site=a\ b y=1i,s="x"' 400 'tank,site=c y=5' 401 \
        'tank,site=a\ b y=2i,u=4' 402 'tank,site=a\ b u=6' 1700 |
        esn-resample --time time --every 10m | diff - <(
        printf '%s 17000%05d000000000\n' 'tank,site=a\ b u=4,y=1.5' 400 'tank,site=a\ b u=6' 1600 \
            'tank,site=c y=5' 400
    )
    printf '%s 1700000400000000000\n' 'tank,site=a,id=1 y=1' 'tank,site=a,id=2 y=2' >points
    [[ $(grid --time time --key site points) == 'tank,site=a y=1.5 1700000400000000000' ]]
    [[ $(sed 2s/tank/vat/ points | grid --time time --long id,y) == 'esn 1=1,2=2 1700000400000000000' ]]
}

@test "mosquitto_sub's own JSON, whose stamps have both a Z and an offset" {
    [[ $(echo '{"t":"2025-01-31T09:01:02.123456Z+0100","payload":{"y":2}}' | grid) == \
        '{"time":"2025-01-31T08:00:00Z","payload.y":2}' ]]
}

@test "long files are sorted in little memory, whatever their order" {
    awk 'BEGIN { for (i = 0; i < 300000; i++) print 1.7e9 + int(i / 6) ",s" i % 3 "," i % 1009 / 7 }' \
        CONVFMT=%.10g >rows
    sort -s -t, -k2,2 rows >stacked
    tac rows >newest
    for name in rows stacked newest; do
        sed -i '1i t,name,value' $name
        command time -f %M -o $name.peak \
            esn-resample --time t --every 1m --long name,value --by max --by s1=last $name >$name.csv
        [[ -n ${ESN_SANITIZED:-} ]] || holds "$(<$name.peak) < 8192"
    done
    cmp rows.csv stacked.csv
    cmp rows.csv newest.csv
    # A feed is not sorted, so it is an independent witness.
    # shellcheck disable=SC2002
    cat rows | TMPDIR=absent esn-resample --time t --every 1m --long name,value --by max \
        --by s1=last --late 1h | cmp - rows.csv
    refuses 1 'cannot sort the rows in absent.*TMPDIR' env TMPDIR=absent esn-resample --time t --every 1m rows
    refuses 1 'table is full.*--key-memory' grid --key value --key-memory 10k rows
}

@test "rows that share a time are read like any others, whatever interrupts them" {
    awk 'BEGIN { split("oops||\"7\"| 8|-200|1e3|on", odd, "|"); print "t,name,unit,value,note"
        for (i = 0; i < 9000; i++)
            print 600 + int(i / 9) ",s" (i % 101 ? i % 9 : 4) ",W," (i % 13 ? i / 8 : odd[i % 7 + 1]) ",x"
    }' >rows
    options=(--long 'name,value' --na -200 --by sum --by s1=count)
    # With the value before the name, no row takes the short cut.
    awk -F, -v OFS=, '{ print $1, $4, $2 }' rows | grid "${options[@]}" >wanted
    for fields in 1-5 1,2,4; do
        cut -d, -f $fields rows | grid "${options[@]}" | cmp - wanted
        cut -d, -f $fields rows | sed 's/$/\r/' | grid "${options[@]}" | cmp - wanted
    done
    sed -i '5001s/$/,spare/' rows
    refuses 1 'rows:5001: ' grid "${options[@]}" rows
}

@test "a feed's step is written when a later record comes, and what is lost is counted" {
    start_live out esn-resample --time t --every 10m --long name,value
    printf '%s\n' t,name,value 600,a,1 610,a,3 1200,a,5 >&7
    eventually has_lines 2 out
    printf '%s\n' 620,a,9 630,a,9 1210,b,4 1800,a,6 >&7
    eventually has_lines 3 out
    kill -TERM "$LIVE"
    wait "$LIVE"
    diff out <(echo time,a && printf '1970-01-01T00:%s\n' 10:00Z,2 20:00Z,5 30:00Z,6)
    grep 'late records, left out of the result: 2;.* FILE' out.err
    grep '"b" came after the header.*--columns' out.err
    grep '"b": values left out, for lack of a column: 1' out.err
}

@test "with --late a silent sensor yields rows, also while another talks" {
    start_live out esn-resample --time t --every 100ms --late 50ms --key id --hold 100ms
    printf '%s\n' t,id,v 1700000000,quiet,1 >&7
    chatter() { echo 5,busy,2 >&7 && (($(grep -c quiet out) >= 3)); }
    eventually chatter
    grep -m 3 quiet out | diff - <(printf '2023-11-14T22:13:20%s\n' Z,quiet,1 .100Z,quiet,1 .200Z,quiet,)
}

@test "one wrong stamp changes nothing, wherever it comes" {
    minutes 0 59 | sed '1i t,v' >good
    grid good >wanted
    for stamp in 1970-01-01T00:00:07Z 2099-01-01T00:00:00Z; do
        for line in 1 25 61; do
            sed "${line}a $stamp,1000" good >bad
            grid bad 2>messages | cmp - wanted
            grep "$stamp" messages
            grid --late 1h < <(cat bad) 2>messages | cmp - wanted
            grep "$stamp" messages
            rm -f state
            { head -n 40 bad | grid --state state && grid --state state bad | sed 1d &&
                grid --state state --final bad | sed 1d; } | cmp - wanted
        done
    done
}

@test "in a feed, a stamp that is only hours or days ahead spoils no later row" {
    minutes 0 59 | sed '1i t,v' >good
    grid good >wanted
    for stamp in 2025-01-31T03:00:00Z 2025-02-02T00:00:00Z; do
        for line in 1 25; do
            sed "${line}a $stamp,1000" good | grid --late 1h 2>messages | cmp - wanted
            grep "$stamp .*wrong stamp" messages
        done
    done
    # Records that are really so far apart are all kept.
    printf '%s\n' t,v 0,1 9000,2 9000,4 30000,5 30001,7 90000,8 >sparse
    grid --late 1h < <(cat sparse) | cmp - <(grid sparse)
}

@test "a stamp that has not yet come does not stop the next export" {
    start=$(($(date +%s) / 600 * 600 - 7200))
    { echo t,v && seq 0 59 | awk -v start=$start '{ print start + 60 * $1 "," $1 }'; } >good
    sed "20a $((start + 300 * 600)),1000" good >bad
    { head -n 30 bad | grid --state state && grid --state state bad | sed 1d; } 2>messages |
        cmp - <(grid good | sed '$d')
    grep 'wrong stamp' messages
}

@test "with --late, a sensor whose clock is set back catches up" {
    start_live out esn-resample --time t --time-unit ms --every 100ms --late 50ms
    printf '%s\n' t,v "$(($(date +%s%3N) + 800)),1" >&7
    eventually has_lines 2 out
    keep_sending() { echo "$(date +%s%3N),2" >&7 && grep -q ',2$' out; }
    eventually keep_sending
}

@test "with --late, a record that was set aside is written when its step comes" {
    start_live out esn-resample --time t --time-unit ms --every 20ms --late 20ms
    printf '%s\n' t,v 0,1 400,2 >&7
    eventually grep -q 00.440Z out
    diff <(grep -v ',$' out) <(echo time,v && printf '1970-01-01T00:00:00%s\n' Z,1 .400Z,2)
}

@test "a feed comes back from the future, and an outage loses nothing" {
    minutes 0 59 | sed '1i t,v' >good
    sed '1a 2099-01-01T00:00:00Z,1\n2099-01-01T00:01:00Z,1' good | grid --late 1h | cmp - <(grid good)

    minutes 0 19 | sed 's/-01-/-03-/' | cat good - >months
    grid months >wanted
    holds "$(wc -l <wanted) == 1 + 59 * 144 + 2"
    grid --late 1h < <(cat months) | cmp - wanted
    grid --max-gap 1d months 2>messages | cmp - <(grep -v ',$' wanted)
    grep 'empty steps before 2025-03-31T00:00:00Z get no rows' messages
    sed 's/2025-03/2031-03/' months | grid | cmp - <(grep -v ',$' wanted | sed 's/2025-03/2031-03/')
}

@test "an evicted key's step is written, and a bad key spoils no other" {
    { echo t,id,v && seq 200 | awk '{ print 600 ",k" $1 "," $1 }'; } >rows
    printf '600,%05000d,1\n600,k200,202\n' 0 >>rows
    grid --key id --key-memory 8k --late 1h --keep-going < <(cat rows) >out 2>messages
    holds "$(wc -l <out) == 201"
    grep -x '1970-01-01T00:10:00Z,k200,201' out
    grep 'keys evicted' messages
}

@test "checkpoints keep their meaning, and the first version keeps opening" {
    cp "$ROOT/tests/golden/2/tanks.grid" state
    esn-info --json state | jq -e '.every == "10m" and .sequences == 2 and .columns == ["u", "y"]'
    printf '%s\n' t,id,u,y 610,a,1,2 700,a,3,8 >rows
    options=(--key id --by y=increase --state state)
    refuses 1 'saved with --every 10m' grid "${options[@]}" --every 5m rows
    refuses 1 'saved with increase for "y"' grid --key id --state state rows
    refuses 1 'had --key "id"' grid --by y=increase --state state rows
    refuses 1 'no matrices' esn-info --dump W1 state
    grid "${options[@]}" --final rows | diff - <(
        printf '%s\n' time,id,u,y 1970-01-01T00:10:00Z,a,2,6 1970-01-01T00:10:00Z,b,5, \
            2096-10-02T07:00:00Z,b,9,
    )
    truncate -s -9 state
    refuses 1 'cut short' grid "${options[@]}" rows
}

@test "mistakes are named" {
    minutes 0 1 | sed '1i t,v' >rows
    refuses 2 'with --time' esn-resample --every 1m rows
    refuses 2 'with --every' esn-resample --time t rows
    refuses 2 '"1M" will not do.*minutes.*30d' grid --every 1M rows
    refuses 2 '"1M" will not do.*minutes.*30d' esn-gen --inputs v --time t --every 1M --calibrate rows
    refuses 2 'two columns' grid --long v rows
    refuses 2 '"median" is unknown; give one of mean' grid --by v=median rows
    refuses 1 'no column "w"' grid --by w=max rows
    echo '{"when":1,"v":2}' >rows.json
    refuses 1 'no record has a time in "t"' grid rows.json
    refuses 1 'its format is jsonl' grid rows rows.json
    printf 't\tv\n1\t1,234\n' >rows
    refuses 1 'rows:2: .*--decimal' grid rows
}
