#!/usr/bin/env bats
load common

# Hourly rows from 2024-01-01, and readouts six hours ahead: a plain one, and one that knows the
# weather. fleet.csv has two keys, with lost rows, and runs of empty targets both short and long.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    esn-signal load --rows 600 >load.csv
    train plain load.csv '--time time --every 1h --inputs power,outside' --target power --horizon 1-6
    train known load.csv '--time time --every 1h --inputs power --known outside --season 24' \
        --target power --horizon 1-6
    awk -F , -v OFS=, 'NR == 1 { print "id", $0; next } NR > 300 { exit }
        NR % 47 { print "a", $1, (NR % 31 && (NR < 100 || NR > 120) ? $2 : ""), $3 }
        { print "b", $1, 2 * $2, $3 }' load.csv >fleet.csv
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/*.{csv,spec,readout} .
}

# up_to ROW [LATER]: load.csv up to that row, and then so many more without their targets.
up_to() {
    awk -F , -v OFS=, -v last="$1" -v later="${2:-0}" \
        'NR > last + later + 1 { exit } NR > last + 1 { $2 = "" } 1' load.csv
}

@test "a back-test holds esn-apply's numbers, with keys, bridged steps and empty targets" {
    for model in plain known; do
        esn-forecast -q --key id --interval 0.8 --from 2024-01-01 --future load.csv $model.readout fleet.csv >table.csv
        # The table's history has no weather for a lost row, so esn-apply must have none either.
        { cat fleet.csv && sed -n '301,320 { s/^/a,/p; s/^a/b/p; }' load.csv; } >weather.csv
        esn-apply -q --key id --interval 0.8 --future weather.csv $model.readout fleet.csv >applied.csv
        oracle forecast same table.csv applied.csv
        grep -c '^a,2024-01-02T21:00:00,' table.csv | grep -x 6 # a bridged step is an origin too
    done
    esn-run -q --key id known.spec fleet.csv >states
    esn-apply -q --key id --interval 0.8 --future weather.csv known.readout states | cmp - applied.csv
    refuses 2 'give --key here too' esn-apply --future weather.csv known.readout states
}

@test "a back-test equals the forecasts that were made at the time" {
    for model in plain known; do
        esn-forecast --interval 0.8 --from '2024-01-10 00:00' --stride 100 $model.readout load.csv |
            cut -d , -f 1-3,5- | tail -n +2 >tested.csv
        for row in 217 317 417 517; do
            up_to $row 6 | esn-forecast --interval 0.8 $model.readout | cut -d , -f 1-3,5- | tail -n +2
        done | cmp - tested.csv
    done
}

@test "known inputs come from later rows or --future, by time, key or order" {
    up_to 300 6 | esn-forecast known.readout >wanted.csv 2>err
    [[ ! -s err && $(sed -n 2p wanted.csv) == 2024-01-13T11:00:00,2024-01-13T12:00:00,1,,* ]]
    up_to 300 >past.csv
    up_to 300 200 | esn-forecast known.readout | cmp - wanted.csv
    { head -n 1 load.csv && tail -n +2 load.csv | tac; } | esn-forecast --future - known.readout past.csv | cmp - wanted.csv
    sed -n '1p; 302,$p' load.csv | cut -d , -f 3 >untimed.csv
    esn-forecast -q --future untimed.csv known.readout past.csv | cmp - wanted.csv
    up_to 300 3 | sed '$s/[^,]*$/99/' | esn-forecast -q --future load.csv known.readout | cmp - wanted.csv
    up_to 300 6 | sed '$s/[^,]*$/35/' | esn-forecast known.readout | run ! cmp -s - wanted.csv

    sed '1s/^/id,/; 2,$s/^/a,/' past.csv >keyed.csv
    sed '1s/^/id,/; 2,$ { h; s/^/a,/p; g; s/^/b,/; s/[^,]*$/0/; }' load.csv >both.csv
    refuses 0 '600 rows repeat a time' esn-forecast --future both.csv known.readout past.csv
    for future in load.csv both.csv; do
        esn-forecast --key id --future $future known.readout keyed.csv | cut -d , -f 2- | cmp - wanted.csv
    done
}

@test "a missing future value is named, and spoils only its key" {
    up_to 300 >past.csv
    refuses 1 '"outside" has no value for 2024-01-13T12:00:00.*--future' esn-forecast known.readout past.csv
    refuses 1 '"outside" has no value for 2024-01-13T14:00:00' esn-forecast known.readout <(up_to 300 6 | sed 304d)
    refuses 1 'no column "outside"' esn-forecast --future <(cut -d , -f 1,2 load.csv) known.readout past.csv
    { up_to 300 6 | sed '1s/^/id,/; 2,$s/^/a,/' && up_to 300 2 | sed '1d; s/^/b,/'; } >two.csv
    refuses 1 'key "b": .*"outside".*2024-01-13T14:00:00' esn-forecast -q --key id -o out.csv known.readout two.csv
    [[ $(cut -d , -f 1 out.csv | uniq -c | xargs) == '1 id 6 a' ]]
    refuses 0 'key "b": ' esn-forecast --keep-going --key id known.readout two.csv

    refuses 2 'known inputs.*--future' esn-apply known.readout past.csv
    refuses 0 '"outside" has no value for 2024-01-13T12:00:00' esn-apply -o applied.csv --future past.csv known.readout past.csv
    tail -n 3 applied.csv | head -n 1 | grep -E '[0-9],,,,$'
    refuses 1 '"outside" has no value.*no row had' esn-apply --future <(up_to 3) known.readout past.csv
}

@test "too little history says how much is needed, and a new key stops no other" {
    echo old >out.csv
    refuses 1 'needs 11 rows.*there are 4 ' esn-forecast -o out.csv plain.readout <(up_to 4)
    [[ $(<out.csv) == old ]]
    refuses 1 'no row has a value of "power"' esn-forecast plain.readout <(up_to 0 20)
    refuses 1 'no rows' esn-forecast plain.readout /dev/null
    refuses 1 'as late as --from' esn-forecast --from 2030-01-01 plain.readout load.csv
    refuses 2 '--from: "soon" is no time' esn-forecast --from soon plain.readout load.csv
    refuses 2 'give --from' esn-forecast --stride 2 plain.readout load.csv
    echo c,2024-01-13T10:00:00,100,10 >>fleet.csv
    refuses 0 'key "c": too little history' esn-forecast --key id -o out.csv plain.readout fleet.csv
    [[ $(cut -d , -f 1 out.csv | uniq | xargs) == 'id a b' ]]
}

@test "a short history, a --from that is no date and a target that is no input are named" {
    refuses 0 'its 30 rows make a rough forecast; give 48' esn-forecast known.readout <(up_to 30 6)
    refuses 0 '^$' esn-forecast known.readout <(up_to 48 6)
    refuses 0 'from is read as 1970-01-01T00:08:20' esn-forecast --from 500 plain.readout load.csv
    refuses 0 '^$' esn-forecast --from "$(date -ud 2024-01-20 +%s)" plain.readout load.csv
    refuses 0 '"power": its own past and seasons go unused' \
        esn-tune -o out --trials 1 --units 20 --inputs outside --target power --horizon 1 load.csv
}

@test "from cron, overlapping exports equal one run, and the future stays out of the checkpoint" {
    train stepless load.csv '--time time --inputs power' --target power --horizon 1-6
    for model in plain stepless known; do
        for row in 5 100 103 103 250; do
            # Each export ends with a wrong weather forecast, and starts before the last one ended.
            up_to $row 30 | awk -F , -v OFS=, -v row=$row '$2 == "" { $3 = row % 20 } NR == 1 || NR > row - 160' >export.csv
            esn-forecast -q --interval 0.8 --state $model.state $model.readout export.csv >resumed.csv || ((row == 5))
            ((row == 5)) || up_to $row 30 | awk -F , -v OFS=, -v row=$row '$2 == "" { $3 = row % 20 } 1' |
                esn-forecast -q --interval 0.8 $model.readout | cmp - resumed.csv
        done
    done
    cp known.state before.state
    up_to 250 6 | esn-forecast --interval 0.8 known.readout >wanted.csv
    for nothing in /dev/null <(up_to 0) <(up_to 240); do
        esn-forecast -q --interval 0.8 --state known.state --future load.csv known.readout "$nothing" | cmp - wanted.csv
    done
    up_to 250 | esn-forecast -q --interval 0.8 --state known.state --future load.csv known.readout | cmp - wanted.csv
    up_to 250 40 | esn-forecast -q --interval 0.8 --state before.state known.readout | cmp - wanted.csv
    cmp known.state before.state
    up_to 250 | esn-forecast -q --interval 0.8 --state once.state --future load.csv known.readout | cmp - wanted.csv
    cmp known.state once.state
}

@test "a resumed back-test answers each origin once, and esn-apply's checkpoint will do" {
    for row in 100 100 104 200; do
        up_to $row | esn-forecast -q --from 2024-01-03 --state tested.state plain.readout | tail -n +2
    done | cut -d , -f 1-3,5 >resumed.csv
    up_to 200 | esn-forecast --from 2024-01-03 plain.readout | tail -n +2 | cut -d , -f 1-3,5 | cmp - resumed.csv

    up_to 200 | esn-apply --interval 0.8 --future load.csv --state state known.readout >/dev/null
    up_to 201 6 | esn-forecast -q --interval 0.8 --state state known.readout |
        cmp - <(up_to 201 6 | esn-forecast --interval 0.8 known.readout)
    refuses 1 'serves only esn-forecast' esn-apply --interval 0.8 --future load.csv --state state known.readout load.csv
    refuses 1 'serves only esn-forecast.*--interval' esn-forecast --state state known.readout load.csv
}

@test "states that go on from a checkpoint are said to start a banded readout cold" {
    up_to 100 | esn-run --state state known.spec >/dev/null
    esn-run -q --state state known.spec load.csv >states
    refuses 0 'start cold.*esn-apply --state' esn-apply --future load.csv known.readout states
}

@test "each file and each evicted key gets its own forecast, under any name" {
    up_to 100 6 >a.csv
    up_to 200 6 >b.csv
    esn-forecast known.readout a.csv b.csv >wanted.csv
    { esn-forecast known.readout a.csv && esn-forecast known.readout b.csv | tail -n +2; } | cmp - wanted.csv
    { sed '1s/^/origin,/; 2,$s/^/"a,1",/' a.csv && sed '1d; s/^/b,/' b.csv; } >keyed.csv
    room=$(esn-forecast --key origin --key-memory 1 known.readout keyed.csv 2>&1 | sed -n 's/.*takes \([0-9]*\) bytes.*/\1/p') || true
    refuses 0 'evicted "a,1"' esn-forecast --key origin --key-memory "$room" -o out.csv known.readout keyed.csv
    sed -E 's/^(key_origin|"a,1"|b),//' out.csv | cmp - wanted.csv
}

