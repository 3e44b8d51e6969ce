#!/usr/bin/env bats
# Keys, checkpoints and signals.
load common

# Three sensors, in k0.csv to k2.csv and interleaved unevenly in mixed.csv, and a model of them.
prepare() {
    for key in 0 1 2; do
        esn-signal tanks --rows $((60 + 20 * key)) --seed $((key + 1)) | sed "1s/^/id,/; 1!s/^/s$key,/" >k$key.csv
    done
    {
        echo id,u,y
        awk 'FNR > 1 { print FNR * (1 + length(FILENAME) % 3 + substr($0, 2, 1)), $0 }' k?.csv | sort -sn | cut -d' ' -f 2
    } >mixed.csv
    esn-signal tanks --rows 500 --seed 9 >train.csv
    train m train.csv '--inputs u,y' --target y --horizon 1,3
}

rows() {
    sed -n "1p; $(($1 + 1)),$(($2 + 1))p" "${3:-mixed.csv}"
}

@test "interleaved keys get the answers and the fit of separate runs" {
    prepare
    options=(--interval 0.9 --alarm --age m.readout)
    esn-apply --key id "${options[@]}" mixed.csv >together
    for key in 0 1 2; do
        esn-apply "${options[@]}" k$key.csv | sed 1d | cmp - <(grep "^s$key," together)
    done
    esn-run --key id m.spec mixed.csv | esn-apply "${options[@]}" | cmp - together
    esn-run --key id --text m.spec mixed.csv | esn-apply --key id "${options[@]}" | cmp - together

    esn-run --key id m.spec mixed.csv | esn-fit -q --key id --target y --horizon 2 --washout 5 --ridge 1 >readout
    oracle pipeline ridge m.spec readout y 2 5 1 k?.csv
    refuses 1 'give that --key to esn-run' esn-fit --key id --target y --horizon 1 <(esn-run m.spec mixed.csv)
}

@test "a full table evicts the least recently used key, and says so" {
    esn-signal tanks --rows 200 >data.csv
    esn-gen --inputs u --calibrate data.csv >spec
    esn-run spec data.csv | esn-fit -q --target y --ridge 1 >readout
    printf '%s\n' id,u {a,b,a,c,a,b},1 | esn-apply --key id --key-memory 4K --age readout 2>warnings | cut -d, -f 4 >ages
    [[ $(paste -sd' ' ages) == 'esn_age 0 0 1 0 2 0' ]]
    grep -q 'evicted "b".*--key-memory' warnings
}

@test "ten thousand keys of 300 units fit in 32 MiB" {
    need_plain_build
    esn-signal tanks --rows 30000 | awk '{ print (NR == 1 ? "id" : "sensor-" NR % 10000) "," $0 }' >data.csv
    esn-gen --inputs u --calibrate data.csv >spec
    command time -f %M -o run esn-run --key id spec data.csv | esn-fit -q --target y --washout 0 --ridge 1 >readout
    command time -f %M -o apply esn-apply --key id --state state readout data.csv >/dev/null
    holds "$(<run) < 32768 && $(<apply) < 32768"
    [[ $(esn-info --json state | jq .sequences) == 10000 ]]
}

@test "a run that is cut after every row and resumed equals an unbroken one" {
    prepare
    options=(-q --key id --interval 0.8 --alarm --adapt 0.99 --fill m.readout)
    rows 1 70 | sed '55,58s/[^,]*$//; 62s/,[^,]*,/,,/' >part.csv
    for row in {1..70}; do
        rows "$row" "$row" part.csv | esn-apply --state state "${options[@]}" | sed 1d
    done >resumed
    esn-apply "${options[@]}" part.csv | sed 1d | cmp - resumed
}

@test "esn-run resumes too, and its streams join into the unbroken fit" {
    prepare
    for options in '' '--kind window'; do
        train m train.csv "--inputs u,y $options" --target y --horizon 2
        rm -f state
        for range in '1 123' '124 500'; do
            # shellcheck disable=SC2086 # two numbers
            rows $range train.csv | esn-run --state state m.spec
        done | esn-fit -q --target y --horizon 2 --washout 10 | cmp - m.readout
    done
}

