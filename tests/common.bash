# Loaded by every .bats file. Each test runs in an empty folder, with the built tools on PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${ESN_BUILD:-$ROOT/build}
PYTHON=${ESN_PYTHON:-/usr/bin/python3}
export ESN_BUILD=$BUILD ROOT BUILD PYTHON PATH="$BUILD/bin:$PATH"
export LC_ALL=C.UTF-8 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    jobs -p | xargs -r kill -KILL 2>/dev/null || true
}

need_corpus() {
    [[ -n ${ESN_CORPUS:-} ]] || skip "ESN_CORPUS is not set"
}

# oracle NAME ARGS...: runs tests/oracle/NAME.py.
oracle() {
    "$PYTHON" "$ROOT/tests/oracle/$1.py" "${@:2}"
}

# refuses STATUS PATTERN COMMAND...: it exits with STATUS, and stderr matches the regex.
refuses() {
    local status=0 message
    message=$("${@:3}" 2>&1 >/dev/null) || status=$?
    [[ $status == "$1" && $message =~ $2 ]] && return
    echo "wanted status $1 and /$2/, but got $status and: $message"
    return 1
}

# holds EXPRESSION: an awk condition on numbers, such as "$error < 0.1".
holds() {
    [[ $1 != *nan* && $1 != *null* && $1 != *None* ]] && awk "BEGIN { exit !($1) }" && return
    echo "does not hold: $1"
    return 1
}

# static_and_small TOOL: esn-apply, which is the whole of a deployment, has the tighter limit.
static_and_small() {
    local limit=750000
    [[ $1 != */esn-apply ]] || limit=600000
    readelf -d "$1" | grep 'no dynamic section'
    holds "$(wc -c <"$1") < $limit"
}

# eventually COMMAND...: retries for up to ten seconds.
eventually() {
    for _ in {1..500}; do
        "$@" && return
        sleep 0.02
    done
    echo "never succeeded: $*"
    return 1
}

# train NAME DATA 'GEN OPTIONS' FIT_OPTION...: makes NAME.spec and NAME.readout, small and quickly.
train() {
    local gen
    read -ra gen <<<"$3"
    esn-gen -q --units 30 --taps 3 --calibrate "$2" "${gen[@]}" >"$1.spec"
    esn-run -q "$1.spec" "$2" | esn-fit -q --washout 10 "${@:4}" >"$1.readout"
}

# has_lines COUNT FILE
has_lines() {
    (($(wc -l <"$2") >= $1))
}

# start_live OUTPUT COMMAND...: runs it in the background, as $LIVE, on what is written to fd 7.
start_live() {
    rm -f live.fifo
    mkfifo live.fifo
    : >"$1"
    "${@:2}" <live.fifo >"$1" 2>"$1.err" 3>&- &
    # shellcheck disable=SC2034 # for the caller
    LIVE=$!
    exec 7>live.fifo
}

need_plain_build() {
    [[ -z ${ESN_SANITIZED:-} ]] || skip "sanitizers change sizes"
}
