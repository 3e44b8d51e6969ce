#!/usr/bin/env bats
load common

# ramp ROWS: y is the row's number, and is predicted two rows ahead, too high by a half.
ramp() {
    echo y,y_pred_h2
    seq "$1" | awk '{ print $1 "," $1 + 2.5 }'
}

# drawn STYLE ARGS...: the data of the first layer whose style matches, as gnuplot is given it.
drawn() {
    mkdir -p mock
    printf '#!/bin/sh\nexec cat\n' >mock/gnuplot
    chmod +x mock/gnuplot
    PATH=$PWD/mock:$PATH esn-plot --type svg "${@:2}" | awk -v style="$1" '
        /^plot/ && !found { split($0, layers, /, .-. /); layer = 1; next }
        /^e$/ { found = found || layers[layer] ~ style; layer++; next }
        !found && layers[layer] ~ style { printf "%s;", $0 }'
}

@test "a prediction is drawn at the row that it is about, also past the data" {
    ramp 4 >in.csv
    [[ $(drawn actual in.csv) == '1 1;2 2;3 3;4 4;' ]]
    [[ $(drawn predicted in.csv) == '3 3.5;4 4.5;5 5.5;6 6.5;' ]]
}

@test "the band moves with its prediction, an alarm stays at its row, and gaps stay open" {
    printf '%s\n' y,y_pred_h1,y_pred_h1_lo,y_pred_h1_hi,y_alarm 1,2,0,4,0 9,3,1,5,1 ,4,2,6, 4,5,3,7,0 >in.csv
    [[ $(drawn interval in.csv) == '2 0 4;3 1 5;4 2 6;5 3 7;' ]]
    [[ $(drawn alarm in.csv) == '2 9;' ]]
    [[ $(drawn actual in.csv) == '1 1;2 9;;4 4;' ]]
    [[ $(drawn 'pt 7' in.csv) == '4 4;' ]]
}

@test "picks rows, targets, horizons, keys and times" {
    ramp 100 >ramp.csv
    [[ $(drawn actual --last 2 ramp.csv) == '99 99;100 100;' ]]
    [[ $(drawn actual --from 7 --to 8 ramp.csv) == '7 7;8 8;' ]]
    [[ $(drawn actual --to 50 --last 1 ramp.csv) == '50 50;' ]]
    printf '%s\n' t,id,y,z,y_pred,z_pred,z_pred_h1 \
        1970-01-02T00:00:00Z,a,1,2,3,4,5 1970-01-03T00:00:00Z,b,6,7,8,9,10 >in.csv
    [[ $(drawn predicted --key id --only b --target z --horizon 1 in.csv) == '2 10;' ]]
    [[ $(drawn actual --time t in.csv) == '86400 1;172800 6;' ]]
    refuses 0 'first key, "a".*--only' esn-plot --key id in.csv
    esn-plot --time t in.csv | grep '01-02 12:00'
}

@test "a long stream is thinned, and keeps its extremes and its alarm" {
    awk 'BEGIN { print "y,y_pred,y_alarm"
        for (i = 1; i <= 300000; i++)
            print (i == 123457 ? 99 : i == 200001 ? -99 : i % 7) ",0," (i == 77780) }' >in.csv
    points=$(drawn actual in.csv)
    [[ $points == *';123457 99;'* && $points == *';200001 -99;'* ]]
    (($(tr -dc ';' <<<"$points" | wc -c) <= 4096))
    [[ $(drawn alarm in.csv) == '77780 3;' ]]
}

@test "draws plain text in a pipe, and SVG or PNG by the extension" {
    ramp 50 >in.csv
    esn-plot in.csv >text
    grep 'y, 2 rows ahead' text
    [[ $(wc -l <text) -le 24 && $(wc -L <text) -le 80 && $(<text) != *[$'\e\f']* ]]
    esn-plot -o a.svg in.csv
    esn-plot --type svg in.csv | cmp - a.svg
    grep -q '</svg>' a.svg
    esn-plot --size 768x256 -o a.PNG in.csv
    [[ $(od -An -tx1 -w24 -N24 a.PNG) == ' 89 50 4e 47 '*' 00 00 03 00 00 00 01 00' ]]
}

@test "draws one row, flat values, far offsets and a forecast with no true values" {
    for rows in 'y,y_pred 5,5' 'y,y_pred 0,0 0,0' 'y,y_pred 1e29,1e29 1e29,1.0000000000001e29' \
        'y,y_pred 1e-300,2e-300 0,0' 'u,y_pred_h1 1,2 2,3'; do
        tr ' ' '\n' <<<"$rows" | esn-plot | grep -E '[|+].*o'
    done
}

