#!/usr/bin/env bats
load release

@test "every C unit test passes on aarch64" {
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c)
        echo "$name:"
        qemu-aarch64 -cpu cortex-a53 "$BUILD/aarch64/unit/$name"
    done
}
