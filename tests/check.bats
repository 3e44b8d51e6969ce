#!/usr/bin/env bats
load common
load summary

gen() {
    esn-gen --quiet --inputs u -o spec "$@"
}

@test "healthy reservoirs of every kind pass, without a warning" {
    local recipes=(
        "--kind shift" "--kind sparse" "--kind ring" "--kind dense --units 100" "--kind window"
        "--activation relu" "--activation identity" "--leak 0.01 --units 50" "--gain 0"
        "--kind universal" "--kind universal --decoder exact" "--kind universal --memory 1"
    )
    for activation in leaky-relu tanh sigmoid softplus gelu silu sin abs; do
        recipes+=("--kind universal --units 200 --memory 5 --activation $activation")
    done
    for recipe in "${recipes[@]}"; do
        # shellcheck disable=SC2086
        gen $recipe
        run -0 --separate-stderr esn-check --delays 0 --rows 1500 spec
        [[ $output =~ verdict\ +forgets && -z $stderr ]] || { echo "$recipe: $stderr" && false; }
    done
}

@test "chaotic, bistable and undamped reservoirs fail, and still get their report" {
    for recipe in "--kind shift --gain 3" "--kind dense --gain 2" "--kind ring --gain 2" \
        "--kind sparse --gain 3 --activation sin" "--kind ring --gain 1 --activation identity"; do
        # shellcheck disable=SC2086
        gen --units 100 --leak 1 $recipe
        refuses 1 'spec: .*does not forget.*lower --gain' esn-check --json --delays 0 -o report spec
        [[ $(figure verdict report) == '"does not forget"' ]]
        [[ $(figure forget_rows_max report) == null ]]
        holds "$(figure distance_left report) > 0.01"
    done
}

@test "a reservoir that diverges fails, and claims no figures" {
    for precision in f32 f64; do
        gen --units 50 --activation identity --gain 1.5 --leak 1 --precision "$precision"
        refuses 1 'diverges at row [0-9]+' esn-check --json -o report spec
        [[ $(figure verdict report) == '"diverges"' ]]
        [[ $(figure dead_units report) == null && $(figure memory_capacity report) == null ]]
    done
}

@test "a reservoir that forgets only while it is driven fails on data with a quiet spell" {
    gen --units 100 --gain 1.8 --leak 1 --input-scale 4 --bias-scale 0 --kind dense
    esn-signal uniform --rows 1000 >loud.csv
    esn-check --delays 0 spec loud.csv
    { cat loud.csv && awk 'BEGIN { while (n++ < 4000) print 0.001 }'; } >quiet.csv
    refuses 1 'does not forget' esn-check --delays 0 spec quiet.csv
}

@test "rounding in a huge state is not taken for memory" {
    gen --units 50 --activation identity
    esn-signal uniform --rows 6000 | awk 'NR == 1 { print; next } { print $1 * 1e9 }' >huge.csv
    esn-check --delays 0 spec huge.csv
}

@test "the rate of forgetting is the known one" {
    oracle check rates
}

@test "window errors equal NumPy's" {
    oracle check window_errors
}

@test "saturated and dead units are the ones that NumPy counts" {
    oracle check units
}

@test "memory capacity agrees with NumPy's, on other noise" {
    oracle check capacity
}

@test "a linear ring of 100 units recalls 99 values, and taps are not counted" {
    local ring=(--kind ring --units 100 --activation identity --leak 1 --input-scale 0.1)
    ring+=(--bias-scale 0)
    gen "${ring[@]}" --taps 0
    capacity=$(esn-check --json spec | figure memory_capacity)
    holds "$capacity > 98.5 && $capacity < 99.5"
    gen "${ring[@]}" --taps 150
    esn-check --json spec >report
    holds "$(figure memory_capacity report) < 99.5 && $(figure tap_delays report) == 149"
}

@test "units that never move have no capacity" {
    gen --units 10 --input-scale 0 --bias-scale 0
    esn-check --json spec >report
    holds "$(figure dead_units report) == 10 && $(figure memory_capacity report) == 0"
}

