#!/usr/bin/env bats
# Glitches, jumps, idle stretches and lost rows, in training and live.
load common

# daily SEED ROWS: y has a daily cycle between 17 and 23, and noise that lingers.
daily() {
    esn-signal uniform --seed "$1" --rows "$2" | awk -F, 'NR == 1 { print "y"; next }
        { slow = 0.95 * slow + 0.2 * $1; printf "%.2f\n", 20 + 2.5 * sin(NR * 3.14159265 / 12) + slow }'
}

with() { # LINE VALUE FILE
    sed "$1s/[^,]*\$/$2/" "$3"
}

@test "after planted trouble the error comes back or the line is named, and other keys are spared" {
    oracle trouble estimate 1 1
    oracle trouble forecast 2 2
    oracle trouble seasonal 3 3
}

@test "an error code in calibration is as good as blank, in training and live" {
    daily 1 600 >clean.csv
    with 302 NA clean.csv >blank.csv
    train blank blank.csv '--inputs y' --target y --horizon 1
    for code in 65535 -127 -999.9 3276.7 1e6; do
        with 302 "$code" clean.csv >bad.csv
        esn-gen --inputs y --calibrate bad.csv 2>&1 >/dev/null | grep -- 'bad.csv:302: .*--na.*--keep-glitches'
        train m bad.csv '--inputs y' --target y --horizon 1
        esn-apply m.readout bad.csv 2>said >got
        oracle pipeline close got <(esn-apply -q blank.readout blank.csv) 1e-4
        grep 'bad.csv:302: .* counts as missing' said
    done
    [[ $(esn-gen --inputs y --keep-glitches --calibrate bad.csv | esn-info --json - | jq '.inputs[0].max') == 1000000 ]]
}

@test "codes are found in the first row, in runs and in many rows" {
    daily 1 600 | awk 'NR == 2 { $0 = 65535 } NR % 10 == 0 || (NR > 400 && NR < 450) { $0 = -127 } 1' >bad.csv
    esn-gen -q --inputs y --calibrate bad.csv | esn-info --json - | jq -e '.inputs[0] | .min > 15 and .max < 25'
}

@test "a logger's own marker is named, and then passed on to esn-score" {
    esn-signal tanks --rows 500 | awk -F, -v OFS=, 'NR % 50 == 0 { $1 = $2 = -200 } 1' >marked.csv
    refuses 0 'marked.csv:50: column "u": -200 .in 10 rows. lies far.*--na' \
        esn-gen -o spec --inputs u --calibrate marked.csv
    train model marked.csv '--inputs u --na -200' --target y
    refuses 0 '-200 counts as missing here.*esn-score' esn-apply model.readout marked.csv
    refuses 0 '^$' esn-apply model.readout <(esn-signal tanks --rows 500 | cut -d, -f1)
}

@test "a target of noise, or of words, is named as such" {
    paste -d, <(esn-signal uniform --rows 500) <(esn-signal uniform --rows 500 --seed 2 | sed s/u/y/) >noise.csv
    esn-gen --inputs u --units 30 --taps 0 >spec
    refuses 0 'no better than the mean' esn-fit -o out --spec spec --target y noise.csv
    refuses 1 'labels need --classify' esn-fit -o out --spec spec --target y <(printf 'u,y\n1,walk\n')
}

@test "a flood, price spikes, a pump that seldom runs and nights without sun are kept" {
    daily 1 1000 >clean.csv
    awk 'NR > 500 && NR < 560 { $0 += 2000 * exp(-((NR - 506) / (NR < 506 ? 2 : 12))^2) } 1' clean.csv >flood.csv
    awk 'NR > 1 && NR % 50 == 0 { $0 *= 5 + NR % 7 } 1' clean.csv >price.csv
    awk 'NR > 1 { $0 = NR % 100 < 5 ? 1500 : $0 / 100 } 1' clean.csv >pump.csv
    awk 'NR > 1 && NR % 96 > 40 { $0 = 0 } 1' clean.csv >sun.csv
    for name in flood price pump sun; do
        esn-gen --inputs y --units 10 --taps 3 --calibrate $name.csv >spec
        esn-gen --inputs y --units 10 --taps 3 --keep-glitches --calibrate $name.csv | cmp - spec
        esn-fit --spec spec --target y --horizon 1 $name.csv 2>said >readout
        run ! grep 'left out of' said
    done
}

