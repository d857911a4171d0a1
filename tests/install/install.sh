#!/usr/bin/env bash
# Installs from a clone of the last commit, deletes the source, and uses what is left. ./bootstrap
# must have built the tree; its options and its StarPU are reused.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD scratch=$(mktemp -d)
source=$scratch/source
trap 'rm -rf "$scratch"' EXIT

git clone -q "file://$root" "$source"
# A copy, which is deleted with the source, stands in for another build of StarPU.
for recipe in .deps/starpu-*/recipe; do
    [ -f "$recipe" ] || continue
    cp -a --parents "$(dirname "$recipe")" "$source"
    sed -i "s|$root/.deps/|$source/.deps/|" "$source/$(dirname "$recipe")"/prefix/lib/pkgconfig/*.pc
done

mapfile -t options <build/bootstrap.options
CCACHE_BASEDIR=$source "$source/bootstrap" install "$scratch/prefix" "${options[@]}" \
    >"$scratch/log" 2>&1 || { tail -n 40 "$scratch/log" && exit 1; }
rm -rf "$source"
tests/install/use.sh "$scratch/prefix"
