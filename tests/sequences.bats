#!/usr/bin/env bats
load common

# waves SEED COUNT [AT_ONCE]: noisy sequences of unequal length, whose label is their frequency.
# AT_ONCE of them are interleaved.
waves() {
    awk -v seed="$1" -v count="$2" -v at_once="${3:-1}" '
        function draw() { return (seed = seed * 16807 % 2147483647) / 2147483647 }
        BEGIN {
            split("slow,medium,fast", names, ",")
            for (id = 0; id < count; id++) {
                draw()
                phase = 6.3 * draw()
                for (row = 0; row < 14 + id % 5; row++)
                    printf "%d %d,%s,%.4f,%.4f\n", int(id / at_once) * 100 + row, id,
                        names[id % 3 + 1], sin(phase + row * (0.4 + id % 3 * 0.5)) + draw() - 0.5, draw()
            }
        }' | sort -s -n -k1,1 | cut -d' ' -f2 | sed '1i id,label,u,v'
}

setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    waves 1 36 4 >train.csv
    waves 2 30 3 >test.csv
    esn-gen -i u,v -c train.csv --units 11 --taps 2 --pool sequence --precision f64 >f64.spec
    esn-gen -i u,v -c train.csv --units 11 --taps 2 --pool sequence >pooled.spec
    esn-run --key id pooled.spec train.csv | esn-fit -q --classify -t label >pooled.readout
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.* .
}

# accuracy [OPTION...]: of what esn-apply wrote.
accuracy() {
    esn-score --json --key id "$@" | grep -oE '"accuracy": *[0-9.]+' | grep -oE '[0-9.]+$'
}

@test "pooled features are NumPy's statistics of each sequence so far, on every kernel" {
    oracle sequences features_agree f64.spec test.csv 1e-12
    oracle sequences features_agree pooled.spec test.csv 1e-5
    esn-run --key id pooled.spec test.csv >states
    ESN_KERNEL=reference esn-run --key id pooled.spec test.csv | cmp - states
    esn-gen -i u,v -c train.csv --units 5 --kind window --pool sequence >window.spec
    esn-fit -q --spec window.spec --key id --classify -t label train.csv >window.readout
    esn-run --key id window.spec train.csv | esn-fit -q --classify -t label | cmp - window.readout
}

@test "every row's verdict is scikit-learn's, from one standardised row a sequence" {
    esn-run --key id f64.spec train.csv | esn-fit --classify -t label --ridge 3 >f64.readout 2>report
    grep '36 sequences used' report
    oracle sequences verdicts_agree f64.spec train.csv 3 f64.readout test.csv
}

@test "esn-tune pools by itself, leaves each sequence out as refits would, and can be rebuilt" {
    esn-tune -j3 --classify --key id -i u,v -t label --units 40 --precision f64 --trials 6 \
        train.csv >found.readout 2>report
    grep '^  ' report | bash -euo pipefail
    cmp found.readout tuned.readout
    esn-tune -q -j1 --like found.readout --seed 1 --units 40 --trials 6 train.csv |
        cmp - found.readout
    read -r error right < <(oracle sequences left_out tuned.spec train.csv \
        "$(sed -n 's/.*penalties: --ridge //p' report)")
    grep -E "(default|tuned) ${error}[;,]" report
    grep "$right of 36 got the right label" report
    holds "$(esn-apply -q found.readout test.csv | accuracy) > 0.9"
    esn-info found.readout | grep -E 'pooled over +sequence'

    esn-tune --classify --key id -i u,v -t label --units 9 --trials 1 -w 0 --pool none \
        train.csv 2>&1 >summed.readout | grep ' rows used'
}

@test "esn-tune samples many or long sequences, and says when memory forbids pooling" {
    tune=(esn-tune --classify --key id -i 'u,v' -t label --trials 1)
    waves 1 1800 >many.csv
    "${tune[@]}" --units 8 many.csv >found.readout 2>report
    grep 'on 28800 of 28800 rows' report
    grep -E 'left out in turn, [0-9]+ of 3[78][0-9] got' report
    grep '1800 sequences used' report
    "${tune[@]}" -w 0 --max-memory 60M train.csv 2>&1 >summed.readout | grep 'not pooled.*--max-memory'
}

@test "a sequence is one example, however it ends and wherever its label stands" {
    fit() { esn-fit -q --classify -t label "$@"; }
    waves 1 36 >apart.csv
    esn-gen -i u,v -c apart.csv --units 11 --taps 2 --pool sequence >pooled.spec
    esn-run --key id pooled.spec apart.csv | fit >apart.readout
    # Keys that are evicted once their sequences are over lose nothing.
    fit --spec pooled.spec --key id --key-memory 4K apart.csv | cmp - apart.readout
    awk -F, -v OFS=, '$1 == id { $2 = "" } { id = $1 } 1' id=none apart.csv |
        esn-run --key id pooled.spec | fit | cmp - apart.readout
    esn-run --key id pooled.spec train.csv | esn-fit --classify -t label --key-memory 2K \
        2>&1 >/dev/null | grep 'went on after its key was evicted'
    sed 's/^7,[a-z]*/7,/' apart.csv | esn-fit --classify -t label --spec pooled.spec --key id \
        2>&1 >/dev/null | grep '35 sequences used, 1 skipped'

    # Here a gap in time ends each, and there are no keys.
    awk -F, '{ print $0 "," (NR == 1 ? "time" : 1000 * $1 + NR) }' apart.csv >timed.csv
    esn-gen -i u,v -c timed.csv --units 11 --taps 2 --pool sequence --time time --max-gap 9 >timed.spec
    esn-run -q timed.spec timed.csv | fit >timed.readout
    esn-info --dump Wout timed.readout >weights
    esn-info --dump Wout apart.readout | cmp - weights
}

