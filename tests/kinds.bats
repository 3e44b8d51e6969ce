#!/usr/bin/env bats
# Deep, orthogonal and nvar reservoirs, and esn-import.
load common

RESERVOIRPY=${ESN_RESERVOIRPY:-$ROOT/build/reservoirpy/bin/python}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    esn-signal lorenz --rows 300 >data.csv
    local name options
    while read -r name options; do
        # shellcheck disable=SC2086 # a list of options
        esn-gen --inputs z,x --calibrate data.csv $options >"$name.spec"
    done <<'END'
deep -n 37 --taps 2 --layers 3
deep_sparse -n 139 --taps 0 --layers 2 --kind sparse --precision f64
deep_dense -n 23 --taps 1 --layers 2 --kind dense --precision f64
deep_ring -n 23 --taps 1 --layers 4 --kind ring
orthogonal -n 70 --taps 3 --kind orthogonal --precision f64 --leak 0.05:0.5
deep_orthogonal -n 41 --taps 1 --kind orthogonal --layers 2
nvar --kind nvar
nvar_quartic --kind nvar --memory 3 --stride 4 --degree 4 --precision f64
END
}

use_specs() {
    cp "$BATS_FILE_TMPDIR"/* .
}

fit() {
    esn-fit -q --spec "$1.spec" --target x,y --horizon 1,2 --washout 20 --ridge 0.01 data.csv >"$1.readout"
}

# dump FILE MATRIX...: into the folder `model`, which holds nothing else.
dump() {
    rm -rf model && mkdir model
    for matrix in "${@:2}"; do esn-info --dump "$matrix" "$1" >"model/$matrix.csv"; done
}

@test "the states of deep, orthogonal and nvar reservoirs are what NumPy gets from their definitions" {
    use_specs
    oracle kinds data.csv ./*.spec
}

@test "each goes through a stream, a checkpoint and esn-check" {
    use_specs
    for name in deep deep_orthogonal nvar_quartic; do
        fit $name
        esn-apply -q $name.readout data.csv >whole
        esn-run -q $name.spec data.csv | esn-apply -q $name.readout | cmp - whole
        sed -n 1,100p data.csv | esn-apply -q --state $name.state $name.readout >/dev/null
        sed 2,100d data.csv | esn-apply -q --state $name.state $name.readout | cmp - <(sed 2,100d whole)
        esn-check --json --delays 0 $name.spec >report
        jq -e '.verdict == "forgets" and .distance_at_washout < 0.01' report
    done
    jq -e '.forget_rows_max == 9' report
}

@test "orthogonal units recall far more than leaky ones" {
    recall() { esn-gen --inputs u --units 50 --precision f64 --kind "$1" | esn-check --json - | jq .memory_capacity; }
    holds "$(recall orthogonal) > 2.5 * $(recall sparse)"
}

@test "one layer is the plain reservoir, and what a kind lacks is refused" {
    cmp <(esn-gen --inputs u) <(esn-gen --inputs u --layers 1)
    refuses 2 'window has no --layers' esn-gen --inputs u --kind window --layers 2
    refuses 2 '--layers: 4 is out of range' esn-gen --inputs u --units 3 --layers 4
    refuses 2 '--links: 6 is out of range' esn-gen --inputs u --units 11 --layers 2 --links 6
    refuses 2 'shift has no --degree' esn-gen --inputs u --degree 2
    refuses 2 'window has no --stride' esn-gen --inputs u --kind window --stride 2
    refuses 2 'nvar has no --gain' esn-gen --inputs u --kind nvar --gain 1
    refuses 2 'nvar has no --activation' esn-gen --inputs u --kind nvar --activation tanh
    refuses 2 '--degree make 3;' esn-gen --inputs u --kind nvar --units 5
    refuses 2 'products are more than' esn-gen --inputs u --kind nvar --memory 9000 --degree 9
    refuses 2 'no matrix "W1"; ask for powers or scaling' esn-info --dump W1 <(esn-gen --inputs u --kind nvar)
}

@test "dumped matrices import as the same model" {
    use_specs
    while read -r name layers matrices; do
        fit "$name"
        # shellcheck disable=SC2086 # several words
        dump "$name.readout" W1 W2 b leak scaling Wout $matrices
        esn-import --inputs z,x --target x,y --horizon 1,2 --washout 20 --layers "$layers" model >imported
        for file in model/*; do esn-info --dump "$(basename "$file" .csv)" imported | cmp - "$file"; done
        esn-apply -q imported data.csv | cmp - <(esn-apply -q "$name.readout" data.csv)
        sed '2,25s/.*/,,/' data.csv >late.csv
        esn-apply -q imported late.csv | cmp - <(esn-apply -q "$name.readout" late.csv)
    done <<'END'
deep_sparse 2 W3
deep_dense 2 W3
orthogonal 1 O
END
    dump deep_ring.spec W1 W2 W3 b leak scaling
    esn-import --inputs z,x --layers 4 --taps 1 --precision f32 model >imported.spec
    cmp <(esn-run --text imported.spec data.csv | tail -n +2) <(esn-run --text deep_ring.spec data.csv | tail -n +2)
    refuses 1 'W3.csv: row 7, column 1 .* check --layers' esn-import --inputs z,x model
}

