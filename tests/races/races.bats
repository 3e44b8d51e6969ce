#!/usr/bin/env bats
load ../common

@test "the pool, the arena and the downdate have no race" {
    "$BUILD/unit/parallel"
    "$BUILD/unit/arena"
    "$BUILD/unit/downdate" || (($? == 77)) # this CPU lacks a kernel
}

@test "esn-fit has no race in summing, searching, solving or merging" {
    esn-signal narma10 --rows 2500 >data.csv
    esn-gen --inputs u --units 150 --calibrate data.csv >spec
    esn-run spec data.csv >states
    esn-fit --threads 4 --target y --horizon 0,1 states >searched
    esn-fit --threads 3 --target y --ridge 1e-4 --spec spec data.csv >given
    esn-fit --threads 4 --target y --sums states >sums
    esn-fit --threads 4 sums >merged
}

@test "esn-tune has no race among its trials, or in a trial's own threads" {
    esn-signal mackey-glass --rows 800 >data.csv
    tune() { esn-tune --inputs x --target x --horizon 1 --units 30 "$@" data.csv >readout; }
    tune --threads 3 --trials 10
    tune --threads 20 --trials 4 --simulate --run-length 20
}
