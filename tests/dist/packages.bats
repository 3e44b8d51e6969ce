#!/usr/bin/env bats
load release

HOST=$(uname -m)

# pipeline FOLDER BINARIES: runs the README's pipeline there, with no other esn tools in reach.
pipeline() {
    mkdir "$1"
    (cd "$1" && env -i PATH="$2:/usr/bin:/bin" bash -euo pipefail "$BATS_FILE_TMPDIR/pipeline.sh" >stdout)
}

# trains_and_predicts BINARIES: the pipeline prints and leaves what it does with the checkout's tools.
trains_and_predicts() {
    [[ -x $1/esn-apply ]]
    pipeline result "$1"
    diff -r "$BATS_FILE_TMPDIR/expected" result
    rm -r result
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    awk '$0 == "```sh" { getline; inside = /^esn-signal tanks/ } inside && $0 == "```" { exit } inside' \
        "$ROOT/README.md" >pipeline.sh
    grep -q esn-apply pipeline.sh
    pipeline expected "$BUILD/bin"
}

@test "the checksums cover a tarball and a package for each architecture" {
    cd "$DIST"
    [[ $(sha256sum --check --strict SHA256SUMS | grep -cE '(x86_64|aarch64)\.tar\.gz: OK|(amd64|arm64)\.deb: OK') == 4 ]]
}

@test "each tarball holds every tool, static and small, and the licences" {
    for target in x86_64:X86-64 aarch64:AArch64; do
        bin=$(unpack "${target%:*}")
        for source in "$ROOT"/tools/*.c; do
            tool=$bin/$(basename "$source" .c)
            readelf -h "$tool" | grep "Machine:.*${target#*:}"
            static_and_small "$tool"
        done
        doc=$bin/../share/doc/esn
        cmp "$ROOT/LICENSE" "$doc/LICENSE"
        grep -q 'Rich Felker' "$doc/licenses/musl"
        grep -q 'Frank Denis' "$doc/licenses/libsodium"
        grep -q 'No Weakening of GCC Copyleft' "$doc/licenses/libgcc"
    done
}

@test "the tarball runs the README's pipeline" {
    trains_and_predicts "$(unpack "$HOST")"
}

@test "the Debian package is whole, and runs the README's pipeline" {
    package=$(echo "$DIST"/esn_*_"$(dpkg --print-architecture)".deb)
    [[ "esn-gen $(dpkg-deb --field "$package" Version)" == "$(esn-gen --version)"* ]]
    dpkg-deb --raw-extract "$package" root
    (cd root && md5sum --quiet --check DEBIAN/md5sums)
    [[ -z $(dpkg-deb --contents "$package" | awk '$2 != "root/root"') ]]
    zcmp root/usr/share/man/man1/esn-apply.1.gz "$ROOT/man/esn-apply.1"
    [[ -s root/usr/share/zsh/vendor-completions/_esn-apply ]]
    grep -q 'Frank Denis' root/usr/share/doc/esn/copyright
    trains_and_predicts "$PWD/root/usr/bin"
}

@test "esn-apply and one readout work alone in an empty chroot" {
    esn-signal tanks >data.csv
    esn-gen --inputs u --calibrate data.csv >spec
    mkdir jail
    esn-run spec data.csv | esn-fit --target y >jail/readout
    cp "$(unpack "$HOST")/esn-apply" jail
    local as_root=()
    [[ $EUID == 0 ]] || as_root=(unshare -r)
    PATH=$PATH:/usr/sbin "${as_root[@]}" chroot jail /esn-apply --interval 0.9 /readout <data.csv >got
    esn-apply --interval 0.9 jail/readout data.csv | cmp - got
}

@test "a clone in another folder, later and under another umask, releases the same bytes and installs" {
    # The working tree, committed at the date of its HEAD, so that edits are tested too.
    mkdir origin
    git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
        tar -C "$ROOT" --null --ignore-failed-read -T - -c | tar -C origin -x
    git -C origin init -q
    git -C origin add .
    GIT_COMMITTER_DATE=$(git -C "$ROOT" log -1 --format=%cI) \
        git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
        commit -q -m snapshot

    umask 077
    git clone -q "file://$PWD/origin" clone
    env -u BUILD -u ESN_BUILD MAKEFLAGS= TZ=Asia/Tokyo make -s -C clone -j "$(nproc)" install dist \
        PREFIX="$PWD/prefix" DIST_SYSROOTS="$ESN_SYSROOTS" >log
    diff "$DIST/SHA256SUMS" clone/build/dist/SHA256SUMS
    [[ -z $(git -C clone status --porcelain) ]]
    trains_and_predicts "$PWD/clone/build/bin"
    rm -rf clone origin
    trains_and_predicts "$PWD/prefix/bin"
}
