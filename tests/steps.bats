#!/usr/bin/env bats
# Models that know their step, and what is said of times that are not in step.
load common

# timed SEED ROWS: the tanks, one row a minute, as t,u,y.
timed() {
    esn-signal tanks --seed "$1" --rows "$2" | awk 'NR == 1 { print "t," $0; next } { print 1700000000 + 60 * (NR - 1) "," $0 }'
}

# Seeded outages of one to five rows, which `drop` leaves out and `blank` empties.
outages() {
    awk -F, -v how="$1" 'BEGIN { srand(7) } NR > 2 && !left && rand() < 0.05 { left = 1 + int(5 * rand()) }
        left && NR < 390 { left--; if (how == "blank") print $1 ",,"; next } 1'
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    timed 1 400 >train.csv
    timed 2 400 >test.csv
    train m train.csv '--inputs u,y --time t --every auto' --target u,y --horizon 1m-3m
}

@test "a missing step is a row of missing values, in training and in use" {
    outages drop <test.csv >dropped.csv
    outages blank <test.csv >blank.csv
    (($(wc -l <dropped.csv) < 370))
    for rule in hold skip; do
        gen="--inputs u,y --time t --missing $rule"
        train counted train.csv "$gen" --target u,y --horizon 1-3
        train clocked train.csv "$gen --every 1m" --target u,y --horizon 1-3
        for options in '--interval 0.9 --alarm --adapt 0.99 --age' --fill; do
            # shellcheck disable=SC2086 # several words
            esn-apply -q $options clocked.readout dropped.csv | cmp - <(esn-apply -q $options counted.readout blank.csv | grep -v '^[0-9]*,,,')
        done
        esn-run -q clocked.spec dropped.csv | esn-fit -q -w 10m -t y -H 2m | esn-info --dump Wout - >bridged
        esn-run -q counted.spec blank.csv | esn-fit -q -w 10 -t y -H 2 | esn-info --dump Wout - | cmp - bridged
    done
    esn-apply -q --age m.readout dropped.csv | esn-score --json | cmp - <(esn-apply -q --age m.readout blank.csv | awk -F, -v OFS=, '$2 == "" { for (i = 4; i < NF; i++) $i = "" } 1' | esn-score --json)
    train strict train.csv '--inputs u,y --time t --every 1m --missing fail' --target y --horizon 1
    refuses 1 'steps before this row are missing' esn-apply strict.readout dropped.csv
}

@test "repeated, replayed and wrongly old times are echoed, and move nothing" {
    awk -F, '1; NR % 7 == 0 { print $1 ",9,9" } NR % 50 == 0 { print $1 - 600 ",9,9"; print "5,9,9"; print ",9,9" }' test.csv >messy.csv
    esn-apply --interval 0.9 --age m.readout messy.csv >out 2>err
    grep -v ',9,9,*$' out | cmp - <(esn-apply --interval 0.9 --age m.readout test.csv)
    [[ $(wc -l <out) == $(wc -l <messy.csv) ]]
    grep -q "passed over, since their time was no new step: $(grep -c ',9,9$' messy.csv)$" err
    esn-score --json out | cmp - <(esn-apply --interval 0.9 --age m.readout test.csv | esn-score --json)
}

@test "streams of states carry bridged and passed rows, in binary and as text" {
    outages drop <test.csv | awk '1; NR % 9 == 0' | sed '1s/^/id,/; 2,$s/^/a,/' >messy.csv
    esn-apply -q --key id --alarm --age m.readout messy.csv >direct
    esn-fit -q --spec m.spec --key id -w 10 -t y -H 2 messy.csv >direct.readout
    for form in -q --text; do
        esn-run -q "$form" --key id m.spec messy.csv >states
        esn-apply -q --alarm --age m.readout states | cmp - direct
        esn-fit -q --spec m.spec --key id -w 10 -t y -H 2 states | cmp - direct.readout
    done
}

@test "a cron job may feed exports that overlap" {
    for last in 100 160 160 290 401; do
        sed -n "1p; $((last > 150 ? last - 149 : 2)),${last}p" test.csv | esn-apply --state state m.readout 2>>err | tail -n +2
    done | grep -v ',$' | cmp - <(esn-apply m.readout test.csv | tail -n +2 | grep -v ',$')
    run ! grep -v 'passed over, since\|no row got' err
}

