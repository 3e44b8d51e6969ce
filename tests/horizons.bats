#!/usr/bin/env bats
# Limits on predictions, and fits and intervals at long horizons.
load common

# sunshine ROWS SEED: nothing at night, and at most 300 by day.
sunshine() {
    esn-signal uniform --rows "$1" --seed "$2" | awk 'NR == 1 { print "y"; next }
        { y = 350 * sin(NR * 6.283185307 / 24) * (1 + 0.4 * $1); print (y < 0 ? 0 : y > 300 ? 300 : y) }'
}

# extremes: the least and the greatest of the numbers after the first column.
extremes() {
    tail -n +2 | cut -d, -f2- | tr , '\n' | grep . | sort -g | sed -n '1p;$p' | paste -sd' '
}

@test "--min and --max cut off predictions, bounds and what is fed back, and change nothing else" {
    sunshine 1000 1 >data.csv
    train free data.csv '--inputs y' --target y --horizon 1,6
    train held data.csv '--inputs y' --target y --horizon 1,6 --min 0 --max 300
    read -r least most < <(esn-apply free.readout data.csv | extremes)
    holds "$least < 0 && $most > 300"
    esn-apply free.readout data.csv | awk -F, -v OFS=, \
        'NR > 1 && $2 != "" { for (i = 2; i <= NF; i++) $i = $i < 0 ? 0 : $i > 300 ? 300 : $i } 1' |
        cmp - <(esn-apply held.readout data.csv)
    [[ $(esn-apply --interval 0.9 --adapt 0.999 held.readout data.csv | extremes) == '0 300' ]]
    # Replaying the values that were fed back gives the same forecasts, so they were the limited ones.
    esn-apply --generate 50 held.readout data.csv | tail -n 51 | cut -d, -f2 >generated
    grep -qx 0 generated
    cat data.csv <(head -n 50 generated) | esn-apply held.readout | tail -n 51 | cut -d, -f2 | cmp - generated
    [[ $(esn-info --json held.readout | jq -c '[.min, .max]') == '[0,300]' ]]
}

@test "sums and esn-tune's commands keep the limits" {
    sunshine 600 1 >1.csv
    sunshine 600 2 >2.csv
    esn-gen -q --inputs y --units 20 --calibrate 1.csv >spec
    esn-fit -q --spec spec --target y --horizon 1 --min -1 --sums 1.csv >1.sums
    esn-fit -q --spec spec --target y --horizon 1 --min 0 --sums 2.csv >2.sums
    [[ $(esn-fit -q 1.sums | esn-info --json - | jq -c '[.min, .max]') == '[-1,null]' ]]
    refuses 1 '2.sums.*another --min' esn-fit 1.sums 2.sums
    [[ $(esn-fit -q --min 5 1.sums 2.sums | esn-info --json - | jq .min) == 5 ]]
    refuses 2 'not below' esn-fit --min 1 --max 0 1.sums
    refuses 2 'give a number' esn-fit --min low 1.sums
    refuses 2 'limit numbers' esn-fit --spec spec --target y --classify --min 0 1.csv

    esn-tune --inputs y --target y --horizon 1-8 --units 20 --trials 2 --min 20.5 --max 200 1.csv >readout 2>report
    grep -E '^ +esn-(gen|run) ' report | bash 2>/dev/null
    cmp readout tuned.readout
    [[ $(esn-apply readout 2.csv | extremes) == '20.5 200' ]]
}

# rough_load ROWS SEED: a daily cycle, with noise that has heavy tails and lasts a few rows.
rough_load() {
    esn-signal uniform --rows "$1" --seed "$2" | awk 'NR == 1 { print "y"; next }
        { noise = 0.7 * noise + $1 / (1.02 - $1 * $1); print 10 * sin(NR * 6.283185307 / 24) + noise }'
}

@test "at each of many horizons, intervals soon hold their share of heavy-tailed values" {
    rough_load 3000 1 >train.csv
    train m train.csv '--inputs y --taps 24' --target y --horizon 1-48
    rough_load 2500 2 | esn-apply --interval 0.8 m.readout | sed 2,400d | esn-score --json >scores
    jq -e '.outputs | length == 48 and all(.[].coverage; . > 0.75 and . < 0.85)' scores
}

