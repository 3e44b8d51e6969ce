#!/usr/bin/env bats
load common

# series ROWS EXPRESSION: a column x. The expression may use t, wave(PERIOD), noise() and walk.
series() {
    esn-signal uniform --rows $(($1 * 4)) --seed "${SEED:-1}" | awk -v rows="$1" '
        function wave(period) { return sin(6.283185307179586 * t / period) }
        function noise() { return draws[used++] }
        NR > 1 { draws[NR - 2] = $1 }
        END { print "t,x"; OFMT = CONVFMT = "%.12g"
              for (t = 0; t < rows; t++) { walk += noise(); print t "," ('"$2"') } }'
}

# finds SEASONS FILE OPTION...: the spec is the one that those seasons would give.
finds() {
    local seasons=$1 file=$2
    shift 2
    esn-gen --units 10 --season auto --calibrate "$file" "$@" >found.spec
    esn-gen --units 10 --season "$seasons" --calibrate "$file" "$@" | cmp - found.spec
}

finds_in() {
    series 4000 "$2" >series.csv
    finds "$1" series.csv --inputs x
}

@test "a period is found whatever its shape" {
    finds_in 50 'wave(50) + noise()'
    finds_in 24 'wave(24)'
    finds_in 2 't % 2 + noise() / 5'
    finds_in 60 '5 * (t % 60 == 0) + noise()'
    finds_in 100 't % 100 + noise()'
    finds_in 20 '(t % 20 < 7)'
}

@test "a period that is not whole is found as its least whole multiple" {
    finds_in 15 'wave(7.5) + noise() / 3'
    finds_in 149 'wave(149 / 12) + noise() / 3'
}

@test "several periods are found, and a multiple only if it adds something" {
    finds_in 17,60 'wave(17) + wave(60) + noise() / 2'
    finds_in 24 'wave(12) + wave(24) / 2 + noise() / 2'
    finds_in 24,168 'wave(24) * (t % 168 < 120 ? 1 : 0.6) + noise() / 4'
}

@test "a period survives trends, walks, shifts, outliers, blanks and any scale" {
    for trouble in 't / 2' 'walk / 4' '100 * (t > 1500)' '1e5 * (noise() > 0.98)' 1e9; do
        finds_in 37 "wave(37) + noise() / 2 + $trouble"
    done
    finds_in 37 'noise() > 0.4 ? "" : wave(37) + noise() / 2'
    finds_in 37 '1e-9 * (wave(37) + noise() / 2)'
}

@test "noise, walks, lines and driven or chaotic systems have no season" {
    for SEED in 1 2 3; do
        for plain in 'noise()' walk '1 / noise()' '(noise() > 0.99)' t; do
            finds_in none "$plain"
        done
        for signal in lorenz:x,y,z tanks:u,y narma10:u,y; do
            esn-signal "${signal%:*}" --seed $SEED >signal.csv
            finds none signal.csv --inputs "${signal#*:}"
        done
    done
    for rows in 2 15 17 40; do
        series $rows 'noise()' >short.csv
        finds none short.csv --inputs x
    done
}

@test "with a clock, rows are placed by their times, and a day and a week need less evidence" {
    esn-signal load | awk 'NR == 1 || NR * NR % 1009 > 100 && (NR < 900 || NR > 1003)' >gaps.csv
    finds 1d,1w gaps.csv --time time --inputs power
    { cat gaps.csv && echo 2090-01-01T00:00:00,1,1; } >wrong.csv
    finds 1d,1w wrong.csv --time time --inputs power

    series 6000 'wave(24) / 6 + noise()' | awk -F, -v OFS=, 'NR > 1 { $1 *= 3600 } 1' >faint.csv
    finds 1d faint.csv --time t --time-unit s --inputs x
    finds none faint.csv --inputs x
}

@test "daily rows may have a week and a year" {
    series 2000 '3 * wave(365.25) + (t % 7 > 4) + noise()' |
        awk -F, -v OFS=, 'NR > 1 { $1 *= 86400 } 1' >daily.csv
    finds 7,365 daily.csv --time t --time-unit s --inputs x
}

@test "every key of a fleet counts alike, interleaved or in turn" {
    series 20000 't % 40 ? wave(40 * 19) + noise() / 2 : 1e6 * noise()' |
        awk -F, -v OFS=, '{ $1 = NR > 1 ? "k" $1 % 40 : "id" } 1' >mixed.csv
    finds 19 mixed.csv --key id --inputs x
    { head -1 mixed.csv && tail -n +2 mixed.csv | sort -s -t, -k1,1; } >sorted.csv
    finds 19 sorted.csv --key id --inputs x
}

@test "the latest rows of a long text decide, and known inputs do not" {
    series 150000 'wave(t < 100000 ? 30 : 41) + noise()' >long.csv
    finds 41 long.csv --inputs x
    esn-signal load | paste -d, - <(series 3000 'noise()') >both.csv
    finds none both.csv --inputs x --known power
}