@test "times may jitter, and a faster feed keeps the model's pace" {
    awk -F, -v OFS=, 'BEGIN { srand(3) } NR > 1 { $1 += int(17 * rand()) - 8 } 1' test.csv >jittered.csv
    [[ $(esn-gen -i y --time t --every auto -c jittered.csv | esn-info --json - | jq .every) == 60 ]]
    esn-apply m.readout jittered.csv 2>err | cut -d, -f2- | cmp - <(esn-apply m.readout test.csv | cut -d, -f2-)
    [[ ! -s err ]]
    awk -F, '1; NR > 1 { for (s = 10; s < 60; s += 10) print $1 + s ",9,9" }' test.csv >fast.csv
    esn-apply m.readout fast.csv 2>err | grep -v ',9,9,*$' | cmp - <(esn-apply m.readout test.csv)
    grep -q 'every 10 s, but the model was made for 60 s; pipe them through esn-resample --every 1m' err
}

@test "a long gap starts afresh, and a stamp in the future does not stop the rows after it" {
    sed 100,250d test.csv | esn-apply m.readout 2>err | tail -n 151 | cmp - <(sed 2,250d test.csv | esn-apply m.readout | tail -n +2)
    grep -q 'a gap of 9120 s starts a new sequence' err
    for line in 2 200; do
        sed "${line}s/^17/47/" test.csv >wrong.csv
        esn-apply m.readout wrong.csv 2>err | tail -n 150 | cmp - <(sed "2,${line}d" test.csv | esn-apply m.readout | tail -n 150)
        grep -q "wrong.csv:$((line + 1)): time is back from a jump" err
    done
    head -n 300 wrong.csv | esn-apply -q --state state m.readout >/dev/null
    esn-apply -q --state state m.readout wrong.csv | tail -n 100 | cmp - <(esn-apply -q m.readout wrong.csv | tail -n 100)
}

@test "generated rows carry their times, as the text writes them" {
    [[ $(esn-apply -g 2 m.readout test.csv | tail -n 2 | cut -d, -f1-3 | xargs) == '1700024060,, 1700024120,,' ]]
    TZ=Asia/Kolkata jq -Rrc 'split(",") | select(.[0] != "t") | {t: (.[0] | tonumber | strflocaltime("%FT%T+05:30")), u: (.[1] | tonumber), y: (.[2] | tonumber)}' test.csv >rows.json
    [[ $(esn-apply -g 1 m.readout rows.json | tail -n 1 | jq -r .t) == "$(TZ=Asia/Kolkata date -d @1700024060 -Iseconds)" ]]
    sed 1s/t/time/ train.csv >named.csv
    train counted named.csv '--inputs u,y --time time' --target u,y --horizon 1
    awk -F, 'NR > 1 { print "tank u=" $2 ",y=" $3 " " $1 "000000000" }' test.csv | esn-apply -g 1 counted.readout | tail -n 1 | grep -q ' 1700024060000000000$'
}

@test "horizons and washouts in time need a step that divides them" {
    [[ $(esn-info --json m.readout | jq -c '[.every, .max_gap, .outputs[:3][].horizon]') == '[60,6000,1,2,3]' ]]
    refuses 2 'every 1m, so 90s will not do' esn-fit --spec m.spec -t y -H 90s train.csv
    esn-gen -i y -n 5 --time t >counted.spec
    refuses 2 'needs the rows. step' esn-fit --spec counted.spec -t y -H 1 -w 1h train.csv
    refuses 2 'give --time too' esn-gen -i y --every 1m
    refuses 2 'give --calibrate too' esn-gen -i y --time t --every auto
    refuses 2 'does not suit rows that come every 1h' esn-gen -i y --time t --every 1h --max-gap 10m
    esn-fit -q --spec m.spec -t y -H 2 --sums train.csv | esn-fit -q -H 2m >/dev/null
}

@test "the step is found for each key, and not where there is none" {
    awk -F, 'NR == 1 { print "id," $0; next } { print "a," $0; print "b," $1 + 7 "," $2 "," $3 }' train.csv >two.csv
    [[ $(esn-gen -i y --time t --every auto --key id -c two.csv | esn-info --json - | jq .every) == 60 ]]
    refuses 1 'too uneven to have a step; give --key' esn-gen -i y --time t --every auto -c <(awk -F, 'BEGIN { srand(1); print "t,y" } NR > 1 { print (t += 1 + int(100 * rand())) "," $3 }' train.csv)
}

