#!/bin/sh
# Runs the BLAS examples at small sizes, from the build folder. Each checks its own answer.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# The lower triangle of a chain of springs, each of which is also tied to the ground by $2.
springs() {
    awk -v n="$1" -v ground="$2" 'BEGIN {
        print "%%MatrixMarket matrix coordinate real symmetric"
        print n, n, 2 * n - 1
        for (i = 1; i <= n; i++) print i, i, 2 + ground
        for (i = 2; i <= n; i++) print i, i - 1, -1
    }' >"$folder/springs.mtx"
}

examples/adaptive_optics 130 250 50
examples/lanczos 20
for order in 1 500; do
    springs "$order" 0.01
    examples/conjugate_gradients "$folder/springs.mtx"
done

# This one is singular.
springs 2 -1
if examples/conjugate_gradients "$folder/springs.mtx" 2>"$folder/said"; then exit 1; fi
grep 'positive definite' "$folder/said"
