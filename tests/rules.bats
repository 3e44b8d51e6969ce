#!/usr/bin/env bats
# Missing values, malformed rows, gaps, and the formats other than CSV, through the whole pipe.
load common

predictions() {
    esn-apply -q "$@" | awk -F, '{ print $NF }'
}

@test "a missing input holds its last value, whatever marks it" {
    esn-signal tanks --rows 100 >clean.csv
    train m clean.csv '--inputs u --na -200 --na MM' --target y
    awk -F, -v OFS=, 'NR == 29 { held = $1 } NR >= 30 && NR < 37 { $1 = held } 1' clean.csv >held.csv
    awk -F, -v OFS=, 'BEGIN { split(",NA,NaN,null,-200,-200.0,MM", marks) }
        NR >= 30 && NR < 37 { $1 = marks[NR - 29] } 1' clean.csv >holes.csv
    cmp <(predictions m.readout holes.csv) <(predictions m.readout held.csv)
    esn-apply m.readout holes.csv 2>&1 >/dev/null | grep 'column "u": 7 of 100 values missing'
}

@test "a first row of nothing but markers is a row, not a line of units" {
    printf 'u,y\nMM,MM\n1,2\n3,4\n' >data.csv
    esn-gen -q --inputs u --na MM --units 2 --calibrate data.csv >spec
    [[ $(esn-run -q spec data.csv | esn-info --json - | jq .rows) == 3 ]]
}

@test "--missing skip leaves the state alone, and fail is fatal" {
    esn-signal tanks --rows 100 >clean.csv
    sed '40s/^[^,]*//' clean.csv >hole.csv
    train m clean.csv '--inputs u --missing skip' --target y
    predictions m.readout hole.csv >skipped
    [[ -z $(sed -n 40p skipped) ]]
    sed 40d clean.csv | predictions m.readout | cmp - <(sed 40d skipped)
    esn-run -q --text m.spec hole.csv | predictions m.readout | cmp - skipped
    train m clean.csv '--inputs u --missing fail' --target y
    refuses 1 'hole.csv:40: column "u": .*missing' esn-apply m.readout hole.csv
}

@test "--keep-going passes over noise and gives the clean rows their own answers" {
    esn-signal tanks --rows 100 >clean.csv
    train m clean.csv '--inputs u' --target y
    for junk in '0.5' '\0\0\0' '1\0,2' 'inf,1' '1e300,1' '1e20,1' 'y,u' 'text,1' '1,2,3'; do
        { head -n 50 clean.csv && printf '%b\n' "$junk" && tail -n +51 clean.csv; } >noisy.csv
        refuses 1 'noisy.csv:51: ' esn-apply m.readout noisy.csv
        esn-apply --keep-going m.readout noisy.csv 2>warnings | sed '51{/,$/d}' | cmp - <(esn-apply m.readout clean.csv)
        grep -q 'noisy.csv:51: ' warnings
        esn-run -q --keep-going m.spec noisy.csv | esn-fit -q --target y --washout 10 | cmp - m.readout
    done
}

@test "warnings come at a limited rate, and end with their number" {
    esn-gen --inputs u --units 5 >spec
    { printf 'u,y\n1,2\n' && printf 'x,1\n%.0s' {1..5000}; } | esn-run --keep-going spec 2>warnings >/dev/null
    holds "$(wc -l <warnings) < 40"
    grep -q 'malformed rows passed over: 5000' warnings
}

@test "a gap starts a new sequence, as a new file does, and backwards time is noticed" {
    esn-signal tanks --rows 200 |
        awk '{ print (NR == 1 ? "t" : 1700000000 + 60 * NR + 3600 * (NR > 101)) "," $0 }' >data.csv
    head -n 101 data.csv >before.csv
    sed 2,101d data.csv >after.csv
    train m data.csv '--inputs u,y --time t --max-gap 1m' --target y --horizon 3
    esn-run m.spec before.csv after.csv | esn-fit -q --target y --horizon 3 --washout 10 | cmp - m.readout
    esn-apply -q --age m.readout data.csv | cmp - <(esn-apply --age m.readout before.csv after.csv)
    { sed -n 1p before.csv && sed 1d before.csv | tac; } | esn-run m.spec 2>&1 >/dev/null | grep 'stdin:3: time runs backwards'
    refuses 2 'give --time' esn-gen --inputs u --max-gap 5
}

