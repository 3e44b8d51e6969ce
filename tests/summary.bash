# shellcheck shell=bash
# figure KEY [FILE]: one value from the JSON of esn-check or esn-bound, which has a key to a line.
figure() {
    sed -n "s/^  \"$1\": //p" "${2:--}" | sed 's/,$//' | grep .
}
