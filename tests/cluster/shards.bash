# Four shards, and what one machine makes of them.

make_shards() {
    for seed in 0 1 2 3; do
        esn-signal tanks --seed "1$seed" --rows $((2000 + 500 * seed)) >"shard000$seed.csv"
    done
    esn-signal tanks --seed 99 >test.csv
    esn-gen --inputs u,y --calibrate shard0000.csv >tanks.spec
}

# fit_together OPTION...: writes together.readout.
fit_together() {
    esn-run tanks.spec shard*.csv | esn-fit --target y --horizon 10 -o together.readout "$@"
}

# agrees READOUT OPTION...: it predicts as the shards do when fitted together with these options.
agrees() {
    fit_together "${@:2}"
    esn-apply together.readout test.csv >together.csv
    esn-apply "$1" test.csv >merged.csv
    holds "$(difference together.csv merged.csv) < 1e-6"
}

test_error() {
    esn-apply "$1" test.csv | esn-score --json | jq '.outputs[0].rmse'
}

# chose_well READOUT: its folds were cut elsewhere than one fit's, so its penalties may differ.
chose_well() {
    local penalty
    esn-info --json "$1" >info.json
    jq -e '.outputs[0] | .held_out_rmse > 0 and .held_out_rmse < .linear_rmse' info.json
    read -ra penalty < <(jq -r .penalty info.json)
    agrees "$1" "${penalty[@]}"
    fit_together
    holds "$(test_error "$1") < 1.02 * $(test_error together.readout)"
}
