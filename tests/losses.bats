#!/usr/bin/env bats
# No file is overwritten by mistake, no row goes uncounted, and no column is taken for another.
load common

prepare() {
    esn-signal tanks --rows 300 >data.csv
    train m data.csv '--inputs u,y' --target y --horizon 1
}

@test "no output replaces an input, however it is named" {
    prepare
    ln -s data.csv soft && ln data.csv hard && mkdir folder
    sha1sum data.csv m.* >sums
    for name in data.csv ./soft hard "$PWD/folder/../data.csv"; do
        refuses 2 'is also an input' esn-apply -o "$name" m.readout data.csv
        refuses 2 'is also an input' esn-apply --adapt 0.99 --save "$name" m.readout <data.csv
        refuses 2 'is also an input' esn-run --state "$name" m.spec data.csv
        refuses 2 'is also an input' esn-gen -i u -c /dev/null -c data.csv -o "$name"
    done
    for tool in 'fit --spec m.spec -t y' 'tune -i u -t y' score info plot 'check m.spec' \
        'resample --time u --every 1s' 'forecast m.readout' 'forecast m.readout /dev/null --future'; do
        read -ra words <<<"esn-$tool"
        refuses 2 'soft: is also an input' "${words[@]}" data.csv -o soft
    done
    refuses 2 'is also an input' esn-apply -o m.readout m.readout data.csv
    refuses 2 'is also an input' esn-export -o m.readout m.readout
    refuses 2 'is also an input' esn-fit --spec m.spec -t y -H 1 -o m.spec data.csv
    refuses 2 'stdout: is also an input' bash -c 'esn-apply m.readout data.csv >>soft'
    cp data.csv state.new && esn-apply --state state m.readout state.new >out
    cmp data.csv state.new
    sha1sum -c sums
}

@test "no two outputs share a file, even one that is yet to be made" {
    prepare
    mkdir folder && ln -s ../z folder/link
    for name in ./z folder/../z folder/link; do
        refuses 2 'written twice' esn-apply --state "$name" -o z m.readout data.csv
        refuses 2 'written twice' esn-apply --adapt 0.99 --save "$name" --state z m.readout data.csv
    done
    [[ ! -e z ]]
    refuses 2 'written twice' bash -c 'esn-apply --adapt 0.99 --save out m.readout data.csv >out'
    esn-apply --adapt 0.99 --save /dev/null -o /dev/null m.readout data.csv
    esn-signal tanks --rows 300 -o folder/link
    [[ -L folder/link ]] && cmp z data.csv
    esn-signal tanks -o tanks && esn-signal tanks -o tanks
}

@test "a readout or sums may be updated in place" {
    prepare
    esn-apply --adapt 0.99 --save other.readout m.readout data.csv >out
    esn-apply --adapt 0.99 --save ./m.readout m.readout data.csv >out
    cmp other.readout m.readout
    for seed in 1 2; do
        esn-signal tanks --rows 300 --seed $seed | esn-fit -q --spec m.spec -t y -H 1 --sums >$seed.sums
    done
    esn-fit -q --sums 1.sums 2.sums >both.sums
    refuses 2 'is also an input' esn-fit -o 1.sums 1.sums 2.sums
    esn-fit -q --sums -o 1.sums 1.sums 2.sums
    cmp 1.sums both.sums
}

@test "a file that is replaced keeps its owner, group and mode" {
    prepare
    esn-apply --state state -o out m.readout data.csv
    chown 65534:65533 out state m.readout || skip 'only root can give files away'
    chmod 640 out state m.readout
    esn-apply --adapt 0.99 --save m.readout --state state -o out m.readout data.csv
    [[ $(stat -c '%u %g %a' out state m.readout | uniq) == '65534 65533 640' ]]
}

# left_out TEXT: the count and the first line that esn-gen reports, for a column v.
left_out() {
    printf '%b' "$1" | esn-gen -i v -c - 2>&1 >/dev/null | sed -n 's/.*be rows: \([0-9]*\), first at line/\1/p'
}

@test "lines that could be rows are counted when they are left out, and others are not" {
    [[ $(left_out 'k,v\n#7,1\na,2\n#7,3\n// b,4\na,5\n') == '3 2' ]]
    [[ $(left_out 'n,v\n1,2\n#2,3\n3,4\nTotal,6\n') == '2 3' ]]
    [[ $(left_out '1,5\nn,v\n1,2\n2,4\n') == '1 1' ]]
    [[ $(left_out 'k,v\na,warming\nb,warming\na,2\nb,3\n') == '2 2' ]]
    [[ $(left_out 'n,v\n1,2\n,\n,\n4,3\n,\n') == '2 3' ]]
    [[ $(left_out 'v\n1\n\n3\n\n') == '1 3' ]]
    [[ $(left_out 'm v=1 1\n#7 v=2 2\n# a note\nm v=3 3\n') == '1 2' ]]
    [[ $(left_out 'Booting 2.1\nhum:40\nv:1\nv:2\n') == '1 2' ]]
    [[ -z $(left_out 'Logger 7\n# set 2\ntime,v\ns,V\n1,2\n\n2,3\ntime,v\n3,4\n,\n\nThe end\n') ]]
    prepare
    refuses 0 'has no rows; lines left out as comments: 2' esn-apply m.readout <<<$'#1,2\n#2,3'
    refuses 1 'nothing from line 302 on, and ends at line 301' esn-apply --header 302 m.readout data.csv
    esn-apply --header 3 m.readout </dev/null
}