@test "a fit leaves out a glitch that calibration never saw, unless told to keep it" {
    esn-signal tanks --rows 2000 >clean.csv
    esn-gen --inputs u --units 30 --taps 8 --calibrate clean.csv >spec
    error() { esn-run -q spec | esn-fit --target y "$@" 2>said | esn-apply - clean.csv | esn-score --json | jq '.outputs[0].rmse'; }
    clean=$(error <clean.csv)
    for edit in 's/^[^,]*/65535/' 's/^[^,]*/85/' 's/[^,]*$/-127/' 's/[^,]*$/123.4/'; do
        holds "$(sed "1500$edit" clean.csv | error) < 1.2 * $clean"
        grep -- ':1500: .*--na' said
    done
    holds "$(with 1500 65535 clean.csv | error --keep-glitches) > 10 * $clean"
}

@test "a counter's reset is named, and not learned" {
    esn-signal uniform --rows 600 | awk -F, 'NR == 1 { print "y"; next } { print sum = NR == 302 ? 0 : sum + 1 + $1 / 2 }' >meter.csv
    esn-gen --inputs y --units 30 --calibrate meter.csv >spec
    esn-fit --spec spec --target y --horizon 3 meter.csv 2>said >readout
    grep 'meter.csv:302: .*esn-resample' said
    head -n 300 meter.csv | esn-apply readout | esn-score --json | jq -e '.outputs[0].rmse < 1'
}

@test "esn-fit scores persistence on the model's rows, as esn-score does" {
    daily 1 600 | awk 'NR > 300 { $0 = NR < 306 ? "NA" : $0 + 10 } 1' >data.csv
    train m data.csv '--inputs y' --target y --horizon 1
    fitted=$(esn-info --json m.readout | jq '.outputs[0] | .persistence_rmse / .deviation')
    scored=$(esn-apply -q m.readout data.csv | esn-score --json | jq '.outputs[0].persistence_nrmse')
    holds "($fitted / $scored - 1)^2 < 1e-10"
}

@test "a sine among the inputs earns no weights that a lost row throws, and an absurd prediction is named" {
    daily 1 2000 | awk '{ print $0 "," (NR == 1 ? "s" : sprintf("%.4f", sin(NR * 3.14159265 / 12))) }' |
        awk -F, -v OFS=, 'NR > 1 && NR % 24 > 7 && NR % 24 < 18 { $1 += 3 } 1' >data.csv
    esn-gen --inputs y,s --units 30 --calibrate data.csv >spec
    span() { sed 1800d data.csv | esn-apply "$1" 2>said | awk -F, 'NR > 200 && ($3 - 21)^2 > most { most = ($3 - 21)^2 } END { print sqrt(most) }'; }
    esn-fit -q --spec spec --target y --horizon 24 data.csv >searched
    holds "$(span searched) < 12"
    [[ ! -s said ]]
    esn-fit -q --spec spec --target y --horizon 24 --penalty 1e-10,inf data.csv >loose
    holds "$(span loose) > 100"
    grep -E 'stdin:18..: the prediction of "y", .* is far outside' said
}

@test "--adapt follows a lasting shift, and says when it rejects rows or learns nothing" {
    esn-signal tanks --rows 3000 >data.csv
    train m data.csv '--inputs u' --target y
    awk -F, -v OFS=, 'NR > 1000 { $2 += 5000 } 1' data.csv | esn-apply --adapt 0.99 m.readout 2>said >out
    tail -n 1 out | awk -F, '{ exit ($2 - $3)^2 > 1 }'
    grep 'stdin:1001: .*--adapt' said
    train two data.csv '--inputs u' --target y --horizon 0,5
    awk -F, -v OFS=, 'NR > 1 && NR % 10 { $2 = "" } 1' data.csv | esn-apply --adapt 0.99 two.readout 2>&1 >/dev/null | grep 'learned nothing'
}

