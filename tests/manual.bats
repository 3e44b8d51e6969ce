#!/usr/bin/env bats
# The README, the manual and --help say what the tools do.
load common

# The examples feed head, whose early exit is no fault.
run_examples() {
    mkdir "$1"
    (cd "$1" && bash -eu -o pipefail -c "head() { command head \"\$@\" && cat >/dev/null; }; $2" </dev/null >out 2>err) || {
        echo "$1:"
        cat "$1/err"
        return 1
    }
}

@test "the manual's examples run" {
    for page in "$ROOT"/man/*.[157]; do
        script=$(awk '/^\.Sh/ { examples = $2 == "EXAMPLES" } /^\.Ed/ { literal = 0 } examples && literal
            /^\.Bd -literal/ { literal = 1 }' "$page" | sed 's/\\&//g; s/\\-/-/g; s/\\(aq/'\''/g; s/\\e/\\/g')
        [[ -n $script || $page != *.1 ]]
        run_examples "$(basename "$page")" "$script"
    done
}

@test "the README's examples run" {
    # shellcheck disable=SC2016 # Markdown fences
    script=$(awk '/^```/ { first = $0 == "```sh"; ours = 0; next } first { ours = /^esn-/; first = 0 } ours' "$ROOT/README.md")
    [[ $script == *esn-score* ]]
    run_examples readme "$script"
}

@test "the example in each --help runs" {
    for tool in "$BUILD"/bin/*; do
        script=$("$tool" --help | sed -n '/^Example:/,/^$/s/^  //p')
        [[ $script == *"${tool##*/}"* ]]
        run_examples "${tool##*/}" "$script"
    done
}

@test "every option is in the manual, and every option of a synopsis exists" {
    for tool in "$BUILD"/bin/*; do
        page=$ROOT/man/${tool##*/}.1
        "$tool" --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p' >options
        while read -r option; do
            cat "$page" "$ROOT/man/esn.7" "$ROOT"/man/esn-{text,time}.5 | grep -E "^\..*Fl( .*)? -$option( |$)" >/dev/null ||
                { echo "$page lacks --$option" && false; }
        done <options
        sed -n '/^\.Sh SYNOPSIS/,/^\.Sh DESC/s/.*Fl -\([a-z-]*\).*/\1/p' "$page" >promised
        run ! grep -vxFf options promised
    done
}

@test "every page is in the README, and every page that is referred to exists" {
    cd "$ROOT"
    for page in man/*.[157]; do
        grep -F "($page)" README.md
    done
    pages=$({
        sed -n 's/^\..*Xr \(esn[a-z-]*\) \([0-9]\).*/\1(\2)/p' man/*.[157]
        grep -rIohE '\besn(-[a-z]+)?\([157]\)' README.md man lib tools
    } | sort -u | tr '(' . | tr -d ')')
    [[ $pages == *esn-recipes.7* ]]
    for page in $pages; do
        ls "man/$page"
    done
}

@test "every tool has a version, and takes bad usage as status 2" {
    for tool in "$BUILD"/bin/*; do
        [[ $("$tool" --version) =~ ^${tool##*/}\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
        refuses 2 'unknown option "--quie".*usage: ' "$tool" --quie
        refuses 2 'needs a value' "$tool" --output
        refuses 2 'takes no value' "$tool" --quiet=1
    done
    for value in '' 0 -1 1.5 3x 99999999999999999999999; do
        refuses 2 '--units: .*whole number' esn-gen --inputs u --units "$value"
    done
    for value in '' 1,,2 5-2 1- x 100001; do
        refuses 2 '--horizon: ' esn-fit --target y --horizon "$value"
    done
    refuses 2 'ESN_KERNEL' env ESN_KERNEL=quick esn-signal tanks
    esn-gen -qn7 --inputs=u -s 3 -o - | cmp - <(esn-gen --units 7 --inputs u --seed 3)
}

@test "make demo trains, scores and plots" {
    run -0 "$ROOT/tools/scripts/demo" demo
    [[ $output == *'$ esn-tune'*MASE*'2024-04-10T00:00:00,1,'*'$ esn-plot'*'forecast from'* ]]
}