@test "shards' sums, --like, streams and checkpoints give the same verdicts" {
    esn-apply -q pooled.readout test.csv >whole
    for part in 0 1; do
        awk -F, "NR == 1 || \$1 % 2 == $part" train.csv | esn-run --key id pooled.spec |
            esn-fit -q --classify -t label --sums >$part.sums
    done
    esn-fit -q 0.sums 1.sums >merged.readout
    esn-apply -q merged.readout test.csv >merged
    oracle pipeline close merged whole 1e-6
    esn-fit -q --like pooled.readout train.csv | cmp - pooled.readout
    esn-run --key id pooled.spec test.csv | esn-apply pooled.readout | cmp - whole
    {
        head -n 200 test.csv | esn-apply -q --key id --state state pooled.readout
        sed 2,200d test.csv | esn-apply -q --key id --state state pooled.readout | tail -n +2
    } | cmp - whole
}

@test "an exported model pools to the bit" {
    esn-run --key id f64.spec train.csv | esn-fit -q --classify -t label >f64.readout
    cat >main.c <<'END'
#include "model.h"
#include <stdio.h>
int main(void)
{
    static model_state state;
    double inputs[2], scores[3];
    for (int id, last = -1; scanf("%d,%*[a-z],%lf,%lf", &id, inputs, inputs + 1) == 3; last = id) {
        if (id != last)
            model_reset(&state);
        double best = 0, total = 0;
        for (int i = 0, ready = model_step(&state, inputs, scores); ready && i < 3; i++) {
            best = scores[i] > best ? scores[i] : best;
            total += scores[i] > 0 ? scores[i] : 0;
        }
        printf("%s %.17g\n", model_label(scores), best / total);
    }
}
END
    waves 2 9 >apart.csv
    for name in pooled f64; do
        esn-export -q --name model $name.readout >model.h
        gcc -std=c99 -O1 -Wall -Wextra -Wconversion -Wdouble-promotion -Werror -pedantic -o main main.c
        esn-apply -q $name.readout apart.csv | awk -F, 'NR > 1 { printf "%s %.17g\n", $5, $6 }' |
            cmp - <(tail -n +2 apart.csv | ./main)
    done
}

@test "esn-score --compare counts each sequence once, by its last row" {
    head -n 60 train.csv | esn-fit -q --like pooled.readout >poor.readout
    esn-score --compare --json poor.readout pooled.readout test.csv >verdict
    "$PYTHON" - "$(esn-apply -q poor.readout test.csv | accuracy)" <<'END'
import json, sys
verdict = json.load(open("verdict"))
assert verdict["rows"] == 30 and abs(verdict["old"] - (1 - float(sys.argv[1]))) < 1e-3, verdict
END
    esn-score --compare --json --last 20 poor.readout pooled.readout test.csv | grep -E '"rows": *20'
}

@test "labels that change within a key are judged row by row" {
    esn-signal uniform --rows 1200 | awk '
        NR == 1 { print "id,label,u"; next }
        { on = int(NR / 100) % 2; print NR % 2 "," (on ? "on" : "off") "," $1 + 2 * on }' >modes.csv
    esn-gen -i u -c modes.csv --units 10 --taps 2 >modes.spec
    esn-fit -q --spec modes.spec --key id --classify -t label -w 0 modes.csv >summed.readout
    holds "$(esn-apply --key id summed.readout modes.csv | accuracy --per-row) < 0.7"
    esn-apply --key id --per-row summed.readout modes.csv >alone
    holds "$(accuracy --per-row <alone) > 0.95"
    esn-fit -q --like summed.readout --per-row --sums modes.csv | esn-fit -q >alone.readout
    esn-fit -q --like alone.readout modes.csv >again.readout
    esn-apply --key id again.readout modes.csv | cmp - alone

    esn-tune --classify --key id -i u -t label --units 10 --trials 1 modes.csv >found.readout 2>report
    grep 'changes within 2 of 2 sequences, so each row is labelled alone' report
    grep '^  ' report | bash -euo pipefail
    cmp found.readout tuned.readout
    holds "$(esn-apply --key id found.readout modes.csv | accuracy --per-row) > 0.9"
}

@test "what does not suit pooling is refused" {
    fit=(esn-fit --spec pooled.spec)
    refuses 1 'train.csv:3: the label changes from "slow" to "medium".*--key' \
        "${fit[@]}" --classify -t label train.csv
    grep -E '^(id|0),' train.csv >one.csv
    refuses 1 'needs several labelled sequences' "${fit[@]}" --classify -t label one.csv
    refuses 2 'one label a sequence' "${fit[@]}" -t id train.csv
    refuses 2 'one label a sequence' "${fit[@]}" --classify -t label -H 1 train.csv
    refuses 2 'one label a sequence' "${fit[@]}" --classify -t label --per-row train.csv
    refuses 2 'give --classify too' "${fit[@]}" -t id --per-row train.csv
    refuses 2 'does not pool' esn-apply --per-row pooled.readout test.csv
}

@test "a season, which labels cannot use, is named" {
    esn-gen -i u,v -c train.csv --units 11 --season 6 >seasonal.spec
    esn-fit --spec seasonal.spec --key id --classify -t label --washout 0 train.csv 2>said >readout
    grep 'leave out --season' said
}
