#!/usr/bin/env bats
# Routine rows go a run at a time, but never those of UTF-16, which so shows what the result must be.
load common

# messy ROWS: long stretches of good rows, and every sort of odd one between them.
messy() {
    esn-signal lorenz --rows "$1" --seed 2 | awk -F, -v OFS=, '
        BEGIN { srand(1) }
        NR > 1 && rand() < 0.03 {
            odd = odds++ % 14
            if (odd == 0) $1 = ""
            if (odd == 1) $3 = -999
            if (odd == 2) $1 = 400
            if (odd == 3) $3 = "1e20"
            if (odd == 4) $1 = "\"" $1 "\""
            if (odd == 5) $3 = $3 " V"
            if (odd == 6) $4 = ""
            if (odd == 7) $4 = 1
            if (odd == 8) NF = 2
            if (odd == 9) $2 = "é"
            if (odd == 10) $3 = 65535
            if (odd == 11) print "# a note"
            if (odd == 12) print ""
            if (odd == 13) print "x,y,z"
        }
        1'
}

# same_in_utf16 FILE COMMAND...: in its output, messages, status and checkpoint.
same_in_utf16() {
    for code in UTF-8 UTF-16; do
        iconv -f UTF-8 -t "$code" "$1" >text
        rm -f state
        "${@:2}" --state state <text >"$code" 2>"$code.err" || echo "status $?" >>"$code.err"
        [[ ! -e state ]] || cat state >>"$code"
    done
    [[ -s UTF-8 ]]
    cmp UTF-8 UTF-16
    diff UTF-8.err UTF-16.err
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    esn-signal lorenz --rows 1500 >clean.csv
    awk -F, -v OFS=, 'NR == 700 { $3 = 65535 } 1' clean.csv >train.csv
    messy 2500 >messy.csv
}

@test "runs of rows give what single rows give, for every kind and kernel" {
    cp "$BATS_FILE_TMPDIR"/*.csv .
    for gen in '--units 150' '--units 5 --taps 0' '--units 64 --precision f64 --missing skip' \
        '--kind sparse --units 70' '--kind dense --missing fail' '--kind ring --activation gelu' \
        '--layers 2' '--kind orthogonal' '--kind window --memory 3' '--kind universal --memory 2'; do
        train model "$([[ $gen == *fail ]] && echo clean || echo train).csv" "--inputs x,z --na -999 $gen" \
            --target y,x --horizon 1,3 --ridge 1e-3
        same_in_utf16 messy.csv esn-run --keep-going model.spec
        for kernel in reference "$([[ $(uname -m) == x86_64 ]] && echo sse2 || echo neon)" ''; do
            ESN_KERNEL=$kernel same_in_utf16 messy.csv esn-apply --keep-going model.readout
        done
    done
}

@test "runs of rows keep to the text's dialect, and to the options" {
    cp "$BATS_FILE_TMPDIR"/*.csv .
    train model train.csv '--inputs x,z --na -999' --target x,z --horizon 1
    sed 's/$/\r/' messy.csv >crlf.csv
    tr '\n' '\r' <messy.csv >cr.csv
    tr ',.' ';,' <messy.csv >comma.csv
    tr , '\t' <messy.csv | sed '2,400s/\.[0-9]*//g' >whole.tsv
    for text in crlf.csv cr.csv comma.csv whole.tsv; do
        same_in_utf16 "$text" esn-apply --keep-going model.readout
    done
    same_in_utf16 messy.csv esn-apply model.readout
    grep 'status 1' UTF-8.err
    same_in_utf16 messy.csv esn-apply --keep-going --digits 4 model.readout
    same_in_utf16 messy.csv esn-apply --keep-going --fill model.readout
    same_in_utf16 train.csv esn-apply --generate 3 model.readout
}

@test "a run ends at the row whose state diverges, or whose prediction is absurd" {
    esn-signal tanks --rows 600 >data.csv
    esn-gen -q --inputs u --units 20 --activation identity --leak 1 --gain 1.2 --calibrate data.csv >spec
    same_in_utf16 data.csv esn-run spec
    grep 'the state diverged' UTF-8.err
    head -40 data.csv | esn-run -q spec | esn-fit -q --target y --washout 5 --ridge 1 >readout
    same_in_utf16 data.csv esn-apply --keep-going readout
    grep 'far outside all that training saw' UTF-8.err
}
