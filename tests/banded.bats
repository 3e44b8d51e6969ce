#!/usr/bin/env bats
# Readouts that look up seasons, the calendar and known inputs.
load common

GEN=(esn-gen -q --units 12 --taps 2 --mixers 24 --time time --every 1h --inputs power)
SEASONS=(--season '1d,1w' --scale running)
FIT=(esn-fit -q --target power --horizon '1,4-5' --loss absolute)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    esn-signal load --rows 2600 >all.csv
    head -n 2001 all.csv >train.csv
    "${GEN[@]}" "${SEASONS[@]}" --calibrate train.csv >spec
    "${FIT[@]}" --spec spec train.csv >readout
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{all.csv,train.csv,spec,readout} .
}

# late_error COLUMN HORIZON [FILE]: the mean absolute error against column 2, after the training rows.
late_error() {
    awk -F, -v column="$1" -v h="$2" '{ said[NR] = $column }
        NR > 2001 + h && $2 != "" && said[NR - h] != "" { e = $2 - said[NR - h]; sum += e < 0 ? -e : e; n++ } END { print sum / n }' "${@:3}"
}

@test "seasons beat both the plain model and the same time last week" {
    banded=$(esn-apply readout all.csv | late_error 6 5)
    esn-gen -q --units 12 --taps 24 --inputs power --calibrate train.csv >plain.spec
    plain=$(esn-fit -q --spec plain.spec --target power --horizon 5 train.csv | esn-apply - all.csv | late_error 4 5)
    holds "$banded < 0.7 * $plain && $banded < $(late_error 2 168 all.csv)"
}

@test "a pipe, text frames, plain text and sums give one readout, with any kernel and threads" {
    esn-run spec train.csv | "${FIT[@]}" --threads 2 | cmp - readout
    esn-run --text spec train.csv | "${FIT[@]}" --spec spec | cmp - readout
    ESN_KERNEL=reference "${FIT[@]}" --threads 1 --spec spec train.csv | cmp - readout
    "${FIT[@]}" --sums --spec spec train.csv >sums
    esn-fit -q sums | cmp - readout
    [[ $(esn-info --json sums | jq '[.. | .rows? // empty][0]') == "$(esn-info --json readout | jq '[.. | .rows? // empty][0]')" ]]
    esn-apply --interval 0.8 readout all.csv >direct
    esn-run spec all.csv | ESN_KERNEL=reference esn-apply --interval 0.8 readout | cmp - direct
}

@test "sums of shards merge to the fit of them all" {
    esn-signal load --rows 1500 --seed 2 >other.csv
    fit=(esn-fit -q --spec spec --target power --horizon '1,4-5')
    "${fit[@]}" --sums train.csv >1.sums
    "${fit[@]}" --sums other.csv >2.sums
    paste -d, <(esn-fit -q --penalty 10,100 1.sums 2.sums | esn-apply - all.csv) \
        <("${fit[@]}" --penalty 10,100 train.csv other.csv | esn-apply - all.csv) |
        awk -F, 'NR > 200 { rows++; if (($6 - $12) ^ 2 > 1e-4) exit 1 } END { if (rows < 2000) exit 1 }'
    "${FIT[@]}" --sums --spec spec other.csv >absolute.sums
    refuses 1 'another goal.*--loss' esn-fit 1.sums absolute.sums
}

@test "no prediction depends on a later row, and a checkpoint resumes it exactly" {
    options=(--interval 0.8 --alarm --adapt 0.999)
    head -n 701 all.csv | esn-apply "${options[@]}" readout >whole
    {
        head -n 401 all.csv | esn-apply "${options[@]}" --state state readout
        sed -n '1p;402,701p' all.csv | esn-apply "${options[@]}" --state state readout | tail -n +2
    } | cmp - whole
}

@test "one model serves a sensor of another level and size, beside the first" {
    awk -F, -v OFS=, 'NR == 1 { print $0, "id"; next } { print $0, "a"; $2 = sprintf("%.1f", 1000 * $2 - 5e6); print $0, "b" }' all.csv >fleet.csv
    esn-apply --key id readout fleet.csv >out
    cmp <(awk -F, '$4 == "a" { print $7 }' out) <(esn-apply readout all.csv | tail -n +2 | cut -d, -f6)
    awk -F, '$4 == "a" { a = $7 } $4 == "b" && NR > 1000 { rows++; if ((($7 + 5e6) / 1000 - a) ^ 2 > 1e-4) exit 1 } END { if (rows < 2000) exit 1 }' out
}

@test "a known input is read at the row that is forecast" {
    awk 'BEGIN { srand(3); print "plan,y"; for (i = 0; i < 1500; i++) { plan = rand(); printf "%.4f,%.4f\n", plan, 10 * plan + rand() / 10 } }' >plan.csv
    esn-gen -q --units 4 --taps 1 --mixers 8 --inputs y --known plan --calibrate plan.csv >plan.spec
    head -n 1001 plan.csv | esn-fit -q --spec plan.spec --target y --horizon 3 >plan.readout
    esn-forecast -q --from 1001 plan.readout plan.csv | awk -F, 'NR > 1 && $4 != "" { sum += ($4 - $5) ^ 2; n++ } END { print sqrt(sum / n) }' >rmse
    holds "$(cat rmse) < 0.04" # the noise has 0.029
    refuses 2 'known in advance' esn-fit --spec plan.spec --target plan --horizon 3 plan.csv
}

