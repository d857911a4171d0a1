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

for ending in a_rank_exits a_rank_is_killed; do
    output=$(on_ranks 60 3 own-job CK_RUN_CASE=$ending 2>&1)
    status=$?
    case $status:$output in
    0:* | 124:*) fail "$ending: status $status: $output" ;;
    *"The last rank leaves"*) echo "== $ending: the job ended with status $status" ;;
    *) fail "$ending: $output" ;;
    esac
done
finish