@test "a key's intervals grow only as the horizon does, resume whole, and leave alarms as they are" {
    rough_load 1500 1 >data.csv
    for reach in 1 72 720; do
        train "h$reach" data.csv '--inputs y' --target y --horizon "1-$reach" --ridge 1
        head -n 800 data.csv | esn-apply --interval 0.8 --alarm --state "$reach.state" "h$reach.readout" >/dev/null
    done
    size() { stat -c %s "$1.state"; }
    holds "$(size 720) - $(size 1) < 11 * ($(size 72) - $(size 1)) && $(size 720) < 80000"
    sed 2,800d data.csv | esn-apply --interval 0.8 --alarm --state 72.state h72.readout |
        cmp - <(esn-apply --interval 0.8 --alarm h72.readout data.csv | sed 2,800d)
    anomalies() { esn-apply "$@" data.csv | awk -F, '{ print $(NF - 2) }'; }
    cmp <(anomalies --alarm h72.readout) <(anomalies --alarm --interval 0.8 h72.readout)
    (($(anomalies --alarm h72.readout | sort -u | wc -l) > 1000))
}

@test "a released readout of neighbouring horizons resumes its checkpoint" {
    cp "$ROOT"/tests/golden/1/{tanks.csv,horizons.*} .
    # The golden output has every message but the advice about --na.
    sed 2,21d tanks.csv | esn-apply --key id --interval 0.9 --alarm --adapt 0.99 \
        --state horizons.checkpoint horizons.readout 2>&1 | grep -v 'counts as missing here' >resumed
    oracle pipeline rounded_alike resumed horizons.resumed
}

@test "a blank target costs only the rows for which it is near, and is filled in for the rest" {
    esn-signal tanks --rows 3000 >whole.csv
    awk -F, -v OFS=, 'NR % 100 == 0 { $2 = "" } 1' whole.csv >holes.csv
    esn-gen -q --inputs u --units 20 --calibrate whole.csv >spec
    fit() { esn-fit -q --spec spec --target y --washout 10 "$@"; }
    rows() { fit "$@" | esn-info --json - | jq .rows; }
    (($(rows --horizon 1-720 holes.csv) == 3000 - 10 - 720 - 3 * 22))
    (($(rows --horizon 1,30 holes.csv) == 3000 - 10 - 30 - 29 - 30))

    # Two blanks that are only ever seen 41 to 49 rows ahead count as the line between their neighbours.
    head -n 68 whole.csv | awk -F, -v OFS=, 'NR == 59 { $2 = 3 } NR == 62 { $2 = 6 } 1' >short.csv
    weights() {
        awk -F, -v OFS=, -v a="$1" -v b="$2" 'NR == 60 { $2 = a } NR == 61 { $2 = b } 1' short.csv |
            fit --horizon 30,40-52 --ridge 1 --keep-glitches | esn-info --dump Wout -
    }
    cmp <(weights 4 5) <(weights '' '')
    [[ $(weights 4 5) != "$(weights 4 4)" ]]
}

@test "each band has its own penalties, so far horizons leave the nearest as it is alone" {
    esn-signal tanks --rows 3000 | awk -F, '{ print $0 "," (NR == 1 ? "v" : $2 * $2) }' >data.csv
    esn-gen -q --inputs u,y,v --units 30 --taps 4 --calibrate data.csv >spec
    fit() { esn-fit -q --spec spec --target y,v "$@"; }
    fit --horizon 1-40 data.csv >many
    head -n -39 data.csv | fit --horizon 1 >one
    oracle pipeline close <(esn-info --dump Wout many | cut -d, -f1,41) <(esn-info --dump Wout one) 1e-6

    read -ra penalty < <(esn-info --json many | jq -r .penalty)
    IFS=/ read -ra pairs <<<"${penalty[1]}"
    [[ ${#pairs[@]} == 9 && ${pairs[0]} != "${pairs[8]}" ]]
    fit --horizon 1-40 "${penalty[@]}" data.csv | cmp - many
    fit --horizon 1-40 --sums data.csv | esn-fit -q | cmp - many
    # One pair serves all, and gives its own band the same weights.
    cmp <(fit --horizon 1-40 --penalty "${pairs[4]}" data.csv | esn-info --dump Wout - | cut -d, -f6-8,46-48) \
        <(esn-info --dump Wout many | cut -d, -f6-8,46-48)
    refuses 2 'has 9 pairs, but these horizons take 2' fit --horizon 1,2 "${penalty[@]}" data.csv
    refuses 2 'will not do' fit --horizon 1,2 --penalty 1,1/ data.csv
    refuses 2 'will not do' fit --horizon 1,2 --ridge 1/1 data.csv
}

@test "a fit of 720 horizons takes at most three times the memory of one of 24" {
    need_plain_build
    esn-signal tanks --rows 3000 >data.csv
    esn-gen -q --inputs u,y --calibrate data.csv >spec
    for reach in 24 720; do
        command time -f %M -o "$reach.kB" esn-fit -q -j 2 --spec spec --target y --horizon "1-$reach" data.csv >/dev/null
    done
    holds "$(<720.kB) <= 3 * $(<24.kB)"
}
