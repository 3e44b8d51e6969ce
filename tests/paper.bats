#!/usr/bin/env bats
load common
load summary

universal() {
    esn-gen --inputs u --kind universal "$@"
}

@test "the transpose decoder is eq. 14, in both precisions" {
    oracle paper equation14
}

@test "each distribution of weights has its shape, and the decoder its M2" {
    oracle paper laws
}

@test "the transpose decoder's window error falls as the root of the size" {
    oracle paper slope
}

@test "the exact decoder gives the true window from row m on, whatever came before" {
    oracle paper exact
}

@test "400 tanh units with a fitted decoder hold a window of 10 to 0.02" {
    oracle paper fitted
}

@test "the fitted decoder is eq. 9, and holds the window with every activation" {
    oracle paper equation9
}

@test "the window kind is one layer on a delay line, with every activation" {
    oracle paper window
}

@test "the paper's kinds have taps only when asked" {
    oracle paper taps
}

@test "every kind runs in f64, to f64's accuracy" {
    oracle paper precision
}

@test "calibration maps each input's range onto [-1, 1]" {
    oracle paper calibration
}

@test "inputs that leave [-1, 1] are counted" {
    printf '%s\n' u 0 1 -1 1.01 -7 0.5 2 >plain.csv
    printf '%s\n' u 10 30 >range.csv
    printf '%s\n' u 10 30 9.9 20 31 >later.csv
    for kind in universal window; do
        esn-gen --inputs u --kind "$kind" --memory 2 >spec
        run -0 esn-run spec plain.csv -o states
        [[ $output == *"3 of 7 values outside"* ]]
        esn-gen --inputs u --kind "$kind" --memory 2 --calibrate range.csv >spec
        run -0 esn-run spec later.csv -o states
        [[ $output == *"2 of 5 values outside"* ]]
        run -0 esn-run spec range.csv -o states
        [[ $output == "" ]]
    done
}

@test "the default decoder is transpose for relu, and fitted otherwise" {
    cmp <(universal --memory 2) <(universal --memory 2 --decoder transpose --activation relu)
    cmp <(universal --memory 2 --activation gelu) <(universal --memory 2 --activation gelu --decoder fitted)
}

@test "combinations that cannot work are refused, with the reason" {
    for activation in tanh sigmoid sin abs; do
        for decoder in transpose exact; do
            refuses 2 'proportional to z.*--decoder fitted' \
                universal --activation "$activation" --decoder "$decoder"
        done
    done
    refuses 2 'needs a nonlinear' universal --activation identity
    refuses 2 'needs a nonlinear' esn-gen --inputs u --kind window --activation identity
    refuses 2 'at least 22 units' universal --memory 10 --decoder exact --units 21
    refuses 2 'at least 10 units' universal --memory 10 --decoder fitted --units 9
    refuses 2 'raise --bias-scale' universal --activation abs --bias-scale 0
    refuses 2 'no --leak' universal --leak 0.5
    refuses 2 'no --decoder' esn-gen --inputs u --kind window --decoder exact
    refuses 2 'no --memory' esn-gen --inputs u --memory 5
    refuses 2 '--memory' universal --memory 0
    refuses 2 '--weight-scale' universal --weight-scale 0
}

@test "a size that will diverge is warned of, and the size offered works" {
    local wide=(esn-gen --inputs "a,b,c,d" --kind universal --memory 10 -o spec)
    run -0 "${wide[@]}" --units 60
    [[ $output =~ diverge.*--units\ ([0-9]+) ]]
    local offered=${BASH_REMATCH[1]}
    refuses 1 diverges esn-check spec
    run -0 "${wide[@]}" --units "$offered"
    [[ $output == "" ]]
    holds "$(esn-check --json --rows 400 --delays 0 spec | figure closed_loop_rms) < 0.25"
}

@test "the smallest reservoir that Theorem IV.4 covers fits in 256 MiB and is inside the bound" {
    measured() { command time -f %M -a -o peaks "$@"; }
    esn-signal uniform --rows 4 >u.csv
    measured esn-gen --inputs u --kind universal --memory 1 --units 4222560 >spec
    (($(measured esn-run spec u.csv | wc -c) > 5 * 4 * 4222560))
    measured esn-check --json --rows 8 spec >report
    esn-bound --json --memory 1 --units 4222560 >bound
    [[ $(figure condition_met report) == true && $(figure capacity_skipped report) == *units* ]]
    [[ $(figure one_step_bound report) == "$(figure E2 bound)" ]]
    holds "0 < $(figure one_step_max report) && $(figure one_step_max report) < $(figure E2 bound)"
    holds "$(figure closed_loop_max report) < $(figure closed_loop_bound report)"
    [[ -n ${ESN_SANITIZED:-} ]] || holds "$(sort -n peaks | tail -n 1) < 256 * 1024"
}

@test "the experiments' target is the integral that it is said to be" {
    oracle paper integral "$ROOT/tests/reproduce/integral.awk"
}
