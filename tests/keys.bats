#!/usr/bin/env bats
# Keys of several columns, and line protocol's series, through every tool that takes --key.
load common

# Three sensors that neither site nor tank tells apart, but that id does.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    esn-signal tanks --rows 120 >one.csv
    train m one.csv '--inputs u,y' --target u,y --horizon 1
    awk -F, -v OFS=, 'NR == 1 { print "id,site,tank", $0; next }
        { print "a,n,1", $1, $2; print "b,n,2", $1 / 2, $2 / 2; print "c,s,1", $1 / 3, $2 / 3 }' \
        one.csv >all.csv
    awk -F, 'NR > 1 { tags = NR % 2 ? "site=" $2 ",tank=" $3 : "tank=" $3 ",site=" $2
        print "t," tags " id=\"" $1 "\",u=" $4 ",y=" $5 }' all.csv >all.lp
}

@test "several columns, in one --key or two, keep sensors apart as one column does" {
    esn-apply -q --key id m.readout all.csv >right
    esn-apply -q --key site,tank m.readout all.csv | cmp right
    esn-apply -q --key site --key 3 m.readout all.csv | cmp right
    esn-apply -q --key site m.readout all.csv >wrong
    run -1 cmp -s right wrong
    cmp <(esn-score --key id right) <(esn-score --key site,tank right)
}

@test "binary and text frames carry the key, and --key only agrees with it" {
    esn-apply -q --key id m.readout all.csv >right
    esn-run -q --key site,tank m.spec all.csv >states
    esn-apply -q --key 2,3 m.readout states | cmp right
    refuses 1 'not kept apart by "site"' esn-apply --key site m.readout states
    esn-run -q --text --key site,tank m.spec all.csv >frames
    grep -q '^b,n,2,.*,"n,2",0,' frames
    esn-apply -q m.readout frames | cmp right
    cmp <(esn-fit -q --target y --washout 10 states) \
        <(esn-fit -q --target y --washout 10 --spec m.spec --key site,tank all.csv)
}

@test "cells that hold commas, and a name that holds one, are not confused with lists" {
    printf '%s\n' 'a,b,"a,b",u,y' '"x,y",z,k,1,1' 'x,"y,z",k,1,1' >data.csv
    [[ $(esn-apply -q --age --key a,b m.readout data.csv | tail -1) == *,0 ]]
    [[ $(esn-apply -q --age --key '"a,b"' m.readout data.csv | tail -1) == *,1 ]]
}

@test "a checkpoint resumes under the same columns, and names them to others" {
    esn-apply -q --key site,tank m.readout all.csv | tail -n 100 >right
    head -n -100 all.csv | esn-apply -q --key site,tank --state state m.readout >/dev/null
    esn-info state | grep 'site,tank'
    refuses 1 'saved with --key "site,tank"' esn-apply --key site --state state m.readout all.csv
    { head -1 all.csv && tail -n 100 all.csv; } |
        esn-apply -q --key site --key tank --state state m.readout | tail -n 100 | cmp right
}

@test "series is the measurement and all its tags, in any order" {
    esn-apply -q --key id m.readout all.lp >right
    esn-apply --key series m.readout all.lp 2>errors | cmp right
    run -1 grep 'taken for one' errors
    cmp <(esn-score --key id right) <(esn-score --key series right)
    [[ $(printf 'p u=1,y=1\nq u=1,y=1\n' | esn-apply -q --age -k series m.readout | tail -1) == *=0i ]]
}

@test "a tag that is called series keeps its meaning" {
    printf 't,series=a,x=%s u=1,y=1\n' 1 2 >data.lp
    [[ $(esn-apply -q --age --key series m.readout data.lp | tail -1) == *esn_age=1i ]]
    refuses 1 'no column "series"' esn-apply --key series m.readout all.csv
}

@test "series that share a state earn one warning, and other programs' points none" {
    for key in '' --key=site; do
        esn-apply $key m.readout all.lp 2>errors >/dev/null
        [[ $(grep -c 'all.lp:2: .*tank=1.*tank=2.*--key series' errors) == 1 ]]
        [[ $(grep -c 'taken for one' errors) == 1 ]]
    done
    sed 'a cpu,site=n load=1' all.lp | esn-apply --key site,tank m.readout 2>errors >/dev/null
    run -1 grep 'taken for one' errors
}

@test "a second series that joins a long feed is noticed" {
    { printf 't,id=1 u=1,y=1\n%.0s' {1..2000} && printf 't,id=%s u=1,y=1\n' {1,2}{,,,}{,,,}{,,,}; } |
        esn-apply m.readout 2>&1 >/dev/null | grep -e '--key series'
}

@test "esn-tune's commands rebuild its model under a key of several columns" {
    esn-tune -i u -t y --key site --key tank --units 10 --washout 5 --trials 2 all.csv >found 2>report
    grep -e '--key site,tank' report
    grep '^  ' report | bash -euo pipefail
    cmp found tuned.readout
}

@test "generated rows carry the key as the input did" {
    generated() { esn-apply -q --generate 1 --key "$1" m.readout | tail -1; }
    repeated() { for _ in {1..20}; do printf '%s\n' "$1"; done; }
    [[ $(generated site,tank <all.csv) == ,s,1,,,* ]]
    [[ $(generated series <all.lp) == 't,site=s,tank=1 u_pred_h1='* ]]
    [[ $(generated tank,measurement <all.lp) == 't,tank=1 u_pred_h1='* ]]
    [[ $(repeated '{"d":{"id":7,"at":"08"},"a.b":"1","u":1,"y":2}' | generated d.id,a.b,d.at) == \
        '{"d":{"id":7,"at":"08"},"a.b":"1","u_pred_h1":'* ]]
    [[ $(repeated $'t id="a\nb",u=1,y=2' | generated id) == 'esn,id=a\nb u_pred_h1='* ]]
    [[ $(repeated 't id="a\\",u=1,y=2' | generated id) == 'esn id="a\\",u_pred_h1='* ]]
}

@test "esn-plot picks one key of several columns" {
    esn-apply -q --key id m.readout all.csv >answers
    esn-plot --key site,tank --only n,2 -o picked.svg answers
    grep -q 'n,2' picked.svg
    refuses 1 'n,3' esn-plot --key site,tank --only n,3 -o none.svg answers
}