@test "fits a terminal, colours it, and never sends it a PNG" {
    oracle plot terminal
}

@test "names, keys, titles and paths stay text" {
    mkdir empty && cd empty
    oracle plot hostile
}

@test "gnuplot's start-up file is not read" {
    echo 'system "touch ran"' >.gnuplot
    ramp 5 | HOME=$PWD esn-plot
    [[ ! -e ran ]]
}

feed_is_drained() {
    ! read -r -t 0 -u 8
}

@test "a signal ends a live feed with a plot of the whole rows so far" {
    ramp 20 | esn-plot >wanted
    mkfifo feed
    for signal in INT TERM; do
        exec 8<>feed
        { ramp 20; printf 21,2; } >&8
        esn-plot -o "$signal" feed 8>&- &
        eventually feed_is_drained
        kill -s "$signal" $!
        wait $!
        exec 8>&-
        cmp "$signal" wanted
    done
}

@test "refuses clearly, and leaves the output as it was" {
    ramp 5 >in.csv
    echo old >out.svg
    mkdir broken
    printf '#!/bin/sh\necho half; echo "  no such terminal" >&2; exit 1\n' >broken/gnuplot
    chmod +x broken/gnuplot
    refuses 1 'cannot run gnuplot.*install' env PATH="$BUILD/bin" esn-plot -o out.svg in.csv
    refuses 1 '"no such terminal"' env PATH="$PWD/broken:$PATH" esn-plot -o out.svg in.csv
    refuses 1 'classes.*esn-score' esn-plot -o out.svg <<<$'c,c_pred,c_pred_conf\n1,2,0.5'
    refuses 1 'no prediction of "z".*"y_pred_h2"' esn-plot -o out.svg --target y,z in.csv
    refuses 1 'at that horizon' esn-plot -o out.svg --horizon 1 in.csv
    refuses 1 'nothing to draw' esn-plot -o out.svg --from 99 in.csv
    refuses 1 'no row has the key "x"' esn-plot -o out.svg --key y --only x in.csv
    refuses 1 'lower --last' esn-plot -o out.svg --last 1000000 --max-memory 8M in.csv
    refuses 2 '--key' esn-plot -o out.svg --only x in.csv
    refuses 2 '--size' esn-plot -o out.svg --size 80x24 in.csv
    refuses 2 '".pdf".*--type' esn-plot -o out.pdf in.csv
    [[ $(<out.svg) == old && $(echo *) == 'broken in.csv out.svg' ]]
}

@test "a forecast is drawn after its history, and a back-test at one horizon" {
    printf '%s\n' id,origin,time,horizon,y,y_pred,y_pred_lo,y_pred_hi a,3,4,1,,7,6,8 a,3,5,2,,8,6,9 b,2,3,1,,1,0,2 >table.csv
    printf '%s\n' id,y a,1 b,50 a,2 b,60 a,3 a,4 >history.csv
    [[ $(drawn predicted table.csv) == '4 7;5 8;' ]]
    [[ $(drawn interval --history history.csv table.csv) == '4 6 8;5 6 9;' ]]
    [[ $(drawn actual --history history.csv table.csv) == '1 1;2 2;3 3;4 4;' ]]
    [[ $(drawn actual --history history.csv --last 2 --only b table.csv) == '1 50;2 60;' ]]
    printf '%s\n' a,4,5,1,5,9,8,10 a,4,6,2,6,10,8,12 >>table.csv
    [[ $(drawn predicted table.csv) == '5 8;6 10;' ]]
    [[ $(drawn predicted --horizon 1 table.csv) == '4 7;5 9;' ]]
    refuses 1 'no row has that horizon' esn-plot --horizon 3 table.csv
    refuses 2 'table of esn-forecast' esn-plot --history history.csv <(ramp 4)

    printf '%s\n' origin,time,horizon,y_pred 1970-01-02,1970-01-03,1,5 >table.csv
    printf '%s\n' day,y 01.01.1970,3 02.01.1970,4 >history.csv
    [[ $(drawn actual --history history.csv table.csv) == '0 3;86400 4;' ]]
    refuses 1 'no row up to the forecast' esn-plot --history <(sed s/1970/1971/ history.csv) table.csv
}
