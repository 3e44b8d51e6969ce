#!/usr/bin/env bats
load common

prepare() {
    for shard in 1 2 3 4; do
        esn-signal tanks --rows $((400 + 100 * shard)) --seed $shard >$shard.csv
    done
    esn-gen --inputs u,y --units 60 --taps 4 --calibrate 1.csv >spec
    for shard in 1 2 3 4; do
        esn-run spec $shard.csv | tee $shard.states | esn-fit -q --target y --horizon 10 --sums >$shard.sums
    done
    esn-signal tanks --rows 1000 --seed 5 >test.csv
}

@test "shards merged in any mix and shape predict as they do when fitted together" {
    prepare
    esn-run spec ./?.csv | esn-fit -q --target y --horizon 10 --ridge 1e-3 | esn-apply - test.csv >together
    esn-fit -q --ridge 1e-3 ./?.sums >flat
    cat 4.sums 3.states | esn-fit -q --sums | cat - 1.states <(esn-fit -q --sums 2.sums) | esn-fit -q --ridge 1e-3 >tree
    esn-fit -q --target 2 --horizon 10 --ridge 1e-3 1.states 2.sums 3.states 4.sums >mixed
    for readout in flat tree mixed; do
        esn-apply $readout test.csv >apart
        oracle pipeline close together apart 1e-6
    done
}

@test "merged sums still choose good penalties" {
    prepare
    nrmse() {
        esn-fit -q --target y --horizon 10 "$@" | esn-apply - test.csv | esn-score --json | jq '.outputs[0].nrmse'
    }
    holds "$(nrmse ./?.sums) < 1.1 * $(nrmse ./?.states)"
    [[ $(esn-fit -q --sums ./?.sums | esn-info --json - | jq -c '[.kind, .shards, .rows]') == '["sums",4,2160]' ]]
}

@test "a shard given twice is refused, however it is wrapped" {
    prepare
    esn-fit -q --sums 1.sums 2.sums >both.sums
    for twice in '1.sums 1.sums' 'both.sums 3.sums 2.sums' '1.sums 1.states'; do
        # shellcheck disable=SC2086 # several files
        refuses 1 'already given' esn-fit $twice
    done
    refuses 1 'already given' esn-fit --target y --horizon 10 <(esn-run spec 3.csv 2.csv) both.sums
}

@test "sums of another spec, target or horizon are refused" {
    prepare
    esn-fit -q --target u --horizon 10 --sums 2.states >target.sums
    esn-fit -q --target y --horizon 9 --sums 2.states >horizon.sums
    esn-gen --inputs u,y --units 60 --taps 4 --calibrate 2.csv >other.spec
    esn-run other.spec 2.csv | esn-fit -q --target y --horizon 10 --sums >spec.sums
    refuses 1 'target.sums: .*another goal' esn-fit 1.sums target.sums
    refuses 1 'horizon.sums: .*another goal' esn-fit 1.sums horizon.sums
    refuses 1 'spec.sums: .*another spec' esn-fit 1.sums spec.sums
    refuses 1 'another goal' esn-fit --target u 1.sums
    refuses 1 'another goal' esn-fit --horizon 9 1.sums
}

@test "a shard too short to fit adds nothing, and does no harm" {
    prepare
    head -n 20 4.csv | esn-run spec | esn-fit -q --target y --horizon 10 --sums >short.sums
    cmp <(esn-fit -q short.sums 1.sums short.sums) <(esn-fit -q 1.sums)
}

@test "sums with another washout are noticed" {
    prepare
    esn-fit -q --target y --horizon 10 --washout 5 --sums 2.states >early.sums
    esn-fit 1.sums early.sums 2>&1 >/dev/null | grep 'early.sums: .*washout of 5, not 100'
    esn-fit --washout 300 1.sums 2>&1 >/dev/null | grep '1.sums: .*washout of 100, not 300'
}