@test "a long gap ends a sequence, in a back-test as well" {
    sed 101,400d load.csv >gap.csv
    esn-forecast -q --from 2024-01-01 plain.readout gap.csv | cut -d , -f 1-3,5 >tested.csv
    { head -n 100 load.csv | esn-forecast -q --from 2024-01-01 plain.readout &&
        sed 2,400d load.csv | esn-forecast -q --from 2024-01-01 plain.readout | tail -n +2; } |
        cut -d , -f 1-3,5 | cmp - tested.csv
    sed -E '101,$s/,[^,]*,/,,/' gap.csv | esn-forecast -q plain.readout | cmp - <(up_to 99 | esn-forecast plain.readout)
}

@test "every format gives the same table, and the key of training is remembered" {
    esn-run -q --key id known.spec fleet.csv | esn-fit -q --washout 10 --target power --horizon 1-6 >keyed.readout
    up_to 50 6 | sed '1s/^/id,/; 2,$s/^/a,/' >in.csv
    esn-forecast keyed.readout in.csv >wanted.csv
    [[ $(head -n 1 wanted.csv) == id,origin,time,horizon,power,power_pred ]]
    sed -E '1d; s/(.*),(.*),(.*),(.*)/{"id":"\1","time":"\2","power":\3,"outside":\4}/; s/"power":,//' in.csv |
        esn-forecast keyed.readout | cmp - wanted.csv
    tr ,. ';,' <in.csv | esn-forecast keyed.readout | cmp - wanted.csv
    awk -F , 'NR > 1 { printf "m,id=a %soutside=%s %d000000000\n", $3 == "" ? "" : "power=" $3 ",", $4,
        1704067200 + 3600 * (NR - 2) }' in.csv | esn-forecast keyed.readout | cmp - <(sed 's/:00,/:00Z,/g' wanted.csv)
}