@test "--loss absolute aims at the median, and squared at the mean" {
    awk 'BEGIN { srand(4); print "u,y"; for (i = 0; i < 6000; i++) print rand() "," (rand() < 0.2 ? 10 : 0) + rand() }' >skewed.csv
    esn-gen -q --units 4 --taps 1 --inputs u --calibrate skewed.csv >u.spec
    usual() {
        esn-fit -q --spec u.spec --target y --loss "$1" skewed.csv | esn-apply - skewed.csv | awk -F, 'NR > 200 { sum += $3; n++ } END { print sum / n }'
    }
    holds "($(usual squared) - 2.5) ^ 2 < 0.2 ^ 2 && ($(usual absolute) - 0.625) ^ 2 < 0.3 ^ 2"
    refuses 2 'leave it out with --classify' esn-fit --spec u.spec --target y --loss absolute --classify skewed.csv
}

@test "intervals cover their share, and a key with them is small" {
    esn-apply --interval 0.8 readout all.csv |
        awk -F, '{ low[NR] = $11; high[NR] = $12 } NR > 1000 { n++; inside += low[NR - 5] <= $2 && $2 <= high[NR - 5] } END { print inside / n }' >cover
    holds "($(cat cover) - 0.8) ^ 2 < 0.04 ^ 2"
    esn-fit -q --spec spec --target power --horizon 1-24 train.csv >day.readout
    head -n 3 all.csv | esn-apply -q --interval 0.8 --state state day.readout >/dev/null
    holds "$(wc -c <state) - $(wc -c <spec) < 32000"
}

@test "blank targets, an outage and one wild value spoil little" {
    clean=$(esn-apply readout all.csv | late_error 6 5)
    awk -F, -v OFS=, 'NR % 50 == 0 { $2 = "" } NR < 900 || NR > 930' train.csv | "${FIT[@]}" --spec spec >holed.readout
    holds "$(esn-apply holed.readout all.csv | late_error 6 5) < 1.1 * $clean"
    awk -F, -v OFS=, 'NR == 1900 { $2 = 1e9 } 1' all.csv >wild.csv
    holds "$(esn-apply -q readout wild.csv | late_error 6 5) < 1.15 * $clean"
    awk -F, -v OFS=, 'NR == 700 { $2 = 1e9 } 1' train.csv | "${FIT[@]}" --spec spec >wild.readout
    holds "$(esn-apply wild.readout all.csv | late_error 6 5) < 1.15 * $clean"
}

@test "--adapt learns a change that the bands have not met, and --save keeps it" {
    awk 'BEGIN { srand(6); print "u,y"; for (i = 0; i < 3000; i++) { y = (i < 1000 ? 3 : -3) * u + rand() / 10; u = rand(); printf "%.4f,%.4f\n", u, y } }' >turned.csv
    head -n 1001 turned.csv >before.csv
    esn-gen -q --units 4 --taps 2 --mixers 8 --season 5 --inputs u,y --calibrate before.csv >u.spec
    esn-fit -q --spec u.spec --target y --horizon 1 before.csv >u.readout
    fixed=$(esn-apply u.readout turned.csv | late_error 3 1)
    holds "$(esn-apply --adapt 0.99 --save saved u.readout turned.csv | late_error 3 1) < $fixed / 10"
    holds "$(esn-apply saved turned.csv | late_error 3 1) < $fixed / 10"
}

@test "a constant, a tiny file and an empty one get an answer or a reason" {
    awk -F, -v OFS=, 'NR > 1 { $2 = 7 } NR < 500' all.csv >flat.csv
    esn-apply -q --interval 0.8 readout flat.csv | tail -n 1 | awk -F, '{ if (($10 - 7) ^ 2 > 1e-6) exit 1 }'
    "${FIT[@]}" --spec spec flat.csv | esn-apply -q - flat.csv | tail -n 1 | awk -F, '{ if (($6 - 7) ^ 2 > 1e-6) exit 1 }'
    head -n 60 all.csv >tiny.csv
    refuses 1 '0 rows used.*washout' "${FIT[@]}" --spec spec tiny.csv
    head -n 1 all.csv >empty.csv
    refuses 1 'rows' "${FIT[@]}" --spec spec empty.csv
}

@test "a real jump, however large, is believed within a few rows" {
    awk -F, -v OFS=, 'NR > 1500 { $2 += 1e5 } NR <= 1510' all.csv | esn-apply -q readout | tail -n 1 | cut -d, -f4 >said
    holds "$(cat said) > 1e4 && $(cat said) < 2e5" # it was about 100
}

@test "seasons that are not there cost little, when a series wanders beyond its training" {
    awk 'BEGIN { print "row,y"; for (x = 4; n++ < 3000;) { x = x * 16807 % 2147483647
        print n "," (y += x / 2147483647 - 0.5) } }' >walk.csv
    head -n 2001 walk.csv >before.csv
    esn-gen -q --units 12 --taps 2 --mixers 24 --inputs y --season 24,168 --scale running --calibrate before.csv |
        esn-fit -q --spec - --target y --horizon 1 --loss absolute before.csv >walk.readout
    holds "$(esn-apply walk.readout walk.csv | late_error 3 1) < 1.2 * $(late_error 2 1 walk.csv)"
}

@test "a cycle that is a row longer than the season is followed, though training never met it" {
    awk -F, -v OFS=, 'NR > 1 { $2 = 100 + (NR % 25) ^ 2 % 17 } 1' all.csv >longer.csv
    holds "$(esn-apply -q readout longer.csv | late_error 6 5) < 0.7 * $(late_error 2 24 longer.csv)"
}