@test "esn-tune sets the step of regular rows, and its commands rebuild the readout" {
    outages drop <train.csv >dropped.csv
    tune=(esn-tune -i 'u,y' -t y -n 20 -w 10 --trials 2 --time t)
    "${tune[@]}" -H 2m dropped.csv >first.readout 2>report
    [[ $(esn-info --json first.readout | jq .every) == 60 ]]
    grep '^  esn-' report | bash 2>/dev/null
    cmp first.readout tuned.readout
    { cat train.csv && tail -n +2 test.csv; } >two-runs.csv
    [[ $("${tune[@]}" -q -H 1 two-runs.csv | esn-info --json - | jq .every) == null ]]
    [[ $("${tune[@]}" -q -H 1 --every none train.csv | esn-info --json - | jq .every) == null ]]
}

@test "without a step, repeats, uneven spacing and another rate are named" {
    train counted train.csv '--inputs u,y --time t' --target y --horizon 1
    said() { { esn-apply counted.readout >/dev/null; } 2>&1; }
    [[ $(said <test.csv) == '' ]]
    [[ $(awk '1; NR > 1' test.csv | said) == *':3: the row repeats a time'*'400 of 800 rows repeat a time'* ]]
    [[ $(outages drop <test.csv | said) == *'unevenly spaced'*'--every bridges'* ]]
    [[ $(awk 'NR % 5 == 1' test.csv | said) == *'every 300 s, but the model was made for 60 s'* ]]
    esn-run counted.spec train.csv | esn-fit -q -w 10 -t y -H 1 --sums | esn-fit -q >counted.readout
    [[ $(awk 'NR % 5 == 1' test.csv | esn-run counted.spec | said) == *'every 300 s, but the model was made for 60 s'* ]]
}

@test "the advice on time that runs backwards works when followed" {
    esn-gen -i y -n 5 --time t >spec
    said() { { esn-run "$@" >/dev/null; } 2>&1; }
    printf 'Logger 7\nt,y\n2025-02-13T12:00,3\n2025-02-13T11:00,2\n2025-02-13T10:00,1' >newest.csv
    advice=$(said spec newest.csv | sed -n 's/.*reverse them with //p')
    [[ $(bash -c "$advice" | said spec) == '' && $(bash -c "$advice" | tail -n 3 | cut -d, -f2 | xargs) == '1 2 3' ]]

    printf 'unit,name,y,t\nC,a,1,2025-02-13T10:00Z\nC,a,2,2025-02-13T11:00Z\nC,b,3,2025-02-13T10:00Z\n' >stacked.csv
    [[ $(said spec stacked.csv) == *'stacked.csv:4: '*'give --key name'* && $(said --key name spec stacked.csv) == '' ]]

    { echo t,y && printf '2025-10-26 %s,1\n' 01:30 02:00 02:30 02:00 02:30 03:00; } >autumn.csv
    [[ $(said spec autumn.csv) == *'autumn.csv:5: '*'clock change'*--zone* ]]
    [[ $(said <(esn-gen -i y -n 5 --time t --zone Europe/Berlin) autumn.csv) == '' ]]
}

@test "a readout remembers its key" {
    awk -F, 'NR == 1 { print "id," $0; next } { print "a," $0; print "b," $1 "," $2 / 2 "," $3 / 2 }' train.csv >two.csv
    esn-run --key id m.spec two.csv | esn-fit -q -w 10 -t y -H 1 --sums | esn-fit -q >keyed.readout
    esn-apply keyed.readout two.csv 2>err | cmp - <(esn-apply --key id keyed.readout two.csv)
    grep -q 'kept apart by --key "id"' err
    esn-apply keyed.readout train.csv | tail -n +2 | cmp - <(esn-apply -q keyed.readout two.csv | sed -n 's/^a,//p')
    [[ $(esn-run -q m.spec two.csv | esn-apply keyed.readout 2>&1 >/dev/null) == *'trained with --key "id"'* ]]
}

@test "exports may overlap in the hour that the clock repeats" {
    for i in {0..39}; do echo "$(TZ=Europe/Berlin date -d "@$((1761426000 + 900 * i))" '+%F %R'),$((i * i % 7))"; done | sed '1i t,y' >night.csv
    train night night.csv '--inputs y --time t --zone Europe/Berlin --every auto' --target y --horizon 1 --ridge 1
    for last in {13..41}; do
        head -n "$last" night.csv | esn-apply -q --state state night.readout | tail -n +2
    done | grep -v ',$' | cmp - <(esn-apply night.readout night.csv | tail -n +2 | grep -v ',$')
}
