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