@test "an imported readout runs free, and has intervals, alarms and --adapt once it is measured" {
    use_specs
    esn-fit -q --spec orthogonal.spec --target z,x --horizon 1 --washout 20 --ridge 0.01 data.csv >fitted
    dump fitted W1 W2 O b leak scaling Wout
    import=(esn-import -q --inputs 'z,x' --target 'z,x' --horizon 1 --washout 20 model)
    "${import[@]}" >bare
    esn-apply -q --generate 20 bare data.csv | cmp - <(esn-apply -q --generate 20 fitted data.csv)
    for option in --interval=0.9 --alarm --adapt=0.99; do
        refuses 2 'esn-import --measure' esn-apply $option bare data.csv
    done
    refuses 2 'esn-import --measure' esn-info --importance bare
    "${import[@]}" --measure data.csv >measured
    online=(esn-apply -q --interval 0.9 --alarm --adapt 0.99)
    oracle pipeline close <("${online[@]}" measured data.csv | cut -d, -f4-9) <("${online[@]}" fitted data.csv | cut -d, -f4-9) 1e-4
    # On other rows the errors no longer have a mean of 0.
    esn-signal lorenz --rows 300 --seed 2 >other.csv
    stated=$("${import[@]}" --measure other.csv | esn-info --json - | jq '.outputs[0].training_rmse')
    scored=$(esn-apply -q bare other.csv | esn-score --json | jq '.outputs[] | select(.target == "z").rmse')
    holds "($stated / $scored - 1) ^ 2 < 1e-8"
}

@test "esn-import reads what NumPy and spreadsheets write, and names a file of the wrong shape" {
    make_model() {
        rm -rf model && mkdir model
        printf '# a comment\n0.0e+00 5e-1\n\n -0.25\t0' >model/W1.csv
        printf '\xef\xbb\xbf1, 2, 3\r\n4, 5, 6\r\n' >model/W2.csv
        echo 0.1,0.2 >model/b.csv
        echo 0.5 >model/leak.csv
        printf '%s\n' 10 1 -1 >model/Wout.csv
    }
    import=(esn-import --inputs 'a,b,c' --target y --washout 0 model)
    make_model
    got=$(printf 'a,b,c\n0.1,0,0\n' | esn-apply <("${import[@]}") | sed -n '2s/.*,//p')
    holds "($got - (10 + 0.197375320224904 / 2 - 0.537049566998035 / 2)) ^ 2 < 1e-26" # tanh of 0.2 and 0.6
    while IFS='|' read -r name content message; do
        make_model
        printf '%b' "$content" >"model/$name.csv"
        refuses 1 "model/$name.csv: .*$message" "${import[@]}"
    done <<'END'
W1|1,2,3\n4,5,6\n|is 2 by 3, and should be 2 by 2
W1|1,2\n3\n|line 2: has 1 numbers
W1|a,b\n1,2\n3,4\n|line 1: column 1 holds "a"
W1|1,2\n3,nan\n|line 2: column 2 holds "nan"
W1|1,2,\n3,4,\n|line 1: column 3 holds ""
W1|1,2\n3,1e300\n|row 2 has 1e\+300
W2|1,2\n3,4\n5,6\n|transpose it
b|1\n2\n3\n|is 3 by 1, and should be 2 by 1
b||has no numbers
leak|1\n0\n|unit 2 has 0
Wout|1\n2\n|should have 3 rows
Wout|1\n2\n3\n4\n|should have 3 rows
Wout|1,1\n2,2\n3,3\n|should be 3 by 1
O|1\n|should be 2 by 2
scaling|0,1\n0,0\n0,1\n|row 2 has a scale of 0
END
    make_model
    refuses 2 '--target is missing' esn-import --inputs a,b,c model
    refuses 2 'rows of --measure' "${import[@]}" --key id
    refuses 2 'would predict itself' esn-import --inputs a,b,c --target a model
    rm model/Wout.csv
    refuses 1 'Wout.csv: is missing' "${import[@]}"
    rm model/b.csv
    refuses 1 'model/b.csv: cannot open' "${import[@]}"
}

@test "ReservoirPy's models import to within 1e-8, and nvar runs free on Lorenz as long as its NVAR" {
    "$RESERVOIRPY" -c '' 2>/dev/null || skip "ReservoirPy is missing: run 'make deps test'"
    "$RESERVOIRPY" "$ROOT/tests/oracle/peer.py" imported 'nvar 2 2000 0.1'
}
