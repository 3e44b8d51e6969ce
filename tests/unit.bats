#!/usr/bin/env bats
load common

@test "every C unit test passes" {
    local failed=()
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c)
        echo "$name:"
        "$BUILD/unit/$name" || failed+=("$name")
    done
    echo "failed: ${failed[*]}"
    ((${#failed[@]} == 0))
}
