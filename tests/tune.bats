#!/usr/bin/env bats
load common

SMALL=(--units 30 --trials 12)

# rebuilds ARGS...: the commands that esn-tune prints must give the bytes that it wrote.
rebuilds() {
    esn-tune "$@" >found.readout 2>report
    grep '^  ' report >commands
    [[ $(wc -l <commands) == 2 ]]
    bash -euo pipefail commands
    cmp found.readout tuned.readout
}

# nrmse READOUT FILE [OPTION...]: of the first output.
nrmse() {
    esn-apply -q "${@:3}" "$1" "$2" | esn-score --json |
        "$PYTHON" -c 'import json, sys; print(json.load(sys.stdin)["outputs"][0]["nrmse"])'
}

@test "tuning beats the defaults on fresh data, and its commands rebuild it" {
    esn-signal narma10 --rows 2000 >train.csv
    esn-signal narma10 --rows 1000 --seed 2 >test.csv
    rebuilds -i u -t y --units 80 --trials 32 train.csv
    grep -E 'held-out NRMSE: default [0-9.]+, tuned [0-9.]+, better on [78] of 8' report
    esn-gen -i u --units 80 -c train.csv >plain.spec
    esn-run plain.spec train.csv | esn-fit -q -t y >plain.readout
    holds "$(nrmse found.readout test.csv) < 0.7 * $(nrmse plain.readout test.csv)"
}

@test "where there is nothing to gain, the result is that of the plain pipeline" {
    paste -d, <(esn-signal uniform --rows 8000) <(esn-signal uniform --rows 8000 --seed 2) |
        awk -F, 'NR == 1 { print "u,y"; next } { print $1 "," last + $2 / 3; last = $1 }' >train.csv
    esn-tune -i u -t y --units 30 --trials 16 train.csv >found.readout 2>report
    grep 'kept the defaults' report
    esn-gen -i u --units 30 -c train.csv >plain.spec
    esn-run plain.spec train.csv | esn-fit -t y | cmp - found.readout
}

@test "threads, kernels and pipes leave the bytes alone" {
    esn-signal tanks --rows 500 >train.csv
    for mode in --quiet --simulate; do
        set -- -i u,y -t y -H 1 -w 20 --units 16 --trials 10 "$mode"
        esn-tune "$@" -j 1 train.csv >one
        esn-tune "$@" -j 3 <train.csv | cmp - one
        esn-tune "$@" -j 9 <(cat train.csv) | cmp - one
    done
    esn-signal tanks --rows 500 | ESN_KERNEL=reference TMPDIR=. esn-tune "$@" - | cmp - one
    [[ $(echo *) == 'one train.csv' ]]
}

# shellcheck disable=SC2016 # the names must not be expanded
@test "awkward names survive the shell" {
    local file=$'-it\'s a $(touch gotcha)\n*.csv'
    {
        echo '"in, ""A""";$(touch gotcha) `x`;-Außen'"'"'s'
        esn-signal lorenz --rows 700 | tail -n +2 | tr ,. ';,'
    } >"./$file"
    rebuilds -i '"in, ""A""",2' -t "-Außen's" -H 0,2-4,7 --separator ';' --decimal comma \
        --na "n'a" --na '' "${SMALL[@]}" -- "$file"
    [[ ! -e gotcha ]]
}

@test "the commands carry the rules for rows, and the search sees the rows that the fit does" {
    for seed in 1 2; do
        esn-signal tanks --rows 900 --seed $seed | awk -F, '
            NR == 1 { print "time,id,u,y"; next }
            NR == 300 { print "half a row"; next }
            { print NR + 1000 * (NR > 500) "," NR % 2 "," (NR % 37 ? $1 : -999) "," (NR % 53 ? $2 : "") }
        ' >$seed.csv
    done
    : >empty.csv
    for rule in hold skip; do
        set -- -i u -t y -H 1,3 -w 10 --key id --time time --max-gap 1m --na -999 --missing $rule \
            --keep-going --seed 5 --precision f64
        rebuilds "$@" "${SMALL[@]}" 1.csv empty.csv 2.csv
        [[ $(grep -c '1.csv: malformed rows' report) == 1 ]]
    done
    esn-tune -i u -t y -H 2 -w 10 --time time --max-gap 1m --na -999 --missing skip --keep-going \
        "${SMALL[@]}" 1.csv 2.csv 2>report >/dev/null
    searched=$(sed -En 's/.*NRMSE: .*(tuned|default) ([0-9.]+)[,;] (better|kept).*/\2/p' report)
    grep -F "held-out NRMSE $searched (RMSE" report
}

