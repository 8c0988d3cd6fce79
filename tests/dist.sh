#!/usr/bin/env bash
# Unpacks the tarball given away from the tree, then builds, installs and uses it.
set -euo pipefail
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "0 passed, 1 failed"' ERR

tar -x -z -f "$1" -C "$work"
make --silent -j"$(nproc)" -C "$work"/spu-timing-* install PREFIX="$work/prefix"
cp "$work"/spu-timing-*/samples/compiled/saxpy.s "$work"
rm -r "$work"/spu-timing-*

make --silent -C "$work" -f prefix/share/spu-timing/spu-timing.mk saxpy.s.summary saxpy.s.timing.html >"$work/summary"
grep -q '^One pass: *115 cycles' "$work/summary"
grep -q '</html>' "$work/saxpy.s.timing.html"
echo "1 passed, 0 failed"
