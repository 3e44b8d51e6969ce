#!/usr/bin/env bats
load common

prepare() {
    esn-signal tanks --rows 1500 >train.csv
    esn-signal tanks --rows 100 --seed 2 >test.csv
    train m train.csv '--inputs u,y' --target y --horizon 1
}

# An open loop on the cells that were fed back must give the closed loop's predictions.
agrees_with_open_loop() {
    awk -F, -v OFS=, "NR > 1 && ($2) { \$2 = last } { last = \$3; print \$1, \$2 }" "$1" |
        esn-apply -q m.readout | cut -d, -f 3 | cmp - <(cut -d, -f 3 "$1")
}

@test "--simulate feeds back from the first row after the washout, whatever the cells hold" {
    prepare
    esn-apply --simulate m.readout test.csv >out
    cut -d, -f 1,2 out | cmp - test.csv
    for cell in '' junk 1e6; do
        sed "12,\$s/[^,]*\$/$cell/" test.csv | esn-apply --simulate m.readout | cut -d, -f 3 | cmp - <(cut -d, -f 3 out)
    done
    # With one row less of washout, the hidden prediction that is fed back first can be seen.
    esn-run m.spec train.csv | esn-fit -q --target y --horizon 1 --washout 10 --sums |
        esn-fit -q --washout 9 >early.readout
    first=$(esn-apply early.readout test.csv | sed -n '11s/.*,//p')
    awk -F, -v OFS=, -v last="$first" 'NR >= 12 { $2 = last; last = $3 } { print $1, $2 }' out |
        esn-apply m.readout | cut -d, -f 3 | cmp - <(cut -d, -f 3 out)
}

@test "--fill bridges only the missing cells" {
    prepare
    sed '30,45s/[^,]*$//; 70s/[^,]*$/NA/' test.csv >holes.csv
    esn-apply -q --fill m.readout holes.csv >out
    cut -d, -f 1,2 out | cmp - holes.csv
    # shellcheck disable=SC2016 # for awk
    agrees_with_open_loop out '$2 == "" || $2 == "NA"'
}

@test "--generate goes on for each key, and leaves the checkpoint at the last real row" {
    awk 'BEGIN { print "id,x"; for (t = 0; t < 600; t++) print "a," sin(t / 5) "\nb," cos(t / 5) }' >all.csv
    head -n 1001 all.csv >known.csv
    esn-gen --inputs x --units 30 --taps 4 --calibrate known.csv >spec
    esn-run --key id spec known.csv | esn-fit -q --target x --horizon 1 >readout
    esn-apply --key id --generate 50 --state state readout known.csv >out
    [[ $(wc -l <out) == 1101 && $(tail -n 2 out | cut -d, -f 1,2 | paste -sd' ') == 'a, b,' ]]
    worst=$(paste -d, <(tail -n 100 out) <(sed -n 1004,1103p all.csv) |
        awk -F, '{ e = ($3 - $5) ^ 2; if (e > worst) worst = e } END { print sqrt(worst) }')
    holds "$worst < 0.001"
    [[ $(esn-info --json state | jq .rows) == 1000 ]]
    echo id,x | esn-apply --key id --generate 50 --state state readout | sed 1d | cmp - <(tail -n 100 out)
}

@test "a free run that diverges stops with a message" {
    awk 'BEGIN { print "x"; for (t = 0; t < 300; t++) print 1.02 ^ t }' >growth.csv
    train m growth.csv '--inputs x' --target x --horizon 1 --penalty 1e-6,inf
    refuses 1 'generated row [0-9]+: the closed loop diverged' esn-apply --generate 100000 m.readout growth.csv
}

@test "a loop that cannot be closed is refused" {
    prepare
    refuses 2 'input "u".*--fill' esn-apply --generate 5 m.readout test.csv
    refuses 2 'need text' esn-apply --simulate m.readout <(esn-run m.spec test.csv)
    train far train.csv '--inputs u,y' --target y --horizon 2
    refuses 2 '--horizon 1' esn-apply --simulate far.readout test.csv
}

@test "training noise is seeded, has its deviation, and leaves the records alone" {
    esn-signal uniform --rows 4000 >data.csv
    esn-gen --inputs u --units 1 --taps 1 >spec
    esn-run --text --noise 0.1 spec data.csv >noisy
    esn-run --text --noise 0.1 --seed 1 spec data.csv | cmp - noisy
    run ! cmp -s noisy <(esn-run --text --noise 0.1 --seed 2 spec data.csv)
    grep -v '^#' noisy | cut -d, -f 1 | cmp - data.csv
    deviation=$(awk -F, 'NR > 2 && NF > 1 { sum += ($4 - $1) ^ 2 } END { print sqrt(sum / 4000) }' noisy)
    holds "$deviation > 0.095 && $deviation < 0.105"
}

@test "--generate with nothing to go on from is an error" {
    esn-signal mackey-glass --rows 200 >data.csv
    train m data.csv '--inputs x --missing skip' --target x --horizon 1
    esn-run --state state m.spec data.csv >/dev/null
    refuses 1 'no prediction to go on from' esn-apply --generate 5 --state state m.readout <(echo x)
    refuses 1 'no prediction to go on from' esn-apply --generate 5 m.readout <(printf 'x\nNA\n')
}
