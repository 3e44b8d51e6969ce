#!/usr/bin/env bats
load common

@test "a reader written from esn(5) runs every kind of spec" {
    esn-signal tanks --rows 30 >data.csv
    for kind in shift sparse ring dense 'window -m 3' 'universal -m 2 --decoder '{transpose,fitted,exact}; do
        # shellcheck disable=SC2086 # several words
        esn-gen -q --inputs u,y --units 90 --precision f64 --calibrate data.csv --kind $kind >"$kind.spec"
    done
    oracle formats specs data.csv ./*.spec
}

@test "a reader written from esn(5) finds the right numbers in the other files" {
    esn-signal tanks --rows 300 >data.csv
    train m data.csv '--inputs u,y --units 7' --target y --horizon 1 --washout 0
    esn-run m.spec data.csv | tee states | esn-fit -q --target y --horizon 1 --washout 0 --sums >sums
    esn-apply --interval 0.9 --alarm --adapt 0.99 --state checkpoint m.readout data.csv >/dev/null
    oracle formats others data.csv states m.readout sums checkpoint
}
