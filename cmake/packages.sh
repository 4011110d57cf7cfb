# Sourced by the set-up scripts: the system packages that each needs, and how to get them.
# GCC 16 and CMake 4.4 must be there already, since Debian 12 has only older ones.

build_packages="libc6-dev make pkg-config libopenblas-dev libarchive-dev libutf8proc-dev
    libxxhash-dev libisal-dev libbz2-dev liblzma-dev libzstd-dev libcsv-dev libjson-c-dev"
corpus_packages="python3 dict-gcide dict-wn"
test_packages="libcmocka-dev python3 python3-numpy fasttext libopenblas0-pthread libopenblas0-openmp
    libopenblas0-serial libopenmpi-dev openmpi-bin zstd zip xz-utils bzip2 locales clang-22
    libclang-rt-22-dev git golang-go libsqlite3-dev
    dpkg-dev file procps groff-base abigail-tools"
if [ "$(uname -m)" = x86_64 ]; then
    test_packages="$test_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
fi
lint_packages="clang-format-22 clang-tidy-22"
ci_packages="ninja-build"

# Installs those of its arguments that are missing. Without apt, it can only name them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages:" "$@" >&2
        return
    fi
    missing=
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing" >&2
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get -qq update || true # A broken source matters only if the next step fails.
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends $missing >/dev/null
}
