#!/usr/bin/env bats
load common

WINDOW=(--kind window --activation tanh --precision f64)
GOAL=(--target y --horizon 1 --washout 10)

# plant ROWS SEED NOISE STEP: columns u, y and truth. STEP is awk, and moves x; y is x with noise.
plant() {
    paste -d, <(esn-signal uniform --rows "$1" --seed "$2") <(esn-signal uniform --rows "$1" --seed "1$2") |
        awk -F, -v noise="$3" 'NR == 1 { print "u,y,truth"; next }
            NR % 5 == 2 { u = $1 } { printf "%s,%.9f,%.9f\n", u, x + noise * $2, x; '"$4"' }'
}

RESONANT='v = 0.8 * v - 0.1 * x + 0.2 * u / sqrt(0.3 + u * u); x += v'
CARRIAGE='v += 0.02 * u - 0.05 * v - 0.01 * v / sqrt(0.001 + v * v); x += v'
OVERFLOWING='x += 0.1 * (u - x); if (x > 0.3) x = 0.3'

# miss READOUT FILE: the rms error of a simulation against the truth.
miss() {
    esn-apply -q --simulate "$1" "$2" |
        awk -F, 'NR > 12 { sum += (last - $3) ^ 2; count++ } { last = $4 } END { print sqrt(sum / count) }'
}

# window NAME FILE UNITS MEMORY [INPUTS]
window() {
    esn-gen -q "${WINDOW[@]}" --inputs "${5:-u,y}" --calibrate "$2" --units "$3" --memory "$4" --taps "$4" >"$1"
}

@test "noise on the output biases a fit one row ahead, but not a fit to free runs" {
    plant 3000 1 0.3 "$RESONANT" >train.csv
    plant 1000 2 0 "$RESONANT" >test.csv
    window spec train.csv 4 2
    esn-fit -q --spec spec "${GOAL[@]}" --feedback 2 --run-length 1 train.csv >ahead
    esn-fit -q --spec spec "${GOAL[@]}" --feedback 2 train.csv >free
    holds "$(miss free test.csv) < 0.03 && $(miss ahead test.csv) > 0.2"
}

@test "with --integrate, a run is the same from any level" {
    plant 2000 1 0 "$CARRIAGE" >train.csv
    plant 1000 2 0 "$CARRIAGE" >near.csv
    awk -F, 'NR == 1 { print; next } { printf "%s,%.9f,%.9f\n", $1, $2 + 500, $3 + 500 }' near.csv >far.csv
    window spec train.csv 4 2
    esn-fit -q --spec spec "${GOAL[@]}" --feedback 2 --integrate train.csv >readout
    near=$(miss readout near.csv)
    holds "$near < 0.02 && ($(miss readout far.csv) - $near) ^ 2 < 1e-10"
}

@test "no run starts from a value that was held through an outage" {
    plant 2000 1 0 "$CARRIAGE" | awk -F, -v OFS=, 'NR > 100 && NR % 200 < 60 { $2 = "" } 1' >train.csv
    plant 1000 2 0 "$CARRIAGE" >test.csv
    window spec train.csv 4 2
    esn-fit -q --spec spec "${GOAL[@]}" --feedback 2 --integrate train.csv >readout
    holds "$(miss readout test.csv) < 0.02"
}

@test "an input just past its range is no cause for a warning, but one far past it is" {
    plant 600 1 0 "$RESONANT" >train.csv
    window spec train.csv 4 2
    esn-fit -q --spec spec "${GOAL[@]}" --feedback 2 train.csv >readout
    sed '100s/^[^,]*/1.1/; 200s/^[^,]*/3/' train.csv | esn-apply readout 2>said >out
    grep ':200: .*far outside' said
    [[ $(grep -c ':100: ' said) == 0 ]]
}

@test "esn-tune sees that a carriage integrates" {
    plant 2100 1 0 "$CARRIAGE" >train.csv
    plant 1000 2 0 "$CARRIAGE" >test.csv
    esn-tune --simulate --inputs u,y "${GOAL[@]}" --units 8 --trials 21 train.csv >found 2>report
    grep 'the plant integrates' report
    holds "$(miss found test.csv) < 0.02"
}

