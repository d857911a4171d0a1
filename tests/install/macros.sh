#!/bin/sh
# Gives PLD_FUNCTION to each of gcc, g++, clang and clang++ that is installed: it must compile without
# a warning, vectorise at plain -O2, give the right answers, and say what is wrong with a bad type.
# Run from the build folder.
set -u
root=$(dirname "$0")/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=77

fail() {
    echo "$compiler: $1"
    exit 1
}

compile() {
    # shellcheck disable=SC2086 # a command and its options
    $compiler -Wall -Wextra -Wshadow -pedantic -Werror -I"$root/include" -I"$root" "$@"
}

with_header() { printf '#include <math.h>\n#include <pleiad.h>\n%s\n' "$1"; }

rejects() {
    with_header "$1" | compile -fsyntax-only - 2>&1 | grep -q "$2" || fail "no '$2' for $1"
}

vectorises() {
    with_header "$1 const pld_function *kept = &f;" | compile -O2 -S -o - - | grep -q "$2.*zmm" ||
        fail "no $2 for $1"
}

for compiler in 'gcc -x c -std=c11' 'g++ -x c++ -std=c++17' 'clang -x c -std=c11' \
    'clang++ -x c++ -std=c++17'; do
    command -v "${compiler%% *}" >/dev/null || continue
    echo "== $compiler"
    rejects 'PLD_FUNCTION(f, float, (short, x), { return x; })' 'parameter x must be'
    rejects 'PLD_FUNCTION(f, float, (float *, x), { return *x; })' 'parameter x must be'
    rejects 'PLD_FUNCTION(f, short, (int, x), { return 1; })' 'f: the result must be'
    rejects 'PLD_FUNCTION(f, float, (float x), { return 1; })' 'f: the parameters are 1 to 12 pairs'
    printf '#include <tgmath.h>\n#include "tests/ops/bodies.h"\n' | compile -fsyntax-only - ||
        fail "after <tgmath.h>"
    if [ "$(uname -m)" = x86_64 ]; then
        vectorises 'PLD_FUNCTION(f, float, (float, x), { return sqrtf(fminf(x, 1)); })' sqrtps
        vectorises 'PLD_FUNCTION(f, double, (double, x), { return fmin(fmax(x, 1), 4) / x; })' divpd
        vectorises 'PLD_FUNCTION(f, double, (pld_near_f64, u), { return PLD_AT(u, 1, 0) / 3; })' divpd
    fi
    compile -O0 -c -o "$work/macros.o" "$root/tests/install/macros.c" || fail "at -O0"
    compile -O2 -c -o "$work/macros.o" "$root/tests/install/macros.c" || fail "at -O2"
    # shellcheck disable=SC2086 # a command and its options, as the build links
    ./libtool --quiet --mode=link --tag=CXX ${LINK:-c++} -no-install -o "$work/macros" \
        "$work/macros.o" libpleiad.la || fail "it does not link"
    "$work/macros" || fail "status $?"
    status=0
done
exit $status
