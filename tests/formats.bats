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

@test "a spec is embedded as the bytes that it was read from" {
    esn-signal tanks --rows 100 >data.csv
    train m data.csv '--inputs u' --target y
    oracle formats respell m.spec >other.spec
    run ! cmp -s m.spec other.spec
    esn-run other.spec data.csv | esn-fit -q --washout 10 --target y --sums | esn-fit -q >readout
    [[ $(esn-info --json readout | jq -r .digest) == "$(b2sum -l 256 <other.spec | cut -c 1-64)" ]]
    esn-run other.spec data.csv | esn-apply readout | cmp - <(esn-apply m.readout data.csv)
    for _ in 1 2; do esn-apply --state state readout data.csv >/dev/null; done
}

@test "a spec of an unknown kind asks for a newer esn" {
    esn-gen --inputs u --units 10 >spec
    oracle formats set_kind spec 99 >future
    refuses 1 "^esn-info: future: this version does not know the reservoir's kind; use a newer esn$" esn-info future
}

@test "a checkpoint's parts are found by their tags" {
    cp "$ROOT"/tests/golden/1/* .
    oracle formats add_part "$ROOT"/tests/golden/2/tanks.checkpoint >grown
    cp "$ROOT"/tests/golden/2/tanks.checkpoint released
    resume() {
        sed 2,21d tanks.csv | esn-apply --key id --interval 0.9 --alarm --adapt 0.99 --state "$1" tanks.readout
    }
    resume released >expected
    resume grown | cmp - expected
}
