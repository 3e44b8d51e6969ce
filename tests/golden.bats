#!/usr/bin/env bats
# Files that earlier releases wrote, a folder for each format version. They must open for ever.
load common

@test "every golden readout gives the answers that it always gave" {
    for readout in "$ROOT"/tests/golden/*/*.readout; do
        esn-apply --key id "$readout" "${readout%/*}/tanks.csv" | cmp - "${readout%.readout}.expected"
    done
}

@test "golden specs, streams, sums and checkpoints open whole, and work together" {
    for folder in "$ROOT"/tests/golden/*/; do
        cp "$folder"/* . # over those of the releases before
        esn-run --key id tanks.spec tanks.csv | esn-apply tanks.readout | cmp - tanks.expected
        esn-apply tanks.readout tanks.states | cmp - tanks.expected
        esn-apply tanks.readout tanks.frames | cmp - tanks.expected
        esn-apply tanks.readout influx.states | cmp - influx.expected
        for name in tanks classes; do
            esn-fit -q --ridge 0.001 $name.sums | esn-apply --key id - tanks.csv >refitted
            oracle pipeline close refitted $name.expected 1e-8
        done
        refuses 1 'already given' esn-fit tanks.sums tanks.states
        sed 2,21d tanks.csv | esn-apply --key id --interval 0.9 --alarm --adapt 0.99 \
            --state tanks.checkpoint tanks.readout >resumed
        oracle pipeline rounded_alike resumed resumed.expected
    done
}

@test "golden banded files give the forecasts that they always gave" {
    cp "$ROOT"/tests/golden/2/load.* .
    forecast=(esn-forecast -q --interval 0.8 --from 2024-03-04)
    "${forecast[@]}" load.banded load.csv | cmp - load.expected
    sed 2,150d load.csv | "${forecast[@]}" --state load.checkpoint load.banded | cmp - load.expected
    esn-fit -q --ridge 1 load.sums | esn-forecast -q --digits 6 --from 2024-03-04 - load.csv | cmp - load.summed
    sed -n '1p;48,55p' load.csv | esn-run -q --key id load.spec | cmp - load.states
}