@test "SIGTERM and SIGINT save whole rows only, and a restart needs no washout" {
    prepare
    for signal in TERM INT; do
        rm -f state
        start_live first esn-apply --key id --state state m.readout
        rows 1 100 >&7
        printf 's0,0.1' >&7
        eventually has_lines 101 first
        kill -$signal "$LIVE"
        wait "$LIVE"
        rows 101 240 | esn-apply --key id --state state m.readout | sed 1d | cat first - |
            cmp - <(esn-apply --key id m.readout mixed.csv)
    done
}

@test "an interrupted stream suits esn-apply and not esn-fit" {
    prepare
    for frames in --quiet --text; do
        start_live states esn-run $frames m.spec
        cat train.csv >&7
        size=$(esn-run $frames m.spec train.csv | wc -c)
        eventually bash -c "((\$(wc -c <states) >= $size - 24))"
        kill "$LIVE"
        wait "$LIVE"
        esn-apply m.readout states | cmp - <(esn-apply m.readout train.csv)
        refuses 1 'interrupted' esn-fit --spec m.spec --target y --horizon 1 states
    done
}

@test "an interrupted run does not replace an -o file with part of one" {
    prepare
    echo old >out
    start_live ignored esn-apply -o out m.readout
    cat train.csv train.csv train.csv train.csv | sed '1!{/^u/d}' >&7
    eventually bash -c 'find . -name "out.*" -size +0 | grep .'
    kill "$LIVE"
    status=0
    wait "$LIVE" || status=$?
    [[ $status == 1 && $(echo out*) == out && $(<out) == old ]]
}

@test "checkpoints are saved while the feed is idle, and locked" {
    prepare
    start_live out esn-apply --state state --state-every 50ms m.readout
    rows 1 30 train.csv >&7
    eventually bash -c 'esn-info --json state 2>/dev/null | jq -e ".rows == 30"'
    refuses 1 'state: is locked' esn-apply --state state m.readout train.csv
}

has_saved() {
    [[ $(esn-info --json state 2>/dev/null | jq .rows) == "$1" ]]
}

is_dead() {
    ! grep -qs "^State:.[RSD]" "/proc/$1/status"
}

# Nobody reads the pipe "stuck", so the first save, by $SAVER, stops there after a checkpoint.
start_stuck_save() {
    mkfifo stuck
    start_live out "$@" esn-apply --adapt 0.99 --save stuck --state state --state-every 1ms m.readout
    rows 1 30 train.csv >first.csv
    cat first.csv >&7
    eventually has_saved 30
    SAVER=$(pgrep -P "$LIVE")
    sed -n 32,61p train.csv >&7
    eventually has_lines 61 out
}

@test "rows are answered during a save, and the last checkpoint comes after it" {
    prepare
    start_stuck_save
    has_saved 30
    kill "$LIVE" "$SAVER"
    exec 8<>stuck
    wait "$LIVE"
    rows 1 60 train.csv | esn-apply --adapt 0.99 --state unbroken m.readout | cmp - out
    cmp state unbroken
    [[ ! -s out.err ]]
}

@test "a save dies with its tool, and a restart goes on at once" {
    prepare
    start_stuck_save
    [[ $(readlink /proc/"$SAVER"/fd/{0,1}) != *"$PWD"* ]]
    kill -KILL "$LIVE"
    wait "$LIVE" || (($? == 137))
    rows 31 60 train.csv | esn-apply --adapt 0.99 --state state m.readout | sed 1d | cmp - <(sed 1,31d out)
    eventually is_dead "$SAVER"
}

@test "a closed pipe lets a save finish" {
    prepare
    start_stuck_save env --default-signal=PIPE
    kill -PIPE "$LIVE"
    timeout 10 cat stuck >saved
    wait "$LIVE" || (($? == 141))
    esn-info saved
}

@test "the end of a save is noticed even if SIGCHLD was blocked" {
    prepare
    start_stuck_save env --block-signal=CHLD
    exec 8<>stuck
    eventually has_saved 60
}

@test "a restart waits for an orphan that the disk holds up" {
    prepare
    # Such an orphan has the lock, and the mark on its first byte.
    "$PYTHON" -c '
import fcntl, os, struct, subprocess, sys, time
lock = open("state.lock", "w+")
fcntl.flock(lock, fcntl.LOCK_EX)
fcntl.fcntl(lock, fcntl.F_OFD_SETLK, struct.pack("hhqqq", fcntl.F_RDLCK, 0, 0, 1, 0))
restart = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
time.sleep(0.2)
assert restart.poll() is None and not os.path.exists("state")
lock.close()
sys.exit(restart.wait())' esn-apply --state state m.readout train.csv
    has_saved 500
}