@test "esn-tune tries no window that the washout cannot fill" {
    plant 600 1 0 "$CARRIAGE" >train.csv
    esn-tune -v --simulate --inputs u,y --target y --horizon 1 --washout 3 --units 8 --trials 21 \
        train.csv >found 2>report
    grep -e '--feedback 2' report
    run ! grep -e '--feedback 4' report
}

@test "scattered blanks do not keep esn-tune from a fit to free runs" {
    plant 900 1 0 "$RESONANT" | awk -F, -v OFS=, 'NR % 10 == 0 { $2 = "" } 1' >train.csv
    esn-tune --simulate --inputs u,y "${GOAL[@]}" --units 8 --trials 11 train.csv >found 2>report
    grep 'fitted to free runs: --feedback 4' report
}

@test "the error that is reported is that of esn-apply, with two targets, keys, modes and gaps" {
    for seed in 1 2; do plant 600 $seed 0.01 "$RESONANT" | sed "1d; s/^/$seed,/"; done |
        awk -F, 'BEGIN { print "id,u,y,z,mode" }
            { z = 0.7 * z + last; last = $3; print $1 "," (NR % 97 ? $2 : "") "," $3 "," z "," ($2 > 0 ? "on" : "off") }' >train.csv
    esn-gen -q "${WINDOW[@]}" --inputs y,u,mode,z --categorical mode --calibrate train.csv --units 4 --memory 3 --taps 5 >spec
    esn-fit -q --spec spec --key id --target z,y --horizon 1 --washout 10 --feedback 2 --average 2 train.csv >readout
    esn-info --json readout >info
    esn-apply -q --key id readout train.csv | esn-score --key id --json >score
    "$PYTHON" -c '
import json
said, found = (json.load(open(name))["outputs"] for name in ("info", "score"))
assert len(said) == len(found) == 2
for a, b in zip(said, found):
    assert abs(a["training_rmse"] / b["rmse"] - 1) < 1e-4 and b["nrmse"] < 0.05, (a, b)'
}

@test "esn-tune chooses a loop fit that saturates, and commands, --like, threads and kernels give its bytes" {
    plant 2100 1 0 "$OVERFLOWING" >train.csv
    plant 1000 2 0 "$OVERFLOWING" >test.csv
    set -- --simulate --inputs u,y "${GOAL[@]}" --units 16 --trials 11
    esn-tune "$@" -j 2 train.csv >found 2>report
    grep 'saturates at 0.3,' report
    holds "$(miss found test.csv) < 1e-4"
    grep '^  ' report | bash -euo pipefail
    cmp found tuned.readout
    ESN_KERNEL=reference esn-fit -q -j 1 --like found <train.csv | cmp - found
    esn-fit -q --like found test.csv | esn-info - | grep -e '--feedback 4 --average 2 --run-length 1000'
    esn-fit -q --like found --feedback 0 test.csv | esn-info - | grep -e '--penalty'
}

@test "what cannot be fitted to free runs is refused" {
    plant 300 1 0 "$RESONANT" >train.csv
    window spec train.csv 4 2
    esn-gen -q --inputs u,y --calibrate train.csv >usual
    set -- esn-fit --spec spec "${GOAL[@]}"
    refuses 2 'give --feedback too' "$@" --integrate train.csv
    refuses 2 'has no --sums' "$@" --feedback 2 --ridge 1 train.csv
    refuses 2 'at least 3' "$@" --feedback 3 train.csv
    refuses 2 'that --average divides' "$@" --feedback 2 --average 3 train.csv
    refuses 2 'kind window' esn-fit --spec usual "${GOAL[@]}" --feedback 2 train.csv
    refuses 2 'needs a --spec' esn-fit "${GOAL[@]}" --feedback 2 train.csv
    refuses 2 'horizon 1' esn-fit --spec spec --target y --horizon 1,2 --feedback 2 train.csv
    refuses 2 'horizon 1' esn-fit --spec spec --target y,truth --horizon 1 --feedback 2 train.csv
    refuses 2 'washout of at least 2' esn-fit --spec spec --target y --horizon 1 --washout 1 --feedback 2 train.csv
    refuses 2 'leave out --loss absolute' "$@" --feedback 2 --loss absolute train.csv
    refuses 1 'give rows of text' "$@" --feedback 2 <(esn-run spec train.csv)
    refuses 1 'too few rows' "$@" --feedback 2 <(head -n 20 train.csv)
    refuses 1 'too few rows' "$@" --feedback 2 <(head -n 5 train.csv)
}