@test "a string in line protocol may hold points, and a stray quote loses none" {
    prepare
    printf '%s\n' 't u=1,y=2,note="first' 't u=9,y=9 1' '" 1' 't u=1,y=2,note="pump \"A\"' \
        't,site=n u=5,y=6 3' '' '# retry' 'retry count=3' 'ok" 2' 't u=2,y=2 3' >in.lp
    esn-apply m.readout in.lp | cmp - in.lp
    esn-gen -i u -c in.lp | esn-info --json - | jq -e '.inputs[0] | .count == 3 and .max == 2'

    printf '%s\n' 't u=1,y=2 1' 't u=1,y=2,note="cut' 't u=1,y=2 3' 't u=1,y=2,note="x" 4' >stray.lp
    esn-apply --keep-going m.readout stray.lp | cmp - <(sed 2d stray.lp)
    start_live out esn-apply --keep-going m.readout
    head -n 3 stray.lp >&7
    eventually has_lines 2 out
}

@test "whole records that cannot be used pass through" {
    prepare
    printf '%s\n' 't,k=a u=1,y=2,y_pred_h1=3 1' "t,k=$(printf %05000d 7) u=1,y=2 2" 't,k=a u="x",y=2 3' \
        't,k=a other=1i 4' >in.lp
    for _ in {1..20}; do echo 't,k=b u=1,y=2,y_pred_h1=3 5'; done >>in.lp
    esn-apply --keep-going --key k m.readout in.lp | cmp - in.lp
    esn-run --keep-going --key k m.spec in.lp | esn-apply --keep-going m.readout | cmp - in.lp
    refuses 1 'already has a column' esn-apply --key k m.readout < <(tail -n 20 in.lp)
}

@test "a generated row has its key in arrays and types as the input did" {
    prepare
    train g data.csv '--inputs u,y' --target u,y --horizon 1
    generated() { # generated KEY MEMBERS...
        for _ in {1..12}; do printf '{%s,"u":1,"y":2}\n' "${@:2}"; done |
            esn-apply -q --key "$1" -g 1 g.readout | tail -n $(($# - 1)) | jq -c 'del(.u_pred_h1, .y_pred_h1)' | paste -s
    }
    [[ $(generated id '"id":7' '"id":null' '"id":"a\"b"') == $'{"id":7}\t{"id":null}\t{"id":"a\\"b"}' ]]
    [[ $(generated a.2.id,a.0,b.0 '"a":["x",1,{"id":7}],"b":{"0":true}') == '{"a":["x",null,{"id":7}],"b":{"0":true}}' ]]
}

@test "T and t are never taken for each other" {
    esn-signal tanks --rows 300 | sed '1s/.*/t,T/' >both.csv
    cut -d , -f 1 both.csv >small.csv
    cut -d , -f 2 both.csv >capital.csv
    train m both.csv '--inputs t' --target T
    refuses 1 'no column "T"' esn-apply --alarm m.readout small.csv
    refuses 1 'no column "t"' esn-apply m.readout capital.csv
    refuses 1 'no column "T"' esn-fit --spec m.spec -t T both.csv small.csv
    [[ $(esn-apply m.readout small.csv | sed -n 1p) == t,T_pred ]]
    refuses 1 'its column 1 is "T"' esn-apply m.readout both.csv <(sed '1s/.*/T,t/' both.csv)
    for name in t T; do esn-fit -q --spec m.spec -t $name -H 1 --sums both.csv >$name.sums; done
    refuses 1 't.sums: .*"t"' esn-fit T.sums t.sums
    esn-gen -i T --angle t -c both.csv | esn-info --json - | jq -e '[.inputs[].name] == ["T", "t"]'
    printf '{"t":1}\n{"t":2,"T":4}\n{"t":3,"T":6}\n' | esn-gen -i t,T -c - | esn-info --json - | jq -e '.inputs[1].mean == 5'
    [[ $(printf 'time,t,T\n2025-01-01,1,1\n2025-01-01,3,3\n' |
        esn-resample --time time --every 1d --by T=max | sed -n 2p) == *,2,3 ]]
    train one both.csv '--inputs t' --target t --horizon 1
    cmp <(esn-apply one.readout small.csv | sed 1d) <(sed 1s/t/T/ small.csv | esn-apply one.readout | sed 1d)
}

@test "esn-tune gives its usual answer, or says that memory is short" {
    need_plain_build
    # usual_or_refused PATTERN LIMITS COMMAND...: the limits rise until one is enough.
    usual_or_refused() {
        local limit refusals=0
        for limit in $2; do
            "${@:3}" "$limit" >limited 2>errors && break
            grep "$1" errors
            refusals=$((refusals + 1))
        done
        ((refusals > 0)) && cmp usual limited
    }
    esn-signal load --rows 250 >load.csv
    banded() { esn-tune -q -t power -H 2 --season 24 --loss absolute --threads 1 load.csv "$@"; }
    banded --max-memory 1G >usual
    usual_or_refused 'needs about' '3M 13M 20M 200M' banded --max-memory

    esn-signal tanks --rows 300 >tanks.csv
    plain() { prlimit --data="$1" esn-tune -q -i u -t y --units 60 --trials 2 --threads 1 tanks.csv; }
    plain unlimited >usual
    usual_or_refused 'out of memory' "$(seq 1500000 100000 20000000)" plain
}

@test "--log-style marks errors, warnings and notes" {
    prepare
    start_live out esn-apply --log-style telegraf --keep-going m.readout
    printf 'u,y\n1,2\nx,2\n' >&7
    eventually has_lines 3 out
    kill -HUP "$LIVE"
    eventually grep '^I! esn-apply: .*reloaded' out.err
    rm m.readout
    kill -HUP "$LIVE"
    eventually grep '^E! esn-apply: m.readout' out.err
    grep '^W! esn-apply: stdin:3: ' out.err
    refuses 1 '^<3>esn-apply: m.readout' esn-apply --log-style systemd m.readout
}
