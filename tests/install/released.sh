#!/usr/bin/env bash
# Builds the examples of each earlier release against its own headers, and runs them with the library
# in build/. Then it does the same with today's headers. It needs the history.
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly releases=(4503afb)
root=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for release in "${releases[@]}"; do
    git cat-file -e "$release" 2>/dev/null || { echo "Skipped: this clone lacks $release" && continue; }
    mkdir "$work/$release"
    git archive "$release" include examples | tar -x -C "$work/$release"
    printf '%%%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n' >"$work/a.mtx"
    for headers in "$work/$release/include" "$root/include"; do
        for source in "$work/$release"/examples/*.c; do
            name=$(basename "$source" .c) compiler=cc launch=() arguments=()
            case $name in
            cluster) compiler=mpicc launch=(tests/support/mpirun-here -np 2) ;;
            conjugate_gradients) arguments=("$work/a.mtx") ;;
            adaptive_optics) arguments=(40 60 50) ;;
            esac
            $compiler -std=c11 -O1 -D_GNU_SOURCE -I"$headers" "$source" -Lbuild/.libs \
                -Wl,-rpath,"$root/build/.libs" -lpleiad -lm -o "$work/program"
            timeout -k 10 120 "${launch[@]}" "$work/program" "${arguments[@]}" >/dev/null ||
                { echo "$name of $release fails, built against $headers" && exit 1; }
        done
    done
    echo "The examples of $release run"
done
