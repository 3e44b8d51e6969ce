#!/usr/bin/env bats
# What esn-info says of a text.
load common

# detected ARGS...: the layout and the columns' names, on one line.
detected() {
    esn-info --json "$@" | jq -c '[.format, .separator, .decimal, .header, .first_row, [.columns[].name]]'
}

@test "a logger's export shows its header, separator, decimal mark and first values" {
    printf 'Roof logger\n\nZeit;Temp;Druck\n;°C;hPa\n31.01.2024 13:45;21,5;1013\n' >data.csv
    [[ $(detected data.csv) == '["csv","semicolon","comma",3,5,["Zeit","Temp","Druck"]]' ]]
    [[ $(esn-info --json data.csv | jq -c '[.kind, .problem, (.columns[] | [.position, .cell, .value])]') == \
        '["text",null,[1,"31.01.2024 13:45",null],[2,"21,5",21.5],[3,"1013",1013]]' ]]
    esn-info data.csv >said
    grep -E "^  header's line +3$" said
    grep -E '^  separator +semicolon$' said
    grep -E '^  as a number +21.5$' said
}

@test "each format and encoding is named, with or without a header" {
    [[ $(echo '1 2' | detected -) == '["csv","blank",null,null,1,["c1","c2"]]' ]]
    [[ $(printf 'a\tb\n1.5\t2\n' | iconv -t UTF-16LE | detected -) == '["csv","tab","point",1,2,["a","b"]]' ]]
    [[ $(echo '{"air":{"t":1},"b":2}' | detected -) == '["jsonl",null,"point",null,1,["air.t","b"]]' ]]
    [[ $(echo 'air,at=roof t=1' | detected -) == '["influx",null,"point",null,1,["measurement","at","t"]]' ]]
    [[ $(printf 'Ready\nt:1,h:2\n' | detected -i t -) == '["labelled",null,"point",null,2,["t","h"]]' ]]
}

@test "the text options and the wanted columns change what is detected" {
    printf 'gain,offset\n2,3\ntime,flow\n1,4.5\n' >data.csv
    [[ $(detected data.csv) == '["csv","comma",null,1,2,["gain","offset"]]' ]]
    [[ $(detected --inputs flow data.csv) == '["csv","comma","point",3,4,["time","flow"]]' ]]
    [[ $(detected --header 3 data.csv) == "$(detected --inputs flow data.csv)" ]]
    [[ $(echo 't:1' | detected --format labelled -) == '["labelled",null,"point",null,1,["t"]]' ]]
    [[ $(echo '1,5' | detected --separator bar -) == '["csv","bar","comma",null,1,["c1"]]' ]]
    [[ $(printf 'a;b\n1.234;-9\n' | esn-info --json --decimal comma --na -9 - | jq -c '[.columns[].value]') == '[1234,null]' ]]
    refuses 2 'use point or comma' esn-info --decimal dot data.csv
}

@test "a first row that is absent or does not fit is named as the problem" {
    [[ $(echo a,b | esn-info --json - | jq -c '[.header, .first_row, .problem]') == '[1,null,"the text has no data row"]' ]]
    [[ $(printf 'a,b\n1,2,3\n' | esn-info --json - | jq -r .problem) == *'has 3 cells, not 2'* ]]
    echo 'esn-fit: out of memory' >m.readout
    refuses 1 "is not one of esn's files" esn-info m.readout
}

@test "a live feed is described at its first row" {
    start_live said esn-info --json -
    printf 'a,b\n1,2\n' >&7
    eventually grep -q '^}' said
    wait "$LIVE"
    [[ $(jq .first_row said) == 2 ]]
}

@test "empty and damaged files are not taken for text" {
    esn-gen --inputs u --units 5 >spec
    refuses 1 'is empty' esn-info /dev/null
    refuses 1 'is empty' esn-info <(echo '# nothing')
    { printf 1 && tail -c +2 spec; } >changed
    refuses 1 'its start is damaged' esn-info changed
    tail -c +5 spec >beheaded
    refuses 1 'its start is damaged' esn-info beheaded
    refuses 1 "not one of esn's files" esn-info --dump W1 <(echo 1,2)
}

# drifting SEED: a column that wanders, with a deviation of about 1.
drifting() {
    esn-signal uniform --rows 4000 --seed "$1" | awk 'NR > 1 { print x = 0.8 * x + 1.04 * $1 }'
}

# ranking READOUT: the names, from the most important down.
ranking() {
    esn-info --importance --json "$1" | jq -r '[.importance[].name] | join(",")'
}

effect() {
    esn-info --importance --json "$1" | jq --arg name "$2" '.importance[] | select(.name == $name).effect'
}

@test "--importance finds known weights, whatever the inputs' units, and what flows through units and mixers" {
    paste -d, <(drifting 1) <(drifting 2) <(drifting 3) <(drifting 4) | awk -F, -v OFS=, '
        BEGIN { print "idle,a,b,slow,sum,bent" }
        { print $1, 1000 * $2, $3, sin(NR / 300), 3 * $2 + 4 * before + $4 / 4, $2 ^ 2 + 0.4 * $3; before = $3 }' >data.csv
    train sum data.csv '--inputs idle,a,b,slow' --target sum
    holds "($(effect sum.readout a) - 0.6) ^ 2 < 0.005 && ($(effect sum.readout b) - 0.8) ^ 2 < 0.005"
    holds "$(effect sum.readout idle) < 0.03 && $(effect sum.readout slow) < 0.1"
    [[ $(esn-info --importance sum.readout | awk 'NR < 3 { printf "%s ", $2 }') == 'b a ' ]]
    train untapped data.csv '--inputs idle,a,b --units 100 --taps 0' --target sum
    [[ $(ranking untapped.readout) == b,a,idle ]]
    # Only the mixers can square.
    train bent data.csv '--inputs idle,a,b' --target bent --loss absolute
    [[ $(ranking bent.readout) == a,b,idle ]]
    refuses 1 'give --importance a readout' esn-info --importance sum.spec
    refuses 2 'drop it or --importance' esn-info --importance --dump Wout sum.readout
}

@test "a banded readout shows its bands, and leans on the season and known input that matter" {
    paste -d, <(drifting 1) <(drifting 2) <(drifting 3) | awk -F, -v OFS=, 'BEGIN { print "y,plan,idle" }
        { print (NR % 37) ^ 2 % 11 + $1 + $3 / 5, $1, $2 }' >data.csv
    train m data.csv '--inputs y --known plan,idle --season 24,37' --target y --horizon 6-12 --washout 74
    [[ $(ranking m.readout) == 'y,season of 37 rows,plan,'* ]]
    holds "$(effect m.readout idle) < 0.05 && $(effect m.readout 'season of 24 rows') < 0.15"

    esn-info --json m.readout >info
    [[ $(jq -c '[.seasons, [.inputs[].known], [.bands[] | .nearest, .furthest]]' info) == '[[24,37],[null,true,true],[6,6,7,9,10,12]]' ]]
    jq -e 'all(.bands[]; .of_persistence < 0.5 and .of_seasonal_naive < 0.5)' info
    [[ $(esn-info --dump Wout m.readout | awk -F, 'END { print NR, NF }') == "$(
        jq '1 + .units + 3 * .taps + .outlook_features + .fitted_mixers' info) 3" ]]
}