@test "a tool whose save is killed says so, and saves by itself" {
    prepare
    start_stuck_save
    kill -KILL "$SAVER"
    eventually has_saved 60
    grep 'saving was killed.*going on' out.err
    run ! pgrep -P "$LIVE"
}

@test "a tool that cannot fork, or lacks the memory, saves by itself" {
    need_plain_build
    prepare
    cp "$BUILD/bin/esn-apply" .
    chmod -R a+rwX .
    # Root has no limit on processes.
    unforking=(prlimit --nproc=0 ./esn-apply)
    ((EUID != 0)) || unforking=(setpriv --reuid 65534 --regid 65534 --clear-groups "${unforking[@]}")
    start_live out "${unforking[@]}" --state state --state-every 1ms m.readout
    rows 1 30 train.csv >&7
    eventually has_saved 30
    exec 7>&-
    wait "$LIVE"

    rm state
    mkfifo stuck
    seq 15000 | sed 's/$/,1,1/; 1i id,u,y' >many.csv
    options=(-q --key id --adapt 0.99 --max-memory 24M --state state)
    esn-apply "${options[@]}" m.readout many.csv >/dev/null
    start_live out esn-apply "${options[@]}" --save stuck --state-every 1ms m.readout
    printf 'id,u,y\n15000,1,1\n' >&7
    eventually has_saved 15001
    run ! pgrep -P "$LIVE"
}

@test "a save that fails is reported and tried again, and only the last one is fatal" {
    prepare
    mkdir state.esn-new
    start_live out esn-apply -q --state state --state-every 5ms m.readout
    rows 1 30 train.csv >&7
    eventually grep -q '^esn-apply: state: cannot create.*(going on)$' out.err
    rmdir state.esn-new
    eventually has_saved 30
    mkdir state.esn-new
    sed -n 32p train.csv >&7
    exec 7>&-
    status=0
    wait "$LIVE" || status=$?
    [[ $status == 1 ]]
    has_lines 32 out
    has_saved 30
}

@test "esn-run and esn-watch can go on from a save between rows" {
    prepare
    rows 1 60 >first.csv
    for tool in 'esn-run m.spec' esn-watch; do
        rm -f state stopped
        $tool -q --key id --state stopped first.csv >/dev/null
        # shellcheck disable=SC2086 # a command
        start_live out $tool -q --key id --state state --state-every 1ms
        cat first.csv >&7
        eventually test -e state
        kill -KILL "$LIVE"
        wait "$LIVE" || (($? == 137))
        cmp <(rows 61 240 | $tool -q --key id --state state) <(rows 61 240 | $tool -q --key id --state stopped)
    done
}

@test "after 200 kills at random moments the checkpoint always opens" {
    prepare
    esn-signal tanks --rows 20000 | awk '{ print (NR == 1 ? "id" : NR % 50) "," $0 }' >long.csv
    inputs=()
    for _ in {1..200}; do inputs+=(long.csv); done
    esn-apply --key id --state state m.readout mixed.csv >/dev/null
    RANDOM=1
    for _ in {1..200}; do
        ln -f state before
        esn-apply -q --key id --state state --state-every 1ms m.readout "${inputs[@]}" >/dev/null 3>&- &
        while [[ state -ef before ]] && kill -0 $!; do sleep 0.001; done
        sleep "0.00$((RANDOM % 10))$((RANDOM % 10))"
        kill -KILL $!
        wait $! 2>/dev/null || (($? == 137))
        esn-info state >/dev/null
    done
    [[ $(esn-info --json state | jq .sequences) != 3 ]]
    esn-apply --key id --state state m.readout mixed.csv >/dev/null
    [[ $(echo state*) == 'state state.lock' ]]
}

@test "a foreign or damaged checkpoint is an error, and is left alone" {
    prepare
    esn-apply --key id --adapt 0.99 --state state m.readout mixed.csv >/dev/null
    cp state saved
    sed 1s/.*/id,v,w/ mixed.csv >other.csv
    train other other.csv '--inputs v' --target w --horizon 1
    refuses 1 'state: is a checkpoint of another spec' esn-apply --key id --state state other.readout other.csv
    refuses 1 'saved with --key "id"' esn-apply --state state m.readout mixed.csv
    refuses 1 'would lose' esn-run --key id --state state m.spec mixed.csv
    refuses 2 'need text' esn-apply --key id --adapt 0.99 --state state m.readout <(esn-run m.spec mixed.csv)
    cmp state saved
    for damage in 'head -c -9 saved' 'true' 'cat mixed.csv' 'cat m.spec'; do
        $damage >state
        refuses 1 '^esn-apply: state: ' esn-apply --key id --adapt 0.99 --state state m.readout mixed.csv
        $damage | cmp - state
    done
}

