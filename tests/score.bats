#!/usr/bin/env bats
load common

# figure KEY ARGS...: that key of the first output, as JSON.
figure() {
    esn-score --json "${@:2}" |
        "$PYTHON" -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["outputs"][0][sys.argv[1]]))' "$1"
}

@test "errors, intervals and alarms agree with scikit-learn in every format, with keys and ages" {
    oracle score numbers
}

@test "classes agree with scikit-learn, by row and by sequence" {
    oracle score classes
}

@test "scores what esn-apply writes" {
    esn-signal narma10 --rows 600 >data.csv
    esn-gen --inputs u,y --units 20 --calibrate data.csv >spec
    esn-run spec data.csv | esn-fit -q --target y --horizon 1,3 --washout 20 >readout
    esn-apply --age --interval 0.9 readout data.csv data.csv >aged.csv
    oracle score written aged.csv
    refuses 1 'is binary.*esn-apply' esn-score <(esn-run spec data.csv)
    esn-apply --interval 0.9 readout data.csv data.csv | esn-score --json | cmp - <(esn-score --json aged.csv)
}

@test "the same data scores the same through esn-apply in every format" {
    esn-signal narma10 --rows 300 >data.csv
    esn-gen --inputs u,y --units 20 --calibrate data.csv >spec
    esn-run spec data.csv | esn-fit -q --target y --horizon 2 --washout 20 >readout
    esn-apply readout data.csv | esn-score --json >wanted
    for form in '{"u": \1, "y": \2}' 'tank u=\1,y=\2 1\ncpu load=1 1' 'u:\1,y:\2'; do
        sed -E "1d; s/(.*),(.*)/$form/" data.csv | esn-apply -q readout | esn-score --json | cmp - wanted
    done
}

@test "the table is aligned, with persistence beside the error" {
    printf '%s\n' 'débit,débit_pred_h1' 0,3 2,3 4,7 6,5 >in.csv
    esn-score in.csv | diff - <(printf '%s\n' \
        'target  horizon  rows   RMSE    MAE  largest      R2   NRMSE  persistence' \
        'débit         1     3  1.000  1.000    1.000  0.6250  0.6124        1.225')
}

@test "the confusion matrix has a row for each true label, and numeric labels in order" {
    printf '%s\n' c,c_pred,c_pred_conf 10,10,0.9 10,9,0.5 9,9,0.8 10,10,0.7 >in.csv
    esn-score in.csv | diff - <(printf '%s\n' \
        'target  horizon  rows  accuracy  macro F1' \
        'c             0     4    0.7500    0.7333' \
        '' \
        'actual \ predicted  9  10' \
        '9                   1   0' \
        '10                  1   2')
}

@test "without ages, no pair spans a break in the predictions, and the warning names --age" {
    printf '%s\n' y,y_pred_h2 1,3 2,4 3,5 4,6 90, 91,93 92,94 93,95 >in.csv
    refuses 0 'esn-apply --age' esn-score in.csv
    [[ $(figure max_error -q in.csv) == 0 ]]
    [[ $(figure rows -q in.csv) == 3 ]]
}

@test "a bad cell keeps its place in the horizon, and a lost record is never paired across" {
    printf '%s\n' y,y_pred_h2 1,3 2,4 ERR,5 4,6 5,7 6,8,8,8 7,9 8,10 9,11 >in.csv
    refuses 1 'in.csv:4: column "y".*--na' esn-score in.csv
    [[ $(figure rows -q --keep-going in.csv) == 3 ]]
    [[ $(figure max_error -q --keep-going in.csv) == 0 ]]
}

@test "ages that jump suggest --key" {
    printf '%s\n' id,y,y_pred_h1,esn_age a,1,2,0 b,5,6,0 a,2,3,1 b,6,7,1 >in.csv
    refuses 0 'give --key' esn-score in.csv
    [[ $(figure max_error --key id in.csv) == 0 ]]
}

@test "markers are missing values, and any text may be a target" {
    printf '%s\n' '"a ""b""_pred_h1,c","a ""b""_pred_h1,c_pred"' 1,2 -999,0 3,4 >in.csv
    [[ $(figure target in.csv) == '"a \"b\"_pred_h1,c"' ]]
    [[ $(figure rmse --na -999 in.csv) == 1 ]]
}

