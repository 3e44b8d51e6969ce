#!/usr/bin/env bats
load common

prepare() {
    esn-signal tanks --rows 200 >data.csv
    train m data.csv '--inputs u' --target y
    esn-run m.spec data.csv >states
}

@test "a bad cell is named by file, line and column, and the rows before it are answered" {
    prepare
    sed '50s/^[^,]*/oops/' data.csv >bad.csv
    refuses 1 '^esn-run: bad.csv:50: column "u": .*oops.*--keep-going' esn-run m.spec bad.csv
    refuses 1 '^esn-gen: bad.csv:50: column "u"' esn-gen --inputs u --calibrate bad.csv
    run -1 --separate-stderr esn-apply m.readout bad.csv
    ((${#lines[@]} == 49))
    sed '60s/[^,]*$/oops/' data.csv | esn-run m.spec >bad.states
    refuses 1 'bad.states:60: column "y"' esn-fit --target y bad.states
    refuses 1 'data.csv: .*"v".*"u"' esn-gen --inputs v --calibrate data.csv
}

@test "a tool that dies upstream never yields a readout" {
    prepare
    sed '150s/^[^,]*/oops/' data.csv >bad.csv
    refuses 1 'cut short' esn-fit --target y < <(esn-run m.spec bad.csv 2>/dev/null)
    refuses 1 'is empty' esn-fit --target y </dev/null
    refuses 1 'cut short' esn-apply m.readout < <(head -c -24 states)
    esn-run --text m.spec data.csv | sed '$d' >frames.csv
    refuses 1 'frames.csv' esn-fit --spec m.spec --target y frames.csv
    refuses 1 'damaged' esn-fit --target y < <(cat states data.csv)
}

@test "the wrong kind of file is named, with the right kind" {
    prepare
    refuses 1 'm.readout: is a readout file; give a spec' esn-run m.readout data.csv
    refuses 1 'm.spec: is a spec file; give a readout' esn-apply m.spec data.csv
    refuses 1 'm.spec: is a spec file; give a stream' esn-fit --target y m.spec
    refuses 1 'data.csv: is not one of' esn-run data.csv m.spec
    refuses 1 'data.csv: .*through esn-run' esn-fit --target y data.csv
    refuses 1 'states: .*give rows of text' esn-run m.spec states
    refuses 1 'line break' esn-run --text m.spec <(printf 'u,"a;esn_\nb"\n1,2\n')
    refuses 1 'nothing: cannot open' esn-info nothing
    refuses 1 'is a directory' esn-apply m.readout .
}

@test "states of another spec are refused at every joint, before any row" {
    prepare
    esn-gen --seed 2 --inputs u --units 30 --taps 3 --calibrate data.csv >other.spec
    esn-run other.spec data.csv >other
    esn-run --text other.spec data.csv >other.csv
    for stream in other other.csv; do
        refuses 1 '(another|the) spec' esn-apply m.readout $stream
        [[ -z $(esn-apply m.readout $stream 2>/dev/null) ]]
        refuses 1 '(another|the) spec' esn-fit --spec m.spec --target y $stream
    done
    refuses 1 'another spec' esn-fit --target y states other
    refuses 1 'give --spec' esn-fit --target y other.csv
}

@test "what cannot be learned is refused with the remedy" {
    prepare
    refuses 2 'also an input.*--horizon 1' esn-fit --target u states
    refuses 2 'also an input' esn-fit --target 1 --horizon 0,1 states
    refuses 1 '0 rows used.*washout' esn-fit --target y --washout 500 states
    refuses 2 'target twice' esn-fit --target y,2 states
    refuses 2 '--target is missing' esn-fit states
    refuses 1 '"k".*constant' esn-gen --inputs k --calibrate <(printf 'k\n3\n3\n3\n')
    refuses 1 '"k" has no values' esn-gen --inputs k --calibrate <(printf 'j,k\n3,NA\n3,\n')
    esn-gen -q --inputs u --activation identity --gain 3 --leak 1 >wild.spec
    refuses 1 'data.csv:[0-9]+: the state diverged' esn-run wild.spec data.csv
}

@test "limits hold, and are refused before allocating" {
    prepare
    refuses 2 'past the limit' esn-gen --inputs u --kind dense --units 17000
    refuses 1 'needs about' esn-gen --inputs u --kind dense --units 5000 --max-memory 20M
    esn-gen --inputs u --units 16385 --taps 0 >huge.spec
    refuses 1 '16384' esn-fit --spec huge.spec --target y --ridge 1 data.csv
    esn-gen --inputs u --units 9000 >large.spec
    refuses 1 'give --ridge' esn-fit --spec large.spec --target y data.csv
    refuses 1 'needs about' esn-fit --spec large.spec --target y --ridge 1 --max-memory 100M data.csv
    refuses 2 'outputs' esn-fit --target u,y --horizon 1-3000 states

    printf 'note,u\n%s,1\n' "$(head -c $((2 ** 20 - 2)) /dev/zero | tr '\0' x)" >long.csv
    esn-run -q m.spec long.csv | esn-apply m.readout | cut -d, -f 1,2 | cmp - long.csv
    refuses 1 ':2: .*long' esn-run m.spec <(sed '2s/^/x/' long.csv)
    { seq -s, -f 'v%g' 4095 | sed 's/$/,u/' && seq -s, 4096; } >wide.csv
    esn-run -q --text m.spec wide.csv | esn-apply m.readout | cut -d, -f -4096 | cmp - wide.csv
    refuses 1 '4096' esn-run m.spec <(sed 's/^/1,/' wide.csv)
}

@test "a full disk is an error, and a failed run leaves -o as it was" {
    prepare
    for command in 'esn-gen --inputs u' 'esn-run m.spec data.csv' 'esn-fit -q --target y states' \
        'esn-apply m.readout data.csv' 'esn-info m.spec' 'esn-signal tanks' 'esn-run --help'; do
        refuses 1 'No space left' bash -c "$command >/dev/full"
    done
    mkdir out
    echo old >out/file
    chmod 640 out/file
    refuses 1 'out/file: cannot write' bash -c 'ulimit -f 4; esn-run -o out/file m.spec data.csv'
    refuses 1 'cut short' esn-fit --target y -o out/file <(head -c 9000 states)
    start_live ignored esn-fit --target y -o out/file
    eventually compgen -G 'out/file.*'
    kill "$LIVE"
    wait "$LIVE" || true
    [[ $(ls out) == file && $(<out/file) == old ]]

    ln -s out/file link
    esn-run -o link m.spec data.csv
    cmp out/file states
    [[ -L link && $(stat -c %a out/file) == 640 ]]
}

@test "a closed pipe ends a tool quietly, even where SIGPIPE is ignored" {
    prepare
    for trap in - ''; do
        bash -c "trap '$trap' PIPE; esn-signal tanks --rows 100000000 | esn-run m.spec |
            esn-apply m.readout | head -n 1" >out 2>err
        [[ $(<out) == u,y,y_pred && ! -s err ]]
    done
}

@test "binary output to a terminal is refused, and long work shows progress on one" {
    prepare
    on_terminal() {
        "$PYTHON" -c 'import pty, sys; pty.spawn(["bash", "-c", sys.argv[1]])' "$1" </dev/null
    }
    for command in 'esn-gen --inputs u' 'esn-run m.spec data.csv' 'esn-fit --target y states'; do
        [[ $(on_terminal "$command; echo status \$?") == *'to a terminal'*'status 2'* ]]
    done
    slowly='(sleep 0.8; esn-signal tanks) | esn-run m.spec | esn-fit --target y -o readout'
    [[ $(on_terminal "$slowly") == *'rows read'* ]]
}

@test "a closed stdin, stdout or stderr never stands for another file" {
    prepare
    refuses 1 'stdout: cannot write' bash -c 'esn-apply --state state m.readout data.csv >&-'
    [[ ! -s state.lock && ! -e state ]]
    refuses 1 'stdin: cannot read' bash -c 'esn-apply m.readout <&-'
    sed '3s/^[^,]*//' data.csv >hole.csv
    bash -c 'esn-apply -o out m.readout hole.csv <&- >&- 2>&-'
    esn-apply -q m.readout hole.csv | cmp - out
}

@test "-o never replaces the file behind a descriptor" {
    echo old >log
    esn-signal uniform --rows 1 -o /dev/fd/1 >>log
    esn-signal uniform --rows 1 -o /dev/stderr 2>>log
    cmp log <(echo old && esn-signal uniform --rows 1 && esn-signal uniform --rows 1)
}

@test "files that clash or cannot be made are refused before any row" {
    prepare
    refuses 2 'stdin cannot give both' esn-apply - <m.readout
    refuses 2 'stdin cannot give both' esn-run - data.csv - <m.spec
    refuses 2 'written twice' esn-run --state out -o out m.spec data.csv
    refuses 2 'written twice' esn-apply --adapt 0.99 --save out --state out m.readout data.csv
    run -1 --separate-stderr esn-apply --adapt 0.99 --save nowhere/out m.readout data.csv
    [[ -z $output ]]
}

@test "a closed pipe on stderr leaves no part of an -o file behind" {
    prepare
    mkdir out
    mkfifo gone
    run -141 bash -c 'exec 8<>gone 9>gone 8<&-; env --default-signal=PIPE esn-fit --target y -o out/file states 2>&9'
    [[ -z $(ls out) ]]
}