@test "an input may be constant within each of many files" {
    for n in {10..79}; do
        esn-signal narma10 --rows 30 --seed "$n" | sed "1s/$/,batch/; 1!s/$/,$n/" >"$n.csv"
    done
    rebuilds -i u,batch -t y -w 5 --units 10 --trials 2 ./*.csv
    grep '1750 rows used' report
}

@test "a piped text is rebuilt from a saved copy" {
    esn-signal narma10 --rows 800 >piped1.txt
    rebuilds -i u -t y "${SMALL[@]}" <piped1.txt
    grep 'once the piped text is saved' report
}

@test "--simulate makes a better free run than one-step fitting does" {
    esn-signal tanks --rows 3000 >train.csv
    esn-signal tanks --rows 2000 --seed 2 >test.csv
    set -- -i u,y -t y -H 1 -w 50 --units 40
    rebuilds "$@" --trials 24 --simulate train.csv
    grep 'free runs of up to 1000 rows' report
    esn-tune -q "$@" --trials 1 train.csv >plain.readout
    tuned=$(nrmse found.readout test.csv --simulate)
    holds "$tuned < $(nrmse plain.readout test.csv --simulate)"
    promised=$(sed -En 's/.*tuned ([0-9.]+), better.*/\1/p' report)
    holds "$tuned < 2 * $promised && $promised < 2 * $tuned"
}

@test "a signal that runs by itself gets short runs, and --run-length overrides that" {
    esn-signal mackey-glass --rows 1500 >train.csv
    set -- -i x -t x -H 1 --simulate --units 30 --trials 2 train.csv
    rebuilds "$@"
    grep 'free runs of up to 100 rows' report
    long=$(sed -En 's/.*rows: default ([0-9.e-]+)[,;].*/\1/p' report)
    rebuilds "$@" --run-length 2
    short=$(sed -En 's/.*up to 2 rows: default ([0-9.e-]+)[,;].*/\1/p' report)
    holds "10 * $short < $long"
}

@test "classes are tuned by key" {
    for seed in 1 2; do
        esn-signal uniform --rows 1800 --seed $seed | awk '
            NR == 1 { print "id,u,class"; next }
            { id = int((NR - 2) / 30); print id "," $1 * (id % 2 + 1) "," (id % 2 ? "loud" : "soft") }
        ' >$seed.csv
    done
    rebuilds -i u -t class --classify --key id -w 0 "${SMALL[@]}" 1.csv
    right=$(esn-apply --key id found.readout 2.csv | awk -F, 'NR % 30 == 1 && $3 == $4' | wc -l)
    holds "$right >= 57"
}

@test "a long stream is sampled for the search and fitted whole, in bounded memory" {
    esn-signal narma10 --rows 100000 | awk '{ print (NR == 1 ? "id" : NR % 100) "," $0 }' >long.csv
    rebuilds -i u -t y -w 20 --key id --units 8 --trials 2 --max-memory 16M long.csv
    sampled=$(sed -En 's/.* on ([0-9]+) of 100000 rows/\1/p' report)
    holds "$sampled > 15000 && $sampled <= 25000"
    grep '98000 rows used' report
}

DAY_AHEAD=(--time time --target power --horizon '1,12,24' --mixers 32 --units 8)

# mae READOUT FILE FROM: of power, in a back-test.
mae() {
    esn-forecast -q --from "$3" "$1" "$2" | awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        $at["power"] != "" { miss = $at["power"] - $at["power_pred"]; sum += miss < 0 ? -miss : miss; n++ }
        END { print sum / n }'
}

