#!/usr/bin/env bats
# Intervals, alarms, adaptation and classes.
load common

@test "intervals hold their share of the true values" {
    esn-signal tanks >train.csv
    esn-signal tanks --rows 5000 --seed 2 >test.csv
    train m train.csv '--inputs u,y' --target y --horizon 1,5
    oracle online intervals m.readout test.csv
}

@test "90 % intervals cover 86 to 94 % on each real task" {
    need_corpus
    tasks=$ESN_CORPUS/tasks
    while read -r name inputs targets horizon washout; do
        esn-gen --inputs "$inputs" --calibrate "$tasks/$name/train.csv" >spec
        esn-fit -q --spec spec --target "$targets" --horizon "$horizon" --washout "$washout" "$tasks/$name/train.csv" |
            esn-apply -q --interval 0.9 - "$tasks/$name/test.csv" | esn-score --json >"$name"
        jq -e 'all(.outputs[].coverage; . >= 0.86 and . <= 0.94)' "$name" || ! cat "$name"
    done < <(sed 1d "$tasks/tasks.tsv")
}

@test "false alarms come at their rate, and spikes, steps and a stuck sensor raise true ones" {
    noisy_tanks() {
        paste -d, <(esn-signal tanks "$@") <(esn-signal uniform "$@") |
            awk -F, '{ print $1 "," (NR == 1 ? $2 : $2 + 0.5 * $3 ^ 3) }'
    }
    noisy_tanks --rows 6000 >train.csv
    noisy_tanks --rows 12000 --seed 2 >test.csv
    train m train.csv '--inputs u --units 200' --target y
    oracle online alarms m.readout test.csv
}

@test "--adapt follows a drifting gain, predicts before it learns, and survives a flat input" {
    esn-signal drift --rows 9000 >all.csv
    head -n 2001 all.csv >train.csv
    sed 2,2001d all.csv >test.csv
    train m train.csv '--inputs u' --target y
    oracle online adaptation m.readout test.csv
}

@test "--adapt gives the same bytes on every kernel and wherever it resumes, and may change its memory" {
    esn-signal drift --rows 2200 >all.csv
    head -n 2001 all.csv >train.csv
    sed 2,2001d all.csv | awk -F, -v OFS=, 'NR > 35 { $2 += 20 } 1' >test.csv
    train m train.csv '--inputs u --units 100' --target y
    part() { sed -n "1p;$1p" test.csv | esn-apply -q --adapt "$2" --state "$3" m.readout | sed 1d; }
    for forget in 0.99 0.7; do # a covariance, and a window
        part 2,201 $forget whole.$forget >whole
        for kernel in reference sse2 avx2 neon; do
            ESN_KERNEL=$kernel esn-signal uniform >/dev/null 2>&1 || continue
            ESN_KERNEL=$kernel part 2,201 $forget $kernel.$forget | cmp - whole
        done
        for rows in 2,60 61,61 62,137 138,201; do part $rows $forget cut.$forget; done | cmp - whole
    done
    # Another memory starts from the same weights, and goes on well from them.
    for forgets in '0.99 0.7' '0.7 0.99' '0.7 0.5'; do
        read -r old new <<<"$forgets"
        cp "whole.$old" same
        cp "whole.$old" changed
        part 100,201 "$new" changed >out
        cmp <(head -n 1 out) <(part 100,100 "$old" same)
        holds "$(awk -F, '{ sum += ($2 - $3) ^ 2 } END { print sum / NR }' out) < 1"
    done
}

@test "what --adapt learned, from all keys, can be saved as a readout" {
    esn-signal drift --rows 8000 | awk '{ print (NR == 1 ? "id" : NR < 7000 ? "old" : "new") "," $0 }' >all.csv
    head -n 2001 all.csv >train.csv
    train m train.csv '--inputs u' --target y
    head -n 7999 all.csv | esn-apply --key id --adapt 0.998 --save saved m.readout >/dev/null
    cmp <(esn-apply --key id saved all.csv | sed -n 8000p) \
        <(esn-apply --key id --adapt 0.998 m.readout all.csv | sed -n 8000p)
    error() {
        grep -v ^old all.csv | esn-apply "$1" | esn-score --json | jq '.outputs[0].rmse'
    }
    holds "$(error saved) < $(error m.readout) / 2"
    refuses 1 '"y"' esn-apply --adapt 0.99 m.readout <(cut -d, -f 2 all.csv)
}

@test "classes: a verdict for each row, or with --key for its sequence so far" {
    waves() {
        esn-signal uniform --rows 3000 --seed "$1" | awk 'NR == 1 { print "id,x,tone"; next }
            { id = int((NR - 2) / 30); split("low|\"high, \"\"very\"\"\"|mi₫", names, "|")
              print id "," sin(NR * (0.3 + 0.5 * (id % 3))) + 1.5 * $1 "," names[id % 3 + 1] }'
    }
    waves 1 >train.csv
    waves 2 >test.csv
    esn-gen --inputs x --units 100 --taps 4 --calibrate train.csv >spec
    esn-run --key id spec train.csv | esn-fit -q --classify --target tone --washout 0 >readout
    [[ $(esn-info --json readout | jq -c .labels) == '["high, \"very\"","low","mi₫"]' ]]
    esn-apply --key id readout test.csv >out
    [[ $(sed -n 1p out) == id,x,tone,tone_pred,tone_pred_conf ]]
    awk -F, 'NR > 1 && !($NF >= 1 / 3 && $NF <= 1) { exit 1 }' out
    by_sequence=$(esn-score --key id --json out | jq '.outputs[0].accuracy')
    by_row=$(esn-apply readout test.csv | esn-score --json | jq '.outputs[0].accuracy')
    holds "$by_sequence > 0.85 && $by_row < $by_sequence"
    refuses 2 'numeric target' esn-apply --interval 0.9 readout test.csv
    refuses 1 '256' esn-fit --spec spec --classify --target id <(awk -F, -v OFS=, 'NR > 1 { $1 = NR } 1' train.csv)
}

@test "the Japanese vowels' speakers are recognised with default options" {
    need_corpus
    vowels=$ESN_CORPUS/vowels
    esn-gen --inputs "$(seq -s, -f c%g 12)" --calibrate "$vowels/train.csv" >spec
    esn-run --key utterance spec "$vowels/train.csv" | esn-fit -q --classify --target speaker --washout 0 >readout
    holds "$(esn-apply --key utterance readout "$vowels/test.csv" | esn-score --key utterance --json |
        jq '.outputs[0].accuracy') >= 0.95"
}

@test "a false-alarm rate of 0.001 is kept over a long run" {
    esn-signal tanks >train.csv
    train m train.csv '--inputs u --units 50' --target y --washout 100
    share=$(esn-signal tanks --rows 100000 --seed 2 | esn-apply --alarm-rate 0.001 m.readout |
        awk -F, 'NR > 101 { alarms += $5 } END { print alarms / (NR - 101) }')
    holds "$share > 0.0005 && $share < 0.0015"
}