@test "times are row numbers, dates, or all in one layout" {
    cut -d , -f 2 load.csv >bare.csv
    train bare bare.csv '--inputs power' --target power --horizon 1,3
    [[ $(esn-forecast bare.readout bare.csv | cut -d , -f 1-3 | xargs) == 'origin,time,horizon 600,601,1 600,603,3' ]]
    [[ $(esn-forecast --from 599 bare.readout bare.csv | cut -d , -f 1,2 | xargs) == 'origin,time 599,600 599,602 600,601 600,603' ]]

    # The last day is the one before clocks go back.
    { echo day && seq 599 -1 0 | sed 's/.*/2024-10-26 -& days/' | date -uf - +%d.%m.%Y; } | paste -d , - bare.csv >daily.csv
    train daily daily.csv '--time day --every 1d --zone CET-1CEST,M3.5.0,M10.5.0/3 --inputs power' --target power --horizon 1,3
    [[ $(esn-forecast daily.readout daily.csv | cut -d , -f 2 | xargs) == 'time 2024-10-27 2024-10-29' ]]

    { echo t && seq 1700000000500 500 1700000300000; } | paste -d , - bare.csv >fast.csv
    train fast fast.csv '--time t --every 0.5s --inputs power' --target power --horizon 1-2
    [[ $(esn-forecast fast.readout fast.csv | cut -d , -f 2 | xargs) == 'time 2023-11-14T22:18:20.500000Z 2023-11-14T22:18:21.000000Z' ]]
}

