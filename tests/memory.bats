#!/usr/bin/env bats
# What --max-memory says that a job needs, against what the job really takes.
load common

LEAST_SHARE=2/3

# honest COMMAND...: under the least --max-memory that it accepts, its peak is no higher than that,
# and over LEAST_SHARE of it. A job may be refused more than once, as it learns what it will need.
honest() {
    need_plain_build
    local estimate=0 limit=1 peak
    until command time -f %M -o peak "$@" --max-memory "${limit}M" >out 2>err; do
        cat err
        estimate=$(sed -n 's/.*needs about \([0-9.]*\) MiB.*/\1/p' err)
        holds "$estimate >= $limit"
        limit=$(awk "BEGIN { print $estimate + 0.1 }") # the figure is rounded
    done
    peak=$(awk '{ print $1 / 1024 }' peak)
    echo "$*: estimated $estimate MiB, and took $peak"
    holds "$estimate > 12" # or the fixed part would hide a wrong estimate
    holds "$peak <= $estimate"
    holds "$peak > $estimate * $LEAST_SHARE"
}

# rows COUNT: writes data.csv.
rows() {
    esn-signal narma10 --rows "$1" >data.csv
}

@test "esn-gen takes the memory that it estimates" {
    honest esn-gen -i u --kind dense --units 1800
    honest esn-gen -i u --kind ring --units 600000
    honest esn-gen -i u --kind universal --memory 4 --units 800000
}

@test "esn-gen counts its search for seasons" {
    esn-signal load --rows 140000 >load.csv
    # There is room for the phases of the longest period, which is seldom tried.
    LEAST_SHARE=1/2 honest esn-gen -i power,outside --season auto -c load.csv
}

@test "esn-run takes the memory that it estimates" {
    rows 3
    esn-gen -i u --kind ring --units 600000 >ring.spec
    honest esn-run ring.spec data.csv
    honest esn-run --text ring.spec data.csv
    esn-gen -i u --kind universal --memory 4 --units 800000 >universal.spec
    honest esn-run universal.spec data.csv
}

@test "esn-fit takes the memory that it estimates, with a ridge, in a search and in a merge" {
    rows 1500
    esn-gen -i u --units 1500 >large.spec
    honest esn-fit -q --spec large.spec --target y --ridge 1 data.csv
    esn-gen -i u --units 500 >spec
    honest esn-fit -q --spec spec --target y --threads 2 data.csv
    for seed in 1 2; do
        esn-signal narma10 --rows 1500 --seed $seed | esn-fit -q --spec spec --target y --sums >$seed.sums
    done
    # The sums being read are counted with room for a fit of their own, which is never touched.
    LEAST_SHARE=1/2 honest esn-fit -q --threads 1 1.sums 2.sums
}

@test "esn-apply takes the memory that it estimates, for weights and to adapt" {
    rows 300
    esn-gen -i u --kind dense --units 1800 >dense.spec
    esn-fit -q --spec dense.spec --target y --ridge 1 data.csv >dense.readout
    honest esn-apply dense.readout data.csv
    esn-gen -i u --units 1500 >spec
    esn-fit -q --spec spec --target y --ridge 1 data.csv >readout
    esn-apply --adapt 0.999 --state checkpoint readout data.csv >out # resuming takes the most
    honest esn-apply --adapt 0.999 --state checkpoint readout data.csv
}

@test "a full table of keys stays within the limit, however malloc rounds their size" {
    need_plain_build
    awk 'BEGIN { print "k,u,y"; for (i = 0; i < 30000; i++) print i ",1," i % 7 }' >keys.csv
    for units in 200 220 250; do
        esn-gen -i u --units $units >spec
        command time -f %M -o peak esn-run -q --max-memory 24M --key k spec keys.csv >/dev/null
        holds "$(<peak) <= 24 * 1024 && $(<peak) > 16 * 1024"
    done
    sed '1s/u/y_pred/' keys.csv >scored.csv
    run -1 command time -f %M -o peak esn-score --max-memory 12M --key k --by key scored.csv
    holds "$(tail -n 1 peak) <= 12 * 1024"
}

@test "esn-check takes the memory that it estimates, to watch and to fit" {
    esn-gen -i u --kind window --memory 2 --units 600000 >large.spec
    honest esn-check --delays 0 --rows 20 large.spec
    esn-gen -i u --units 900 >spec
    honest esn-check spec
}

@test "esn-tune takes the memory that it estimates" {
    rows 1500
    honest esn-tune -q -i u -t y --units 400 --trials 2 --threads 1 data.csv
}
