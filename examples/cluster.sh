#!/bin/sh
# For `make check`: runs the examples that span ranks on three of this machine, from the build.
set -eu

on_three_ranks() {
    timeout -k 10 120 "${MPIRUN:-mpirun}" --allow-run-as-root --oversubscribe --bind-to none \
        --mca btl self,vader --mca mpi_yield_when_idle 1 -np 3 "$@"
}

on_three_ranks examples/cluster

report=$(on_three_ranks -x PLEIAD_CLUSTER=1 examples/demo)
echo "$report"
echo "$report" | grep -q 'on rank 2'
test "$(echo "$report" | grep -c 'checked:')" = 3

on_three_ranks -x PLEIAD_CLUSTER=1 examples/wavefront
[ ! -x examples/cholesky ] || on_three_ranks -x PLEIAD_CLUSTER=1 examples/cholesky 500 64

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
on_three_ranks -x PLEIAD_CLUSTER=1 examples/heat_3d 0 20 "$folder"
examples/heat_3d 20 30 "$folder"
on_three_ranks -x PLEIAD_CLUSTER=1 examples/heat_3d 30 50 "$folder"
on_three_ranks -x PLEIAD_CLUSTER=1 examples/closed_loop
on_three_ranks -x PLEIAD_CLUSTER=1 examples/preconditioned
on_three_ranks -x PLEIAD_CLUSTER=1 examples/schroedinger