@test "monthly rows are forecast for calendar months, and other steps of 30 days are not" {
    dated() { # FIRST-DATE STRIDE UNIT SHIFT ROWS
        { echo day && seq 0 "$2" $(($2 * ($5 - 1))) | sed "s/.*/$1 +& $3 $4 days/" | date -uf - +%F; } |
            paste -d , - <(cut -d , -f 2 load.csv | head -n $(($5 + 1)))
    }
    for case in '1 months +0 30d' '1 months -1 30d' '3 months +0 91d' '12 months -1 365d' '30 days +0 30d'; do
        read -r stride unit shift every <<<"$case"
        dated 1971-01-01 "$stride" "$unit" "$shift" 230 >all.csv
        head -n 201 all.csv >past.csv
        train dated past.csv "--time day --every $every --inputs power" --target power --horizon 1-30 --washout 10
        esn-forecast dated.readout past.csv | cut -d , -f 2 | sed 1d | cmp - <(tail -n 30 all.csv | cut -d , -f 1)
    done
}

@test "a future value that is unlike any in training is named" {
    up_to 100 >past.csv
    esn-forecast --future load.csv known.readout past.csv 2>report >/dev/null
    [[ ! -s report ]]
    sed -E '104s/[^,]*$/-999/' load.csv >weather.csv
    esn-forecast --future weather.csv known.readout past.csv 2>report >/dev/null
    grep 'weather.csv:104: column "outside": -999 is far outside' report

    awk '{ print $0 "," (NR == 1 ? "mode" : NR % 3 ? "eco" : "boost") }' load.csv >modes.csv
    train modes modes.csv '--time time --every 1h --inputs power --known mode --categorical mode' --target power --horizon 1
    sed '202s/[a-z]*$/bosot/' modes.csv >plan.csv
    head -n 201 modes.csv | esn-forecast --future plan.csv modes.readout 2>report >/dev/null
    grep 'plan.csv:202: .*"bosot" is a mode that calibration never saw' report
}

