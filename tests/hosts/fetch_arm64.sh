#!/bin/sh
# Usage: fetch_arm64.sh FOLDER
# Unpacks this system's arm64 builds of our dependencies into FOLDER, for the tests under qemu.
# apt works in a private state, so the system gains no architecture and no package.
set -eu

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/archives/partial"
touch "$state/status"

private_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Dir::Cache="$state" \
        -o Dir::State="$state" -o Dir::State::status="$state/status" "$@"
}

private_apt update || true # A source without arm64 matters only if the next step fails.
private_apt install --download-only --no-install-recommends \
    libopenblas-serial-dev libarchive-dev libutf8proc-dev libxxhash-dev libcmocka-dev \
    libisal-dev libbz2-dev liblzma-dev libzstd-dev libcsv-dev libjson-c-dev
rm -f "$state"/archives/libc6-dev_*.deb # The cross compiler has its own.
for package in "$state"/archives/*.deb; do
    dpkg -x "$package" "$state/root"
done
mv "$state/root" "$1"
touch "$1"
