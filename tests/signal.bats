#!/usr/bin/env bats
load common

@test "the series obey their equations" {
    oracle series
}

@test "a seed fixes a series, and more rows continue it" {
    for name in narma10 mackey-glass lorenz tanks drift load uniform; do
        esn-signal $name --rows 20 >short
        [[ $(wc -l <short) == 21 ]]
        esn-signal $name --rows 50 --seed 1 | sed -n 1,21p | cmp - short
        run ! cmp -s short <(esn-signal $name --rows 20 --seed 2)
    done
    refuses 2 'choose from narma10' esn-signal sine
}

@test "on the tanks, the reservoir halves the error of the taps alone" {
    esn-signal tanks >train.csv
    esn-signal tanks --seed 2 >test.csv
    train reservoir train.csv '--inputs u' --target y
    train linear train.csv '--inputs u' --target y --penalty 1,inf
    error() {
        esn-apply "$1.readout" test.csv | esn-score --json | jq '.outputs[0].rmse'
    }
    holds "$(error reservoir) < $(error linear) / 2"
}
