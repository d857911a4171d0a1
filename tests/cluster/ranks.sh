#!/bin/sh
# Runs the tests of clusters on 2 and 3 ranks. Usage: ranks.sh [CHECK_PLEIAD]
# The variables listed in main.c apply, and RANKS chooses other numbers of ranks.
set -u
# shellcheck source=tests/support/launch.sh
. "$(dirname "$0")/../support/launch.sh"

for ranks in ${RANKS:-2 3}; do
    on_ranks 400 "$ranks" ranks || fail "$ranks ranks: status $?"
done
[ -z "${CK_RUN_SUITE:-}${CK_RUN_CASE:-}" ] || finish

for name in own_communicator own_starpu a_foreign_launcher; do
    on_ranks 60 3 own-job CK_RUN_CASE=$name || fail "$name: status $?"
done

# expect_ending CASE STATUS WORDS: the job ends in time, with those words and a status that matches.
expect_ending() {
    output=$(on_ranks 60 3 own-job "CK_RUN_CASE=$1" 2>&1)
    status=$?
    # shellcheck disable=SC2254 # a pattern
    case $status:$output in
    124:*) fail "$1: the job hung: $output" ;;
    $2:*"$3"*) echo "== $1: the job ended with status $status" ;;
    *) fail "$1: status $status: $output" ;;
    esac
}

expect_ending shutdown_in_an_exit_handler 0 "MPI is finalised"
expect_ending a_rank_exits 1 "The last rank leaves"
expect_ending a_rank_fails 3 "The last rank leaves"
# Here the status is up to the launcher alone, and MPICH 4.2.1's, Hydra, sometimes loses it.
killed='[1-9]*'
if "${MPIRUN:-mpirun}" --version 2>&1 | grep -q HYDRA; then killed='*'; fi
expect_ending a_rank_is_killed "$killed" "The last rank leaves"
finish
