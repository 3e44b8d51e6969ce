#!/usr/bin/env bats
load common

@test "the states of every classic kind are what NumPy gets from the dumped weights" {
    esn-signal lorenz --rows 300 >data.csv
    for kind in shift sparse ring dense; do
        esn-gen --inputs z,x --kind "$kind" --units 37 --taps 3 --calibrate data.csv >spec
        oracle pipeline states spec data.csv 1e-5
    done
    esn-gen --inputs z,x --units 37 --precision f64 --calibrate data.csv >spec
    oracle pipeline states spec data.csv 1e-12
}

@test "sparse, ring and dense have the spectral radius that was asked for" {
    for kind in sparse ring dense; do
        esn-gen --inputs u --kind "$kind" --units 120 --gain 0.7 >spec
        oracle pipeline radius spec 0.7
    done
}

@test "--ridge is scikit-learn's, with several targets, horizons, files and missing values" {
    esn-signal lorenz --rows 400 | awk -F, -v OFS=, 'NR % 37 == 0 { $2 = "" } NR % 53 == 0 { $1 = "NA" } 1' >a.csv
    esn-signal lorenz --rows 300 --seed 2 | awk -F, -v OFS=, '{ print $3, $1, $2 }' >b.csv
    esn-gen -q --inputs x,z --units 25 --taps 2 --missing skip --calibrate a.csv >spec
    esn-run -q spec a.csv b.csv | esn-fit -q --target y,z --horizon 5,1-2 --washout 20 --ridge 0.3 >readout
    oracle pipeline ridge spec readout y,z 1,2,5 20 0.3 a.csv b.csv
    oracle pipeline predictions spec readout b.csv 20
    [[ $(esn-apply readout b.csv | sed -n 1p) == z,x,y,y_pred_h1,y_pred_h2,y_pred_h5,z_pred_h1,z_pred_h2,z_pred_h5 ]]
}

@test "text, binary frames and text frames give the same readout and the same answers" {
    esn-signal tanks --rows 500 | tr ',.' ';,' >data.csv
    for options in '' '--precision f64' '--kind window --memory 5'; do
        train m data.csv "--inputs u,y $options" --target y --horizon 2
        esn-run --text m.spec data.csv >frames.csv
        esn-fit -q --spec m.spec --target y --horizon 2 --washout 10 frames.csv | cmp - m.readout
        esn-fit -q --spec m.spec --target y --horizon 2 --washout 10 data.csv | cmp - m.readout
        esn-apply --age m.readout data.csv data.csv >direct
        esn-run m.spec data.csv data.csv | esn-apply --age m.readout | cmp - direct
        cat frames.csv frames.csv | esn-apply --age m.readout | cmp - direct
        (esn-run m.spec data.csv && esn-run m.spec data.csv) | esn-apply --age m.readout | cmp - direct
    done
}

@test "kernels, threads and read sizes never change a byte" {
    esn-signal tanks --rows 700 >data.csv
    everything() {
        esn-gen --inputs u,y --units 70 --calibrate data.csv --kind "$reservoir" >spec
        dd bs="$2" status=none <data.csv | esn-run spec | tee states |
            esn-fit -q --target y --horizon 3 --threads "$1" >readout
        esn-apply --interval 0.9 --adapt 0.999 readout data.csv | cat - spec states readout | b2sum
    }
    for reservoir in shift sparse window; do
        expected=$(ESN_KERNEL=reference everything 1 1M)
        for kernel in sse2 avx2 avx512 neon; do
            ESN_KERNEL=$kernel esn-signal uniform >/dev/null 2>&1 || continue
            [[ $(ESN_KERNEL=$kernel everything 3 7) == "$expected" ]]
        done
    done
}

@test "--penalty restates the search, which reports its rivals" {
    esn-signal tanks --rows 1500 >data.csv
    esn-gen --inputs u,y --units 60 --taps 5 --calibrate data.csv >spec
    esn-run spec data.csv >states
    esn-fit --target y --horizon 10 states >searched 2>report
    grep -q '1390 rows used, 110 skipped' report
    grep -Eq 'held-out NRMSE [0-9.]+ .*linear [0-9.]+, persistence [0-9.]+' report
    esn-fit -q --target y --horizon 10 --penalty "$(sed -n 's/.*--penalty \([^ ]*\).*/\1/p' report)" states >restated
    cmp <(esn-info --dump Wout searched) <(esn-info --dump Wout restated)
}

@test "a search among thousands of units, by scouts and bounds, still reports exact errors" {
    need_plain_build
    esn-signal narma10 --rows 6000 >data.csv
    esn-gen --inputs u --units 2056 --taps 12 --calibrate data.csv >spec
    esn-fit -q --spec spec --target y --sums data.csv >sums
    esn-fit sums >searched 2>report
    holds "$(sed -n 's/.*NRMSE \([0-9.]*\) .*linear /\1 < 0.8 * /p' report)"
    esn-fit -q --threads 3 --penalty "$(sed -n 's/.*--penalty \([^ ]*\).*/\1/p' report)" sums | cmp - searched
}

