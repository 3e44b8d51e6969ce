#!/usr/bin/env bats
# Inputs that are modes and angles.
load common

# A machine whose power depends on its mode, and a wind that wanders across north.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN { srand(5); split("idle heat cool", names); split("1 9 4", draws); print "mode,dir,power"; m = 1
        for (i = 0; i < 900; i++) { if (rand() < 0.2) m = 1 + int(3 * rand()); d = 0.98 * d + 16 * (rand() - 0.5)
            printf "%s,%.1f,%.3f\n", names[m], (d + 720) % 360, draws[m] + cos(d * atan2(0, -1) / 180) + rand() / 100 } }' >plant.csv
}

@test "modes and angles reach the reservoir as ones among zeros, sines and cosines" {
    esn-gen -n 1 --taps 1 --precision f64 --categorical mode --angle dir -i mode,dir -c plant.csv >spec
    read -ra modes < <(esn-info --json spec | jq -r '.inputs[0].modes | join(" ")')
    [[ $(printf '%s\n' "${modes[@]}" | sort | xargs) == 'cool heat idle' ]]
    esn-run --text spec plant.csv | awk -F, -v a="${modes[0]}" -v b="${modes[1]}" -v c="${modes[2]}" '/^[a-z]*,[0-9]/ { r = $2 * atan2(0, -1) / 180; rows++
        if ($6 != ($1 == a) || $8 != ($1 == b) || $9 != ($1 == c) || ($7 - sin(r)) ^ 2 + ($10 - cos(r)) ^ 2 > 1e-26) exit 1 } END { if (rows != 900) exit 1 }'
}

@test "a fit learns from them, also through esn-tune and its commands" {
    esn-tune -t power -n 20 -w 10 --trials 3 --categorical mode --angle dir plant.csv >first.readout 2>report
    holds "$(esn-apply first.readout plant.csv | esn-score --json | jq '.. | .rmse? // empty') < 0.01"
    grep '^  esn-' report | bash 2>/dev/null
    cmp first.readout tuned.readout
    esn-check -q --delays 0 first.readout plant.csv >/dev/null
}

@test "a new mode is named, numbers are modes by value, and a missing mode is held" {
    train m plant.csv '--categorical mode --angle dir' --target power
    sed '500s/^[a-z]*/defrost/' plant.csv | esn-apply --flag-range m.readout 2>err | grep ',1$' | cut -d, -f1 | cmp - <(echo defrost)
    grep -q ':500: column "mode": "defrost" is a mode that calibration never saw' err
    awk -F, -v OFS=, '{ same = $1 == last; last = $1 } same { $1 = "" } 1' plant.csv | esn-apply -q m.readout | cut -d, -f4 |
        cmp - <(esn-apply m.readout plant.csv | cut -d, -f4)
    [[ $(printf 'gear,y\n1,5\n2,5\n1.0,6\n3,7\n' | esn-gen --categorical gear -c - | esn-info --json - | jq -c '.inputs[0].modes') == '["1","2","3"]' ]]
    printf 'mode,dir,power\n,,1\n' | esn-apply -q --state state m.readout >/dev/null
    esn-apply --state state m.readout plant.csv >/dev/null
}

@test "an angle is predicted round the circle" {
    train m plant.csv '--angle dir' --target dir --horizon 1
    for options in --alarm '--alarm --adapt 0.999'; do
        # shellcheck disable=SC2086 # several words
        esn-apply --interval 0.9 $options m.readout plant.csv >out
        read -r rmse crossings < <(awk -F, 'NR > 1 && said != "" { e = ($2 - said + 540) % 360 - 180; sum += e * e; n++; crossings += ($2 - said) ^ 2 > 1e4 }
            NR > 1 { said = $4; if (said < 0 && said != "" || said >= 360) exit 1 } END { print sqrt(sum / n), crossings }' out)
        holds "$rmse < 4.8 && $crossings > 10" # a step has a deviation of 4.62
        esn-score --json --angle dir out >score
        holds "($(jq '.. | .rmse? // empty' score) - $rmse) ^ 2 < 1e-8"
        holds "$(jq '.. | .coverage? // empty' score) > 0.85 && $(jq '.. | .alarms? // empty' score) < 20"
    done
    esn-apply -g 50 m.readout plant.csv | tail -n 50 | awk -F, '!($4 >= 0 && $4 < 360) { exit 1 }'
}

@test "what cannot work is refused" {
    refuses 2 'give --calibrate too' esn-gen --categorical mode
    refuses 2 'in both' esn-gen --categorical mode --angle mode -c plant.csv
    refuses 1 'more than 64 modes' esn-gen --categorical power -c plant.csv
    refuses 1 'only one mode' esn-gen --categorical mode -c <(grep '^mode\|^idle' plant.csv)
    esn-gen -n 5 --taps 0 --categorical mode --angle dir -c plant.csv >spec
    refuses 2 'give --classify' esn-fit --spec spec -t mode -H 1 plant.csv
    refuses 2 'with --taps 1 or more' esn-fit --spec spec -t dir -H 1 plant.csv
    esn-fit -q --spec spec --classify -t mode -H 1 plant.csv >/dev/null
}
