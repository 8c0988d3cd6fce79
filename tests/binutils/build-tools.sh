#!/usr/bin/env bash
# Builds the SPU assembler, linker and objdump from Debian's binutils-source into the folder given.
set -euo pipefail

cache=$1
[ -x "$cache/bin/spu-objdump" ] && exit 0

tarballs=(/usr/src/binutils/binutils-*.tar.xz)
if [ ! -f "${tarballs[0]}" ]; then
    echo "$0: install Debian's binutils-source package first ('make deps-dev' does)" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "Building the SPU binutils into $cache; this takes about three minutes, once."
tar -xf "${tarballs[0]}" -C "$work" --strip-components=1
mkdir "$work/build"
cd "$work/build"
unset MAKEFLAGS MFLAGS CC CFLAGS LDFLAGS
if ! { ../configure --target=spu --disable-nls --disable-werror --disable-gprofng --disable-plugins \
    --without-zstd --without-debuginfod CFLAGS=-O2 MAKEINFO=true &&
    make -j"$(nproc)" MAKEINFO=true all-gas all-ld all-binutils; } >log 2>&1; then
    tail -n 30 log >&2
    exit 1
fi
mkdir -p "$cache/bin"
cp gas/as-new "$cache/bin/spu-as"
cp ld/ld-new "$cache/bin/spu-ld"
cp binutils/strip-new "$cache/bin/spu-strip"
cp binutils/ar "$cache/bin/spu-ar"
cp binutils/objcopy "$cache/bin/spu-objcopy"
cp binutils/objdump "$cache/bin/spu-objdump" # last: it marks the cache as complete