@test "SIGHUP loads a retrained readout, and keeps the old one if the new one is bad" {
    prepare
    esn-run m.spec train.csv >states
    esn-fit -q --target y --horizon 1,3 --washout 10 --ridge 50 states >new.readout
    esn-fit -q --target y --horizon 2 --washout 10 states >horizon.readout
    sed 1s/u/v/ train.csv >other.csv
    train other other.csv '--inputs v,y' --target y --horizon 1,3
    head -c 999 new.readout >cut.readout
    cp m.readout live.readout
    start_live out esn-apply live.readout
    sed -n 1,21p train.csv >&7
    eventually has_lines 21 out
    count=0
    for readout in cut other horizon new; do
        cp $readout.readout live.readout
        kill -HUP "$LIVE"
        eventually has_lines $((++count)) out.err
        sed -n "$((21 + count))p" train.csv >&7
        eventually has_lines $((21 + count)) out
    done
    [[ $(grep -c 'keeping the old readout' out.err) == 3 ]]
    cmp out <(esn-apply m.readout train.csv | sed -n 1,24p && esn-apply new.readout train.csv | sed -n 25p)
}

@test "SIGHUP with the same readout costs --adapt nothing" {
    prepare
    start_live out esn-apply --adapt 0.99 m.readout
    rows 1 100 train.csv >&7
    eventually has_lines 101 out
    kill -HUP "$LIVE"
    eventually has_lines 1 out.err
    sed -n 102,201p train.csv >&7
    eventually has_lines 201 out
    rows 1 200 train.csv | esn-apply --adapt 0.99 m.readout | cmp - out
}

@test "a stream with keys may follow one without" {
    prepare
    esn-run m.spec k0.csv >plain
    esn-run --key id m.spec mixed.csv >keyed
    esn-fit -q --target y --horizon 2 --washout 5 plain keyed >readout
    [[ $(esn-info --json readout | jq .rows) == $((60 + 240 - 4 * 7)) ]]
    esn-apply --interval 0.9 m.readout plain keyed | sed 2,61d | cmp - <(esn-apply --interval 0.9 m.readout keyed)
}

@test "a file that a signal cuts short is not a success" {
    prepare
    esn-signal tanks --rows 100000 >long.csv
    mkfifo out
    for tool in 'esn-apply m.readout' 'esn-run m.spec'; do
        $tool long.csv >out 2>message 3>&- &
        { head -c 100000 && kill $! && cat; } <out >/dev/null
        status=0
        wait $! || status=$?
        [[ $status == 1 && $(<message) == *'long.csv: interrupted before its end'* ]]
    done
}

@test "an empty input costs a checkpoint nothing" {
    prepare
    esn-run --key id --state state m.spec mixed.csv /dev/null >/dev/null
    esn-run --key id --state state m.spec /dev/null k0.csv <(echo) >/dev/null
    [[ $(esn-info --json state | jq -c '[.sequences, .rows]') == '[3,300]' ]]
}

@test "SIGHUP does not wait for a readout that came through a pipe" {
    prepare
    mkfifo pipe
    cat m.readout >pipe 3>&- &
    start_live out esn-apply pipe
    rows 1 20 train.csv >&7
    eventually has_lines 21 out
    kill -HUP "$LIVE"
    eventually grep -q 'only a regular file.*keeping the old readout' out.err
    sed -n 22p train.csv >&7
    eventually has_lines 22 out
}

@test "--adapt resumes exactly when it saves over its own readout, and afresh from a retrained one" {
    prepare
    cp m.readout own
    options=(--adapt 0.99 --state state --save own own)
    { rows 1 200 train.csv | esn-apply "${options[@]}" && rows 201 500 train.csv | esn-apply "${options[@]}" | sed 1d; } |
        cmp - <(esn-apply --adapt 0.99 m.readout train.csv)
    for horizons in 1,3 2; do
        esn-run m.spec train.csv | esn-fit -q --target y --horizon $horizons --ridge 5 >own
        esn-apply "${options[@]}" train.csv 2>&1 >/dev/null | grep 'the readout is new'
    done
}
