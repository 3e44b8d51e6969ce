# Shared by the scripts that make a release.

die() {
    echo "$(basename "$0"): $1" >&2
    exit 1
}

debian_architecture() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) die "there is no release for $1; set DIST_ARCHS to x86_64, aarch64 or both" ;;
    esac
}