@test "one command finds the rhythms, and its claim against yesterday holds on later rows" {
    esn-signal load --rows 4000 >all.csv
    head -3001 all.csv >train.csv
    rebuilds "${DAY_AHEAD[@]}" --known outside --loss absolute --min 0 train.csv
    grep 'found a daily and a weekly rhythm' report
    run ! grep warning report
    claimed=$(sed -En 's/.* ([0-9]+)% less than that of the same time yesterday.*/\1/p' report)
    naive=$(awk -F, '{ miss = $2 - seen[NR % 24]; seen[NR % 24] = $2 }
        NR > 3001 { sum += miss < 0 ? -miss : miss } END { print sum / 1000 }' all.csv)
    gained="100 * (1 - $(mae found.readout all.csv "$(sed -n '3002s/,.*//p' all.csv)") / $naive)"
    holds "$claimed > 50 && $gained > $claimed - 5 && $gained < $claimed + 15"
}

@test "a banded search is rebuilt whatever the step, and threads and pipes leave its bytes alone" {
    esn-signal load --rows 1400 | sed 700,900d >train.csv
    for options in '--every 1h' '--every none --season 24' '--max-gap 2d' '--season 1d --scale fixed'; do
        # shellcheck disable=SC2086 # a list of options
        rebuilds "${DAY_AHEAD[@]}" --loss absolute --trials 3 $options train.csv
    done
    run ! grep -e found -e running report
    esn-tune "${DAY_AHEAD[@]}" -j 1 train.csv >one
    esn-tune "${DAY_AHEAD[@]}" -j 3 <train.csv | cmp - one
}

@test "a cycle that follows no clock is named in rows" {
    esn-signal uniform --rows 2500 | awk 'NR == 1 { print; next } { print $1 + 4 * (NR % 25 < 3) }' >train.csv
    rebuilds -t u -H 1-9 --mixers 16 --units 8 --trials 1 train.csv
    grep 'found a cycle of 25 rows' report
    grep 'less than that of the last cycle of 25 rows' report
}

@test "without a season, or where one does not help, the search is the plain one" {
    for height in 0 3; do
        esn-signal uniform --rows 1200 | awk -v height=$height 'NR == 1 { print "u,y"; next }
            { print $1 "," past[NR - 40] + height * (NR % 12 < 2); past[NR] = $1 }' >train.csv
        set -- -i u,y -t y -H 1 --units 10 --trials 2 train.csv
        esn-tune "$@" >found.readout 2>$height.report
        esn-tune "$@" --season none | cmp - found.readout
    done
    grep 'found no season$' 0.report
    grep 'found a cycle of 12 rows.* as good without' 3.report
}

@test "unlike keys get their own scales, and the smallest is served too" {
    for key in 1 2 3 4; do
        esn-signal load --rows 1200 --seed $key |
            awk -F, -v key=$key 'NR > 1 { print $1 ",k" key "," $2 * 30 ^ key }'
    done | sort -s -t, -k1,1 | sed '1i time,id,power' >fleet.csv
    set -- "${DAY_AHEAD[@]}" --key id --trials 1
    rebuilds "$@" --season none fleet.csv
    grep 'the keys differ' report
    esn-tune "$@" --season none --scale fixed fleet.csv >fixed.readout
    grep -e time -e k1 fleet.csv >small.csv
    holds "$(mae found.readout small.csv 2024-02-01) < $(mae fixed.readout small.csv 2024-02-01) / 2"

    esn-signal load --rows 2400 | awk '{ print $0 "," (NR == 1 ? "id" : NR > 1200) }' >alike.csv
    rebuilds "$@" alike.csv
    run ! grep 'the keys differ' report
}

@test "it warns when a model is no better than a naive one, or the rows are too few to tell" {
    esn-signal uniform --rows 3000 | awk 'NR == 1 { print; next } { print walk += $1 }' >walk.csv
    esn-signal load --rows 330 >short.csv
    for loss in squared absolute; do
        esn-tune -t u -H 1 --loss $loss --units 8 --trials 1 walk.csv 2>report >/dev/null
        grep 'warning: it is no better' report >$loss.warning
        esn-tune "${DAY_AHEAD[@]}" --loss $loss short.csv 2>report >/dev/null
        grep 'warning: there is too little data' report
    done
    grep 'try --loss absolute' squared.warning
    run ! grep 'try --loss' absolute.warning
}

@test "an input that is seldom logged does not shrink what a banded trial learns from" {
    esn-signal load --rows 1500 | awk -F , -v OFS=, 'NR > 2 && NR % 50 { $3 = "" } 1' >rare.csv
    first_trial() {
        esn-tune -v --time time -i "$1" -t power -H 1-12 --trials 2 rare.csv 2>&1 >/dev/null |
            sed -n 's/.*banded trial 1: absolute error \([^ ]*\) .*/\1/p'
    }
    holds "$(first_trial outside,power) < 1.2 * $(first_trial power,outside)"
}

@test "what cannot work is refused with a remedy, and -o is left alone" {
    esn-signal tanks --rows 400 >train.csv
    echo old >out
    set -- -o out "${SMALL[@]}"
    refuses 2 '--target is missing' esn-tune "$@" -i u train.csv
    refuses 2 '--inputs is missing' esn-tune "$@" -t y train.csv
    refuses 2 'predict itself' esn-tune "$@" -i u,y -t y train.csv
    refuses 2 'one row ahead' esn-tune "$@" -i u -t y -H 1 --simulate train.csv
    refuses 2 '--inputs is missing' esn-tune "$@" -t y -H 0,1 train.csv
    refuses 2 'only plain readouts' esn-tune "$@" -t y -H 1 --simulate --season 12 train.csv
    refuses 2 'give --simulate too' esn-tune "$@" -i u -t y --run-length 5 train.csv
    refuses 1 'train.csv.*"z"' esn-tune "$@" -i u -t z train.csv
    refuses 1 'absent.csv: cannot open' esn-tune "$@" -i u -t y train.csv absent.csv
    refuses 1 'too few rows' esn-tune "$@" -i u -t y -w 395 train.csv
    refuses 1 'is empty' esn-tune "$@" -i u -t y </dev/null
    refuses 1 'TMPDIR' env TMPDIR=absent esn-tune "$@" -i u -t y <train.csv
    refuses 1 'memory' esn-tune "$@" -i u -t y --max-memory 1500K train.csv
    refuses 2 'can be tuned' esn-tune -i u -t y --units 9000 train.csv
    esn-gen -i u >spec
    refuses 1 'give rows of text' esn-tune "$@" -i u -t y train.csv spec
    echo 1,oops >>train.csv
    refuses 1 'train.csv:402: column "y"' esn-tune "$@" -i u -t y train.csv
    [[ $(cat out) == old ]]
}
