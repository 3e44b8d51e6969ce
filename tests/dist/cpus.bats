#!/usr/bin/env bats
load release

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$ROOT/tests/dist/workload" native "$BUILD/bin"
}

# same_bytes ARCH EMULATOR...: that release writes what this machine's own build does.
same_bytes() {
    "$ROOT/tests/dist/workload" emulated "$(unpack "$1")" "${@:2}"
    diff -r --brief "$BATS_FILE_TMPDIR/native" emulated
    [[ $(find emulated -type f -size +0 | wc -l) -gt 100 ]]
}

# kernel_is NAME COMMAND...: the tool's message for an unknown kernel names the one that it chose.
kernel_is() {
    ESN_KERNEL=none refuses 2 "reference or $1" "${@:2}" --inputs u
}

@test "aarch64 writes the same bytes" {
    same_bytes aarch64 qemu-aarch64 -cpu cortex-a53
}

@test "x86-64 without AVX2 writes the same bytes" {
    kernel_is sse2 qemu-x86_64 -cpu qemu64 "$(unpack x86_64)/esn-gen"
    same_bytes x86_64 qemu-x86_64 -cpu qemu64
}

@test "aarch64 chooses NEON, and its kernels multiply whole vectors" {
    kernel_is neon qemu-aarch64 "$(unpack aarch64)/esn-gen"
    for kernel in step_f32_baseline:4s step_f64_baseline:2d dense_baseline:2d; do
        aarch64-linux-gnu-objdump -d "$BUILD/aarch64/obj/kernels/${kernel%:*}.o" >listing
        grep -qE "fmul\s+v[0-9]+\.${kernel#*:}" listing
    done
}