@test "a large fit to few rows is no worse than a linear one" {
    need_plain_build
    esn-signal lorenz --rows 130 >data.csv
    esn-gen -q --inputs x --units 1200 --calibrate data.csv >spec
    esn-fit --spec spec --target z --washout 100 data.csv >readout 2>report
    holds "$(sed -n 's/.*NRMSE \([0-9.]*\) .*linear /\1 <= /p' report)"
}

@test "a fit that leaves everything out is not called linear" {
    esn-signal tanks --rows 300 >train.csv
    esn-gen --inputs u --units 20 --calibrate train.csv >spec
    set -- esn-fit --spec spec --target y train.csv
    refuses 0 'nothing was learned' "$@" --penalty inf,inf
    refuses 0 'the model is linear' "$@" --penalty 1,inf
}

@test "a fit to large inputs that were never calibrated says so" {
    esn-signal tanks --rows 300 | awk -F, '{ print $0 "," (NR == 1 ? "p" : 1000 + $1) }' >train.csv
    fit() {
        esn-gen --units 20 "$@" >spec
        esn-run spec train.csv | esn-fit --target y -o readout 2>&1
    }
    [[ $(fit --inputs u,p) == *'input "p" is unscaled and about 1e+03'*--calibrate* ]]
    [[ $(fit --inputs u,p --calibrate train.csv) != *unscaled* ]]
    [[ $(fit --inputs u) != *unscaled* ]]
}

@test "a row is answered before the next arrives" {
    esn-signal tanks --rows 200 >data.csv
    for options in '' '--kind window'; do
        train m data.csv "--inputs u $options" --target y
        for route in 'esn-apply m.readout' 'esn-run m.spec | esn-apply m.readout' \
            'esn-run --text m.spec | esn-apply m.readout'; do
            start_live out bash -c "$route"
            sed -n 1p data.csv >&7
            for row in {2..14}; do
                sed -n "${row}p" data.csv >&7
                eventually has_lines "$row" out
            done
            exec 7>&-
            wait "$LIVE"
            head -n 14 data.csv | esn-apply m.readout | cmp - out
        done
    done
}

@test "columns go by name in any order, or stay a position; no header gives c1" {
    esn-signal tanks --rows 200 >data.csv
    awk -F, -v OFS=, '{ print $2, $1 }' data.csv >swapped.csv
    train named data.csv '--inputs u' --target y
    train placed data.csv '--inputs 1' --target 2
    esn-apply named.readout data.csv | cut -d, -f 3 >expected
    esn-apply named.readout swapped.csv | cut -d, -f 3 | cmp - expected
    sed 1d data.csv | esn-apply placed.readout >headerless
    [[ $(sed -n 1p headerless) == c1,c2,c2_pred ]]
    cmp <(sed 1d headerless | cut -d, -f 3) <(sed 1d expected)
    cut -d, -f 1 data.csv | esn-apply named.readout | cut -d, -f 2 | cmp - expected
    refuses 1 'swapped.csv: .*run of its own' esn-apply named.readout data.csv swapped.csv
    refuses 1 'y_pred' esn-apply named.readout <(esn-apply named.readout data.csv)
}

@test "the digest is BLAKE2b-256 of the spec, and a change to one matrix leaves the others alone" {
    esn-gen --inputs u >a.spec
    esn-gen --inputs u --bias-scale 0.1 >b.spec
    [[ $(esn-info --json a.spec | jq -r .digest) == "$(b2sum -l 256 a.spec | cut -d' ' -f 1)" ]]
    cmp <(esn-info --dump W1 a.spec) <(esn-info --dump W1 b.spec)
    run ! cmp -s <(esn-info --dump b a.spec) <(esn-info --dump b b.spec)
}

@test "memory is small, and the same at ten times the rows" {
    need_plain_build
    esn-signal tanks >data.csv
    esn-gen --inputs u --calibrate data.csv >spec
    for rows in 100000 1000000; do
        esn-signal tanks --rows $rows | command time -f %M -o run$rows esn-run -q spec |
            command time -f %M -o fit$rows esn-fit -q --target y --threads 2 >readout
        esn-signal tanks --rows $rows | command time -f %M -o apply$rows esn-apply -q readout >/dev/null
    done
    for limit in run:4096 apply:4096 fit:32768; do
        short=$(<"${limit%:*}100000") long=$(<"${limit%:*}1000000")
        holds "$long < ${limit#*:} && $short < ${limit#*:} && $long < 1.05 * $short + 256"
    done
}

@test "--calibrate pools its files, and names one that is not text" {
    printf 'u,y\n1,0\n2,0\n' >one.csv
    printf 'y,u\n0,6\n' >two.csv
    esn-gen --inputs u --calibrate one.csv --calibrate two.csv >spec
    [[ $(esn-info --json spec | jq -c '.inputs[0] | [.count, .mean]') == '[3,3]' ]]
    refuses 1 'spec: .*give rows of text' esn-gen --inputs u --calibrate spec
}