@test "a constant target gives null and NA" {
    printf '%s\n' y,y_pred_h1 0.1,1.1 0.1,1.1 0.1,1.1 0.1,1.1 >in.csv
    [[ $(figure nrmse in.csv) == null && $(figure r2 in.csv) == null ]]
    [[ $(figure persistence_nrmse in.csv) == null ]]
    [[ $(esn-score in.csv) =~ 1.000\ +NA\ +NA\ +NA$ ]]
}

@test "a long stream far from zero loses no digits" {
    awk 'BEGIN { print "y,y_pred"
        for (i = 0; i < 500000; i++) print "1000000000001,1000000000001.5\n999999999999,999999999998.5" }' >in.csv
    holds "($(figure nrmse in.csv) - 0.5)^2 < 1e-24"
}

@test "an evicted key still counts its last verdict" {
    { echo id,c,c_pred; seq 300 | sed 's/.*/&,a,b\n&,a,a/'; } >in.csv
    [[ $(figure confusion -q --key id --key-memory 2K in.csv) == '[[300]]' ]]
}

@test "a prediction without its target is left out, unless it is the only one" {
    printf '%s\n' rain_pred,y,y_pred 1,2,3 >some.csv
    refuses 0 'no column "rain"' esn-score some.csv
    [[ $(figure target -q some.csv) == '"y"' ]]
    refuses 1 'no column "y".*true values' esn-score <<<$'u,y_pred\n1,2'
    refuses 1 'no column "y".*true values' esn-score <<<'{"u": 1, "y_pred": 2}'
}

@test "refuses what cannot be scored, and leaves the output as it was" {
    echo old >out
    refuses 1 'is empty' esn-score -o out /dev/null
    refuses 1 'flow_pred.*esn-apply' esn-score -o out <<<$'y,y_predicted,y_pred_h\n1,2,3'
    refuses 1 'flow_pred.*washout' esn-score -o out <<<'plant y=1 1'
    refuses 1 'no row has both' esn-score -o out <<<$'y,y_pred_h2\n1,2\n2,3'
    refuses 1 'column "y_pred"' esn-score -o out <<<$'y,y_pred\n1,inf\n2,3'
    refuses 1 'column "esn_age"' esn-score -o out <<<$'y,y_pred,esn_age\n1,2,-1'
    refuses 1 'no column "id"' esn-score -o out --key id <<<$'y,y_pred\n1,2'
    refuses 1 'fewer predictions' esn-score -o out --max-memory 4M <<<$'y,y_pred_h100000\n1,2'
    [[ $(cat out) == old ]]
}

@test "256 classes are scored, and one more is refused" {
    { echo c,c_pred; seq 256 | sed 's/.*/c&,c&/'; } >in.csv
    [[ $(esn-score in.csv | wc -l) == 260 ]]
    echo c1,c257 >>in.csv
    refuses 1 'in.csv:258: .*more than 256 classes' esn-score in.csv
}

@test "T and t are different targets, and only the one that is named is an angle" {
    printf '%s\n' t,T_pred 1,2 2,3 >lacking.csv
    refuses 1 'no column "T" to score' esn-score lacking.csv
    printf '%s\n' d,D,d_pred,D_pred 359,359,1,1 358,358,0,0 >both.csv
    [[ $(esn-score --json --angle D both.csv | jq -c '[.. | objects | .mae | values]') == '[358,2]' ]]
}

@test "each of many horizons meets its own row, though half of them turn up late" {
    # The prediction for h rows ahead is too high by h.
    awk 'BEGIN { for (t = 0; t < 200; t++) {
        printf "{\"y\":%d", t * t
        for (h = 1; h <= 60; h++) if (h % 2 || t > 70) printf ",\"y_pred_h%d\":%d", h, (t + h) ^ 2 + h
        print "}" } }' | esn-score -q --json |
        jq -e '.outputs | length == 60 and all(.mae == .horizon and .max_error == .horizon)'
}
