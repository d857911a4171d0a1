#!/bin/sh
# What ranks.sh and gpus.sh share; they source it. It sets `program` from their first argument, or
# else to the check_pleiad beside them or in the build folder that they run in.
here=$(dirname "$0")
program=${1:-$here/check_pleiad}
[ $# -gt 0 ] || [ -x "$program" ] || program=tests/check_pleiad
program=$(realpath -e "$program") || exit 1
failures=0

fail() {
    echo "FAIL: $*"
    failures=$((failures + 1))
}

# limit SECONDS: scaled as Check scales its own time limits.
limit() { awk "BEGIN { print $1 * ${CK_TIMEOUT_MULTIPLIER:-1} }"; }

# on_ranks SECONDS COUNT MACHINE [NAME=VALUE...]: runs the program on ranks of this machine.
# The status is 124 if they hang.
on_ranks() {
    seconds=$(limit "$1") count=$2 machine=$3
    shift 3
    echo "== $machine: $count ranks $*"
    env PLEIAD_TEST_MACHINE="$machine" OMPI_MCA_mpi_yield_when_idle=1 "$@" timeout -k 10 "$seconds" \
        "$here/../support/mpirun-here" -np "$count" "$program" </dev/null
}

finish() { exit $((failures > 0)); }