@test "alarms and intervals are sound again after a frozen or an idle stretch" {
    daily 1 3000 >data.csv
    train m data.csv '--inputs y --taps 24' --target y --horizon 1
    frozen() { yes 20 | head -n 5000; }
    idle() { esn-signal uniform --rows 5000 | awk 'NR > 1 { print 20 + $1 / 1e4 }'; }
    for stretch in frozen idle; do
        { cat data.csv && { $stretch || true; } && daily 2 500 | sed 1d; } | esn-apply -q --alarm --interval 0.9 m.readout |
            sed -n '1p;8002,$p' | esn-score --json | jq -e '.outputs[0] | .alarms < 30 and .coverage > 0.83'
    done
}

@test "intervals and alarms are sharp again soon after a long fault" {
    daily 1 3000 >data.csv
    train m data.csv '--inputs y --taps 24' --target y --horizon 1
    width() { esn-apply -q --interval 0.9 m.readout | tail -n 1 | awk -F, '{ print $4 - $3 }'; }
    faulty() { esn-signal uniform --rows 3000 | awk 'NR > 1 { print 20 + 20 * $1 }'; }
    { cat data.csv && faulty && daily 2 300 | awk 'NR > 1 { print $0 + (NR == 290) }'; } >troubled.csv
    holds "$(head -n -20 troubled.csv | width) < 2 * $(width <data.csv)"
    esn-apply -q --alarm m.readout troubled.csv | tail -n 12 | cut -d, -f4 | grep 1
}

@test "intervals in a closed loop hold their share a day ahead" {
    daily 1 3000 >data.csv
    train m data.csv '--inputs y --taps 24' --target y --horizon 1 --washout 30
    daily 2 12000 | awk 'NR > 1 { print int((NR - 2) / 60), (NR - 2) % 60, $0 }' >pieces
    { echo id,y && awk '$2 < 36 { print $1 "," $3 }' pieces; } | esn-apply -q --key id --interval 0.9 --generate 24 m.readout |
        tail -n 400 | sed -n 1,200p | paste -d, - <(awk '$2 == 59 { print $3 }' pieces) |
        awk -F, '{ inside += $6 >= $4 && $6 <= $5 } END { print inside / NR; exit inside / NR < 0.82 || inside / NR > 0.97 }'
}

@test "one key's loop diverges alone" {
    esn-signal tanks --rows 600 >data.csv
    train m data.csv '--inputs u,y' --target y --horizon 1
    awk -F, -v OFS=, 'NR == 1 { print "id", $0; next } { print "good", $0 }
        NR == 300 { $2 = 65535 } NR == 301 { $2 = "" } { print "bad", $0 }' data.csv >keyed.csv
    esn-apply --key id --fill m.readout keyed.csv 2>said >out
    grep 'keyed.csv:601: key "bad": the closed loop diverged' said
    cmp <(grep ^good out | cut -d, -f2-) <(esn-apply m.readout data.csv | sed 1d)
    [[ $(tail -n 2 out | cut -d, -f4 | cut -c 1-4 | uniq | wc -l) == 1 ]]
}

@test "esn-gen warns of a reservoir that does not forget" {
    esn-gen --inputs u,y --units 30 --leak 1 --seed 137 2>said >spec
    grep 'never forgets' said
    { esn-check spec || true; } | grep 'does not forget'
}

@test "a short file of real spikes keeps most of its rows" {
    daily 1 700 | awk 'NR % 90 == 30 { $0 += 20 + NR % 29 } 1' >data.csv
    esn-gen --inputs y --units 10 --calibrate data.csv >spec
    esn-fit --spec spec --target y --horizon 1 data.csv 2>said >readout
    holds "$(grep -o '[0-9]* rows used' said | cut -d' ' -f1) > 300"
}

