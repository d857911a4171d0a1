#!/bin/sh
# Files and the pleiad command on three ranks of this machine. It runs in the build folder.
set -u
command=$(realpath ./pleiad) && library_test=$(realpath tests/files_ranks) || exit 1
mpirun=$(realpath "$(dirname "$0")/../support/mpirun-here")
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
failures=0

on_ranks() { timeout -k 10 120 "$mpirun" -np 3 "$@"; }

fail() {
    echo "FAIL: $*"
    sed 's/^/    /' err
    failures=$((failures + 1))
}

# spanning ARGUMENT...: runs the command on the ranks, of which number $odd first runs $twist. Each
# keeps its exit status in a file, since mpirun reports only one. Rank 0 gets its input by a
# pipe of its own: Open MPI 4.1's mpirun sometimes crashes when it forwards much.
odd=none twist=true
spanning() {
    rm -f status.*
    # shellcheck disable=SC2016
    on_ranks sh -c 'here=$PWD rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
        [ "$rank" != "$1" ] || eval "$2"
        shift 2
        { [ "$rank" != 0 ] || cat "$here/in"; } | "$@"
        echo $? >"$here/status.$rank"' sh "$odd" "$twist" "$command" "$@" </dev/null >out 2>err ||
        fail "pleiad $*: mpirun exits with $?"
    odd=none
}

exited() { [ "$(cat status.*)" = "$(printf '%s\n' "$1" "$1" "$1")" ]; }

# as_one ARGUMENT...: the ranks print, say and exit as one process does.
as_one() {
    timeout 60 "$command" "$@" <in >one.out 2>one.err
    status=$?
    spanning "$@"
    exited $status || fail "pleiad $*: not all ranks exit with $status"
    cmp out one.out || fail "pleiad $*: other output"
    cmp err one.err || fail "pleiad $*: other messages"
}

# ends_all RANK TWIST TEXT ARGUMENT...: what goes wrong on one rank fails all, and is said once.
ends_all() {
    odd=$1 twist=$2 message=$3
    shift 3
    spanning "$@"
    if ! exited 1 || [ -s out ] || [ "$(wc -l <err)" != 1 ] || ! grep -q -F "$message" err; then
        fail "pleiad $* after $twist"
    fi
}

mkdir library apart
(cd library && seq 3 | on_ranks "$library_test") 2>err || fail 'pld_load and pld_save'

awk 'BEGIN { print "A title\n\nkey"; for (i = 0; i < 50000; i++) print i * 7919 % 10007 }' >in
as_one sort - --descending
"$command" sort - --range 0:0 -o keys.npy <in 2>err || fail 'making keys.npy'
cp in keys.txt
: >in
as_one sort keys.npy --range 100:40000 --type f32
as_one reduce sum keys.npy --by rows --then max
as_one reduce min keys.txt --column key

"$command" sort keys.npy -o one.npy 2>err || fail 'making one.npy'
spanning sort keys.npy -o keys.npy
{ exited 0 && cmp keys.npy one.npy; } || fail 'sorting a file onto itself'

awk 'BEGIN { for (i = 0; i < 300; i++) print i % 7, 1 }' >bands.txt
as_one eig bands.txt --between 1:5
printf '%%%%MatrixMarket matrix coordinate integer general\n3 2 2\n1 1 -3\n3 2 4\n' >sparse.mtx
as_one reduce max sparse.mtx --by rows --with-zeros

spanning info
{ exited 0 && [ "$(grep -c '^pleiad' out)" = 1 ] && [ "$(grep -c 'CPU of rank [012],' out)" = 3 ]; } ||
    fail info
as_one --version
as_one sort keys.npy --by rows
as_one sort keys.npy -o absent/a.npy
ends_all 2 'cd apart' 'keys.npy: cannot open it: No such file or directory (on rank 2)' sort keys.npy
ends_all 1 'cd apart' 'bands.txt: cannot open it' eig bands.txt
sed 's/^6 1/5 1/' bands.txt >apart/bands.txt
ends_all 1 'cd apart' 'not those that rank 0 finds (on rank 1)' reduce sum bands.txt
gzip -c keys.npy >keys.npy.gz
as_one reduce sum keys.npy.gz
as_one reduce product keys.npy --by rows --then sum
seq 21 | "$command" sort - -o factors.npy
ends_all none true 'does not fit in i64' reduce product factors.npy --by columns
ends_all none true 'would replace it' reduce sum keys.npy -o keys.npy
ends_all 0 'exec >/dev/full' 'standard output' reduce sum keys.npy
ends_all 1 'export PLEIAD_TILE_BYTES=many' PLEIAD_TILE_BYTES sort keys.npy

export PLEIAD_TRACE=trace
spanning reduce sum keys.npy
unset PLEIAD_TRACE
[ "$(find trace -name 'events_*' -size +0 | wc -l)" = 3 ] ||
    fail 'a trace from each rank in its folder'

export PLEIAD_CLUSTER=0
spanning --version
{ exited 0 && [ "$(wc -l <out)" = 3 ]; } || fail PLEIAD_CLUSTER=0

echo "$failures failed"
[ $failures = 0 ]