@test "later rows are no fault under any --missing, and a target need not be an input" {
    for rule in skip fail; do
        train $rule load.csv "--time time --every 1h --inputs power --known outside --missing $rule" --target power --horizon 2
        up_to 100 2 | esn-forecast $rule.readout | cmp - <(up_to 100 | esn-forecast --future load.csv $rule.readout)
    done
    refuses 1 '"power": the value is missing' esn-forecast fail.readout <(up_to 100 2 | sed -E '50s/,.*,/,,/')
    train soft load.csv '--time time --inputs outside' --target power --horizon 0,1
    [[ $(up_to 100 9 | esn-forecast soft.readout | sed -n 2p) == 2024-01-05T03:00:00,2024-01-05T03:00:00,0,[0-9]* ]]
    [[ $(up_to 100 | cut -d , -f 1,3 | esn-forecast soft.readout | head -n 2 | xargs) == *horizon,power_pred\ 2024-01-05T03:* ]]
}

@test "--digits rounds as printf does, in both tools" {
    for digits in 1 3 7; do
        esn-forecast --digits $digits --from 2024-01-20 plain.readout load.csv | cut -d , -f 5 >short.csv
        esn-forecast --from 2024-01-20 plain.readout load.csv | cut -d , -f 5 | paste - short.csv |
            awk -v format="%.${digits}g" 'NR > 1 && sprintf(format, $1) + 0 != $2 { exit 1 } END { exit NR < 800 }'
        esn-apply --digits $digits plain.readout load.csv | tail -n 1 | cut -d , -f 4- | tr , '\n' | cmp - <(tail -n 6 short.csv)
    done
}

@test "a back-test's memory does not grow with the rows, even without targets" {
    need_plain_build
    for rows in 2000 40000; do
        esn-signal load --rows $rows | sed -E '1000,$s/,.*,/,,/' >long.csv
        command time -f %M -o $rows.peak esn-forecast -q --from 2024-01-02 --stride 7 known.readout long.csv >/dev/null
    done
    holds "$(<40000.peak) < $(<2000.peak) + 512"
}

@test "esn-score's figures for a table agree with NumPy, whatever the stride" {
    for stride in 1 5 9; do
        esn-forecast -q --key id --interval 0.8 --from 2024-01-02 --stride $stride plain.readout fleet.csv >table.csv
        oracle forecast score table.csv $((stride == 1 ? 4 : 18))
    done
    refuses 0 'seasonal naive leaves out [0-9]+ of' esn-score --season 18 table.csv
    refuses 1 'no forecast has its true value.*--from' esn-score <(esn-forecast plain.readout load.csv)
    refuses 2 '--by key needs keys' esn-score --by key <(esn-apply plain.readout load.csv)
}

@test "esn-score breaks esn-apply's output down too" {
    printf '%s\n' id,y,y_pred_h1 a,1,2 b,10,10 a,3,3 b,30,10 a,2,4 b,10,30 a,6,0 b,20,0 >in.csv
    # For a, the errors are 1, 1 and 2, and naive's are 1 and 3 in the last two pairs.
    esn-score -q --key id --by key --season 2 in.csv | awk '{ print $2, $4, $6, $12, $13, $14 }' | diff - <(printf '%s\n' \
        'key rows MAE naive relative MASE' 'a 3 1.333 2.000 0.7500 0.6667' 'b 3 10.00 5.000 1.000 2.000')
}