@test "the first nights of a solar panel, and the first stops of a machine, are learned" {
    esn-signal uniform --rows 2000 | awk -F, 'NR == 1 { print "u,y"; next }
        { sun = sin(NR / 115); print sun + $1 / 20 "," (sun > 0 ? 100 * sun + $1 / 2 : 0) }' >data.csv
    esn-gen --inputs u --units 30 --calibrate data.csv >spec
    fit() { esn-fit -q --spec spec --target y data.csv "$@"; }
    cmp <(fit) <(fit --keep-glitches)
    esn-signal uniform --rows 2000 | awk 'NR == 1 { print "u,y"; next }
        { on = NR % 700 < 400; print on "," (on ? 100 + $1 : 0) }' >data.csv
    esn-gen --inputs u --units 30 --calibrate data.csv >spec
    cmp <(fit) <(fit --keep-glitches)
}

@test "a glitch is left out after a blank, as a burst, and as a run of one code" {
    esn-signal tanks --rows 1500 >clean.csv
    esn-gen --inputs u --units 30 --taps 8 --calibrate clean.csv >spec
    error() { esn-fit -q --spec spec --target y | esn-apply - clean.csv | esn-score --json | jq '.outputs[0].rmse'; }
    clean=$(error <clean.csv)
    holds "$(with 900 '' clean.csv | with 901 85 - | error) < 1.2 * $clean"
    holds "$(with 900 5000 clean.csv | with 901 7000 - | error) < 1.2 * $clean"
    holds "$(with 900,910 32767 clean.csv | error) < 1.2 * $clean"
}

@test "a glitch in a key's first row does not cost the key" {
    esn-signal tanks --rows 400 | awk 'NR == 1 { print "id," $0; next } { print "a," $0; print "b," $0 }' >clean.csv
    esn-gen --inputs u --units 10 --taps 8 --calibrate clean.csv >spec
    fit() { esn-fit -q --spec spec --target y --key id; }
    cmp <(with 3 65535 clean.csv | fit) <(fit <clean.csv)
}

@test "intervals widen while the target is missing, and esn-score names a glitch" {
    daily 1 2000 >data.csv
    train m data.csv '--inputs y --units 30 --taps 24' --target y --horizon 1
    awk 'NR > 200 && NR % 50 > 40 { $0 = "NA" } 1' data.csv | esn-apply -q --interval 0.9 m.readout |
        paste -d, - <(sed 1d data.csv) |
        awk -F, '$1 == "NA" && $5 { n++; inside += $5 >= $3 && $5 <= $4 } END { print inside / n; exit inside / n < 0.6 }'
    esn-apply m.readout data.csv | sed '900s/^[^,]*/65535/' | esn-score 2>&1 | grep 'stdin:900: .*--na'
}

@test "a first steep rise that gathers pace costs no row" {
    daily 1 400 | awk 'NR == 1 { print "u,y"; next }
        { rise += NR > 200 && NR <= 206 ? 2 ^ (NR - 200) : 0; print $0 "," $0 + rise }' >rise.csv
    esn-gen --inputs u --calibrate rise.csv >spec
    esn-fit --spec spec --target y --washout 50 rise.csv 2>&1 >/dev/null | grep '350 rows used'
}

@test "esn-tune chooses no weights that a lost row throws" {
    daily 1 2000 | awk '{ print $0 "," (NR == 1 ? "s" : sprintf("%.4f", sin(NR * 3.14159265 / 12))) }' |
        awk -F, -v OFS=, 'NR > 1 && NR % 24 > 7 && NR % 24 < 18 { $1 += 3 } 1' >data.csv
    esn-tune -q --inputs s --target y --units 30 --trials 8 data.csv >readout
    sed 1800d data.csv | esn-apply readout | awk -F, 'NR > 200 && ($3 - 21)^2 > 20^2 { far = 1 } END { exit far }'
}
