#!/usr/bin/env bats
# --like, --compare and the nightly job.
load common
load recipes

prepare() {
    for seed in 1 2; do
        esn-signal load --rows 600 --seed $seed |
            awk -F, -v OFS=, '{ print $0, NR == 1 ? "id" : "a", NR == 1 ? "warm" : ($3 > last ? "up" : "down"); last = $3 }' >$seed.csv
    done
    esn-gen -q --units 20 --taps 3 --inputs power,outside --calibrate 1.csv >plain.spec
    esn-gen -q --units 20 --taps 3 --time time --inputs power --known outside --season 1d --mixers 8 --calibrate 1.csv >banded.spec
}

@test "esn-fit --like gives what the first command gives on the new rows, but for what is said" {
    prepare
    while read -ra options; do
        esn-fit -q "${options[@]}" 1.csv >old
        esn-fit -q --like old 2.csv | cmp - <(esn-fit -q "${options[@]}" 2.csv)
    done <<-'END'
		--spec plain.spec --target power,outside --horizon 1-6 --washout 7 --min 0 --key id
		--spec plain.spec --target 2 --horizon 2 --ridge 3
		--spec plain.spec --target warm --classify
		--spec banded.spec --target power --horizon 1h-3h --loss absolute --min 1 --max 900
	END
    esn-fit -q --like old --loss squared --horizon 2 --max 800 2.csv |
        cmp - <(esn-fit -q --spec banded.spec --target power --horizon 2 --min 1 --max 800 2.csv)

    esn-fit -q --like old --sums 2.csv >sums
    refuses 1 'another goal' esn-fit --loss squared sums
    esn-fit -q --loss absolute sums | cmp - <(esn-fit -q sums)
}

@test "a closed loop keeps its noise, and its penalties in proportion to the rows" {
    esn-signal mackey-glass --rows 1001 >long.csv
    head -n 502 long.csv >short.csv
    esn-tune -q --inputs x --target x --horizon 1 --simulate --units 20 --trials 6 short.csv >tuned
    esn-fit -q --like tuned short.csv | cmp - tuned
    esn-tune -q --like tuned --trials 6 short.csv | cmp - tuned

    esn-gen -q --units 20 --seed 4 --inputs x --calibrate short.csv >spec
    esn-fit -q --spec spec --target x --horizon 1 --washout 0 --noise 0.01 --penalty 1,3 short.csv >old
    esn-run --noise 0.01 --seed 4 spec long.csv | esn-fit -q --target x --horizon 1 --washout 0 --noise 0.01 --penalty 2,6 |
        cmp - <(esn-fit -q --like old long.csv)
}

@test "esn-tune --like gives what the first command gives on the new rows" {
    prepare
    options=(--time time --zone UTC --max-gap 5h --inputs power --known outside --categorical warm --na -1 --season 1d
        --scale running --mixers 8 --key id --target power --horizon 1-3 --min 0 --units 10 --seed 3 --precision f64)
    esn-tune -q --trials 1 "${options[@]}" 1.csv >old
    esn-tune -q --trials 1 --like old 2.csv | cmp - <(esn-tune -q --trials 1 "${options[@]}" 2.csv)
    esn-tune -q --trials 1 --like old --units 12 --season 12 2.csv |
        cmp - <(esn-tune -q --trials 1 "${options[@]/1d/12}" --units 12 2.csv)
}

@test "--compare has esn-score's errors, and succeeds only for the better one" {
    prepare
    { cat 2.csv && sed '1d; s/,a,/,b,/' 1.csv; } | sort -st, -k 1,1 | sed '$d' | cat <(head -n 1 1.csv) - >fleet.csv
    while read -ra options; do
        esn-fit -q --washout 30 "${options[@]}" 1.csv >good
        esn-fit -q --like good --ridge 1e5 1.csv >bad
        esn-score -q --compare --json bad good fleet.csv >verdict
        [[ $(jq -r .better verdict) == new ]]
        esn-apply -q --age --future fleet.csv good fleet.csv >predicted
        if [[ ${options[*]} == *classify* ]]; then
            wanted=$(awk -F, 'NR > 1 && $6 != "" { rows++; wrong += $5 != $6 } END { printf "%.12g", wrong / rows }' predicted)
        else
            wanted=$(esn-score -q --json --key id predicted | jq '[.. | objects | select(.mae)] | (map(.mae * .rows) | add) / (map(.rows) | add)')
        fi
        holds "($(jq .new verdict) / $wanted - 1) ^ 2 < 1e-16"
        refuses 1 'bad is no better than good' esn-score --compare good bad fleet.csv
        refuses 1 'no better' esn-score --compare good good fleet.csv
    done <<-'END'
		--spec plain.spec --key id --target power --horizon 1,4
		--spec plain.spec --key id --target warm --classify
		--spec banded.spec --key id --target power --horizon 3
	END
    esn-fit -q --like good --horizon 1 1.csv >other
    refuses 1 'other targets or horizons' esn-score --compare good other 2.csv
    refuses 2 'only --compare' esn-score good bad
}

@test "one glitch decides no comparison, and only rows that both predict count" {
    prepare
    esn-fit -q --spec plain.spec --target power --horizon 1 --washout 30 1.csv >good
    esn-gen -q --units 20 --inputs outside --calibrate 1.csv >deaf.spec
    esn-fit -q --spec deaf.spec --target power --horizon 1 --washout 80 1.csv >deaf
    awk -F, -v OFS=, 'NR == 300 { $2 = 6553500 } 1' 2.csv >glitch.csv
    esn-score -q --compare --json deaf good <glitch.csv >verdict
    [[ $(jq .rows verdict) == $((600 - 80 - 1)) ]]
    refuses 1 'no better' esn-score --compare good deaf glitch.csv
    [[ $(esn-score --compare --json --last 100 deaf good 2.csv | jq .rows) == 100 ]]
    head -n 85 2.csv | refuses 1 'only 3 rows' esn-score --compare deaf good
}

@test "the nightly recipe replaces a readout of hourly data once the load has changed" {
    esn-signal load --rows 1500 | awk -F, -v OFS=, 'NR > 700 { $2 += 30 * $3 } 1' >all.csv
    head -n 600 all.csv >history.csv
    esn-tune -q --time time --target power --known outside --horizon 1-24 --mixers 16 --trials 1 history.csv >live.readout
    cp live.readout first.readout
    export held=168
    cp all.csv history.csv
    follow nightly
    [[ $(esn-info --json live.readout | jq .rows) -gt $(esn-info --json first.readout | jq .rows) ]]
    cp live.readout once.readout
    run -1 follow nightly
    sed -i 900s/,/,broken/ history.csv
    run -1 follow nightly
    cmp once.readout live.readout
}