@test "a bound is shown only where the theorem covers the reservoir and its inputs" {
    oracle check guarantee
    gen --kind universal --memory 2
    run -0 esn-check spec
    [[ $output == *"Measured: window error"*"Guaranteed by"*"one step, at most"* ]]
    [[ $output != *"closed loop, at most"* ]]
    gen --units 20
    run -0 esn-check spec
    [[ $output != *Guaranteed* ]]
}

@test "a lost window and a short washout are warned of" {
    gen --kind universal --memory 10 --units 150 --seed 3
    run -0 esn-check spec
    [[ $output == *"loses much of the window"* ]]
    gen --kind ring --units 20 --activation identity --leak 1 --gain 0.999
    run -0 esn-check spec
    [[ $output == *"esn-fit --washout 690"* ]]
}

@test "a file is read by the spec's rules for missing values" {
    esn-signal uniform --rows 60 | awk '{ print NR "," $0 }' | sed '1s/1/t/' >full.csv
    sed '30s/,.*/,NA/' full.csv >holed.csv
    awk -F, 'NR == 30 { $0 = $1 "," last } { last = $2; print }' full.csv >held.csv
    sed 30d full.csv >skipped.csv
    report() { esn-check --json --delays 0 "$@" spec -; }
    gen --kind universal --memory 2 --missing hold
    cmp <(report <holed.csv) <(report <held.csv)
    gen --kind universal --memory 2 --missing skip
    cmp <(report <holed.csv) <(report <skipped.csv)
    gen --kind universal --memory 2 --missing fail
    refuses 1 'holed.csv:30: column "u": .*missing' esn-check spec holed.csv
    cmp <(report --keep-going <holed.csv) <(report <skipped.csv)
    [[ $(report --rows 25 <full.csv | figure rows) == 25 ]]
}

@test "the report is the same bytes on the reference kernel" {
    gen --kind universal --memory 3 --units 90
    cmp <(esn-check --json spec) <(ESN_KERNEL=reference esn-check --json spec)
}

@test "memory does not grow with the file" {
    [[ -z ${ESN_SANITIZED:-} ]] || skip "the sanitizers keep freed memory"
    gen --units 10
    for rows in 20000 400000; do
        esn-signal uniform --rows "$rows" >u.csv
        command time -f %M -o "peak$rows" esn-check --delays 0 spec u.csv
    done
    holds "$(<peak400000) < $(<peak20000) + 512"
}

@test "what cannot be checked is refused, with the remedy" {
    gen --units 500
    esn-signal uniform --rows 20 >short.csv
    refuses 1 'in 20 rows.*longer file' esn-check --delays 0 spec short.csv
    refuses 1 'raise --rows' esn-check --delays 0 --rows 20 spec
    refuses 1 'is empty' esn-check spec /dev/null
    printf 'v\n1\n' >other.csv
    refuses 1 'other.csv.*"u"' esn-check spec other.csv
    refuses 1 'short.csv' esn-check short.csv
    refuses 2 'stdin cannot give both' esn-check - -
    run ! esn-check --max-memory 4M spec
    [[ $output == *"--delays 0"* ]]
    esn-check --max-memory 4M --delays 0 spec
    esn-gen --inputs a,b,c -o spec
    refuses 2 'at most --delays 2730' esn-check --delays 3000 spec
}

@test "a readout is checked as its spec is" {
    esn-signal tanks --rows 600 >train.csv
    train model train.csv '--inputs u' --target y
    esn-check --delays 0 model.spec train.csv >wanted
    esn-check --delays 0 model.readout train.csv | cmp - wanted
    esn-check --delays 0 - train.csv <model.readout | cmp - wanted
    refuses 1 'cut short' esn-check - < <(head -c -24 model.readout)
    refuses 1 'train.csv: .*give a spec or a readout' esn-check train.csv
}

@test "inputs that saturate most units earn a warning, until they are calibrated" {
    esn-signal uniform --rows 800 | awk 'NR == 1 { print; next } { print 1013 + $1 }' >air.csv
    gen --units 50
    refuses 0 'most units are saturated.*--calibrate' esn-check --delays 0 spec air.csv
    gen --units 50 --calibrate air.csv
    refuses 0 '^$' esn-check --delays 0 spec air.csv
}
