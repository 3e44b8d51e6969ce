# Loaded by the tests of `make test-dist`, which has made the release by then.
load ../common

DIST=$BUILD/dist

# unpack ARCH: prints the folder of that tarball's tools.
unpack() {
    tar -xzf "$DIST"/esn-*-linux-"$1".tar.gz
    echo "$PWD"/esn-*-linux-"$1"/bin
}