@test "JSON Lines and line protocol train and answer as CSV does" {
    esn-signal tanks --rows 100 >data.csv
    train m data.csv '--inputs u' --target y
    predictions m.readout data.csv | sed 1d >expected

    awk -F, 'NR > 1 { printf "{\"y\": %s, \"at\": {\"n\": %d}, \"u\": %s}\n", $2, NR, $1 }' data.csv >data.jsonl
    train json data.jsonl '--inputs u' --target y
    cmp json.readout m.readout
    esn-apply m.readout data.jsonl >out.jsonl
    jq -c 'del(.y_pred)' out.jsonl | cmp - <(jq -c . data.jsonl)
    jq .y_pred out.jsonl | cmp - <(sed 's/^$/null/' expected | jq .)

    cmp <(sed '0~9s/, "u": [^}]*//' data.jsonl | esn-apply -q m.readout | jq .y_pred) \
        <(sed '0~9s/"u": [^}]*/"u": null/' data.jsonl | esn-apply -q m.readout | jq .y_pred)
    sed '0~9a {"up": true}' data.jsonl | esn-apply -q m.readout | cmp - <(sed '0~9a {"up": true}' out.jsonl)

    awk -F, 'NR > 1 { printf "tank,site=a\\ b y=%s,u=%s 17000000000000%05d\n", $2, $1, NR }
        NR % 7 == 0 { print "cpu idle=3i 1700000000000000001" }' data.csv >data.lp
    train influx data.lp '--inputs u' --target y
    cmp influx.readout m.readout
    esn-run -q m.spec data.lp | esn-apply m.readout >out.lp
    sed 's/,y_pred=[^ ]*//' out.lp | cmp - data.lp
    sed -n 's/.*,y_pred=\([^ ]*\) .*/\1/p' out.lp | cmp - <(grep . expected)
}

@test "text frames keep a date and a time as one cell, even if the first row's are missing" {
    esn-signal tanks --rows 100 >data.csv
    train m data.csv '--inputs u' --target y
    printf '%s\n' 'when u' '2026-01-05 10:00 1' 'NA 2' '2026-01-05 10:02 3' >log.txt
    esn-run --text m.spec log.txt | sed 3d | esn-apply -q m.readout | cmp - <(esn-apply -q m.readout log.txt | sed 2d)
}

@test "a no-break space after the last cell does not push the prediction along" {
    esn-signal tanks --rows 100 >data.csv
    train m data.csv '--inputs u' --target y
    printf 'u y\n1 2\n3 4 \302\240\n' | esn-apply -q m.readout | cmp - <(printf 'u y y_pred\n1 2 NA\n3 4 NA\n')
}

@test "inputs far outside the calibration are flagged and counted" {
    printf 'u,y\n' >data.csv
    seq 0 100 | sed 's/.*/&,&/' >>data.csv
    train m data.csv '--inputs u' --target y
    printf 'u\n50\n149\n151\n-51\nNA\n' | esn-apply --flag-range m.readout 2>warnings | cut -d, -f 3 >flags
    [[ $(paste -sd' ' flags) == 'esn_out_of_range 0 0 1 1 ' ]]
    grep -q '2 of 5 values far outside' warnings
}

@test "a value too large to be an input is not learned as a target either" {
    esn-signal tanks --rows 200 >clean.csv
    train m clean.csv '--inputs u,y --missing skip' --target y --horizon 1
    for cell in 1e20 NA; do
        sed "100s/[^,]*\$/$cell/" clean.csv >data.csv
        esn-run -q --keep-going m.spec data.csv | esn-fit -q --target y --horizon 1 >$cell.readout
        esn-apply -q --keep-going --adapt 0.99 --alarm m.readout data.csv | sed 100d >$cell.out
    done
    cmp 1e20.readout NA.readout
    cmp 1e20.out NA.out
}

@test "a key or a time that the records lack is noticed, though no header shows it" {
    esn-gen --inputs u --units 5 --time at >spec
    for record in '{"id": 1, "u": 2}' 'tank,id=1 u=2'; do
        printf '%s\n' "$record" "$record" | esn-run --key name spec 2>warnings >/dev/null
        grep -q 'stdin:1: .*no field "name".*--key' warnings
        grep -q 'stdin:1: .*no time in "at"' warnings
        grep -q 'without a key: 2' warnings
    done
}

@test "esn-apply says why it had nothing to predict, or to learn from" {
    esn-signal tanks --rows 100 >data.csv
    train m data.csv '--inputs u' --target y
    head -n 11 data.csv | esn-apply m.readout 2>&1 >/dev/null | grep 'no row got a prediction.* 10 .*washout'
    [[ -z $(head -n 12 data.csv | esn-apply --alarm m.readout 2>&1 >/dev/null) ]]
    printf '{"u": 5}\n%.0s' {1..20} | esn-apply --alarm m.readout 2>&1 >/dev/null | grep 'no row had a value of "y"'
}

@test "--adapt learns nothing from a wild target" {
    esn-signal narma10 --rows 300 >clean.csv
    train m clean.csv '--inputs u' --target y
    with_target() {
        sed "100s/[^,]*\$/$1/" clean.csv | predictions --adapt 0.99 m.readout
    }
    cmp <(with_target -9999) <(with_target NA)
    run ! cmp -s <(with_target 0.8) <(with_target NA)
}
