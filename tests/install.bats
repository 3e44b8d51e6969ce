#!/usr/bin/env bats
load common

# The tools are built already, perhaps with other flags, so make must leave them alone.
make_goal() {
    MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

# completes SHELL: reads lines of "what is typed|the arguments after Tab".
completes() {
    local typed
    cat >cases
    mapfile -t typed < <(cut -d '|' -f 1 cases)
    make_goal install PREFIX="$PWD/prefix"
    touch river.csv 'wet year.csv'
    "$PYTHON" "$ROOT/tests/install/press_tab.py" "$1" "$PWD/prefix/share" "${typed[@]}" >got
    cut -d '|' -f 2 cases | diff - got
}

completion_cases() {
    cat <<'END'
esn-gen --kind uni|--kind universal
esn-gen --kind=uni|--kind=universal
esn-gen --activation leaky-|--activation leaky-relu
esn-gen --calibrate riv|--calibrate river.csv
esn-gen --calibrate=riv|--calibrate=river.csv
esn-gen -c riv|-c river.csv
esn-gen --units riv|--units riv
esn-gen --units=riv|--units=riv
esn-fit --target y --classi|--target y --classify
esn-apply --quiet wet|--quiet wet year.csv
esn-export --completion z|--completion zsh
END
}

@test "install honours DESTDIR and PREFIX under any umask, and uninstall takes only what it put" {
    local stage="$PWD/a stage"
    mkdir -p "$stage/opt/bin"
    touch "$stage/opt/bin/esn-mine"
    chmod -R a+rX "$stage"
    (umask 077 && make_goal install DESTDIR="$stage" PREFIX=/opt)
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        [[ $("$stage/opt/bin/$tool" --version) == "$tool "* ]]
        bash -n "$stage/opt/share/bash-completion/completions/$tool"
        zsh -n "$stage/opt/share/zsh/site-functions/_$tool"
    done
    for page in "$ROOT"/man/*.[157]; do
        cmp "$page" "$stage/opt/share/man/man${page##*.}/${page##*/}"
    done
    [[ ! -d $ROOT/man/examples ]] || diff -r "$ROOT/man/examples" "$stage/opt/share/doc/esn/examples"
    [[ -z $(find "$stage" ! -perm -444 -o -type d ! -perm -555) ]]

    make_goal uninstall DESTDIR="$stage" PREFIX=/opt
    [[ $(find "$stage" -type f -o -name esn) == "$stage/opt/bin/esn-mine" ]]
}

@test "a tilde in PREFIX means the home folder" {
    # shellcheck disable=SC2088 # as zsh and dash pass it
    HOME=$PWD make_goal install PREFIX='~/.local'
    [[ -x .local/bin/esn-apply ]]
}

@test "Tab completes options, choices and files in bash" {
    completion_cases | completes bash
}

@test "Tab completes options, choices and files in zsh" {
    completion_cases | completes zsh
}

@test "every tool is static and small" {
    [[ -z ${ESN_SANITIZED:-} ]] || skip "the sanitizers need shared libraries"
    for source in "$ROOT"/tools/*.c; do
        tool=$BUILD/bin/$(basename "$source" .c)
        static_and_small "$tool"
    done
}

@test "a compiler that arrives during the build, as with 'make deps test', makes the same code" {
    local objects=(obj/lib/text/cells.o obj/lib/tune/tuner.o)
    command -v musl-gcc || skip "musl-gcc is missing"
    # The first build has to fetch its compiler, and the second finds it there.
    for pass in first second; do
        MAKEFLAGS='' make -s -C "$ROOT" BUILD="$PWD/$pass" CC="$PWD/cc" CFLAGS=-O2 \
            --eval "$PWD/$pass/include/sodium.h: | $PWD/cc" \
            --eval "$PWD/cc: ; ln -s $(command -v musl-gcc) $PWD/cc" "${objects[@]/#/$PWD/$pass/}"
    done
    for object in "${objects[@]}"; do
        cmp "first/$object" "second/$object"
    done
}
