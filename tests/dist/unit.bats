#!/usr/bin/env bats
load release

@test "every C unit test passes on aarch64" {
    skipped=
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c)
        run qemu-aarch64 -cpu cortex-a53 "$BUILD/aarch64/unit/$name"
        echo "$name: $output"
        ((status == 0 || status == 77))
        ((status == 0)) || skipped+="$name: ${lines[-1]}; "
    done
    [[ -z $skipped ]] || skip "${skipped}the rest passed"
}
