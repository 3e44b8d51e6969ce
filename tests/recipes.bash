# For the tests that run esn-recipes(7) against real servers. Load it after common.

# recipe NAME: prints the block that follows the comment '.\" recipe: NAME' in the page.
recipe() {
    awk -v name="$1" '
        $2 == "recipe:" && $3 == name { found = 1; getline; next }
        found && $0 == ".Ed" { exit }
        found { print }
        END { exit !found }' "$ROOT/man/esn-recipes.7" | sed 's/\\&//g; s/\\e/\\/g'
}

# follow NAME: runs it. Its variables come from the environment.
follow() {
    local text
    text=$(recipe "$1") && bash -eu -c "$text"
}

PATH=$PATH:/usr/sbin

need() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        [[ -n ${CI:-} ]] || skip "$program is missing"
        echo "$program is missing: run 'make deps test test-cluster'"
        return 1
    done
}

# free_ports N: prints that many, all different.
free_ports() {
    "$PYTHON" -c '
import socket, sys
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(each.getsockname()[1] for each in held))' "$1"
}

listens() {
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# start COMMAND...: in the background, as $started, in a process group that teardown ends.
start() {
    set -m
    "$@" 3>&- &
    started=$!
    set +m
    groups+=("-$started")
}

teardown() {
    ((${#groups[@]} == 0)) || kill -KILL -- "${groups[@]}" 2>/dev/null || true
    wait 2>/dev/null
}

# ends STATUS PID: waits for a process that was started here.
ends() {
    local status=0
    eventually is_gone "$2" || return
    wait "$2" || status=$?
    holds "$status == $1"
}

is_gone() {
    ! kill -0 "$1" 2>/dev/null
}

# difference A B: between the last columns of two CSV files, relative to the size of A's.
difference() {
    paste -d , <(sed 's/.*,//' "$1") <(sed 's/.*,//' "$2") | awk -F , '
        function size(x) { return x < 0 ? -x : x }
        $1 !~ /^-?[0-9]/ || $2 !~ /^-?[0-9]/ { if ($1 != $2) unlike = 1; next }
        { count++; total += size($1); if (size($1 - $2) > most) most = size($1 - $2) }
        END { if (unlike || !count) print "nan"; else print most / (total / count) }'
}
