#!/usr/bin/env bats
# One test for each program in tests/unit. bats 1.8 cannot make tests in a loop, so they are listed.
load common

unit() {
    run "$BUILD/unit/$BATS_TEST_DESCRIPTION"
    ((status != 77)) || skip "${lines[-1]}"
    echo "$output"
    ((status == 0))
}

@test "every program in tests/unit is listed below" {
    diff <(sed -n 's/^@test "\(.*\)" { unit; }$/\1/p' "$BATS_TEST_FILENAME" | sort) \
        <(basename -s .c "$ROOT"/tests/unit/*.c | sort)
}

@test "activation" { unit; }
@test "adaptation" { unit; }
@test "arena" { unit; }
@test "base" { unit; }
@test "cholesky" { unit; }
@test "classic_kinds" { unit; }
@test "damage" { unit; }
@test "dense" { unit; }
@test "downdate" { unit; }
@test "elementary" { unit; }
@test "loop_net" { unit; }
@test "paper_kinds" { unit; }
@test "parallel" { unit; }
@test "random" { unit; }
@test "recipe" { unit; }
@test "solve" { unit; }
@test "step_kernels" { unit; }
@test "sums" { unit; }
@test "sums_body" { unit; }
@test "text_corpus" { unit; }
@test "text_delimited" { unit; }
@test "text_named" { unit; }
@test "text_number" { unit; }
@test "text_stream" { unit; }
@test "text_times" { unit; }
@test "tuning" { unit; }
