#!/bin/sh
# For `make check`: runs the examples that span ranks on three of this machine, from the build.
set -eu

on_three_ranks() {
    PLEIAD_CLUSTER=1 timeout -k 10 120 "$(dirname "$0")/../tests/support/mpirun-here" -np 3 "$@"
}

on_three_ranks examples/cluster
[ ! -x examples/rods ] || on_three_ranks examples/rods

report=$(on_three_ranks examples/demo)
echo "$report"
echo "$report" | grep -q 'on rank 2'
test "$(echo "$report" | grep -c 'checked:')" = 5

on_three_ranks examples/wavefront
[ ! -x examples/cholesky ] || on_three_ranks examples/cholesky 500 64

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
on_three_ranks examples/heat_3d 0 20 "$folder"
examples/heat_3d 20 30 "$folder"
on_three_ranks examples/heat_3d 30 50 "$folder"
on_three_ranks examples/closed_loop
on_three_ranks examples/preconditioned
on_three_ranks examples/schroedinger
