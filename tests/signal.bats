#!/usr/bin/env bats
load common

@test "the series obey their equations" {
    oracle series
}

@test "a seed fixes a series, and more rows continue it" {
    for name in narma10 mackey-glass lorenz tanks drift uniform; do
        esn-signal $name --rows 20 >short
        [[ $(wc -l <short) == 21 ]]
        esn-signal $name --rows 50 --seed 1 | sed -n 1,21p | cmp - short
        run ! cmp -s short <(esn-signal $name --rows 20 --seed 2)
    done
    refuses 2 'choose from narma10' esn-signal sine
}
