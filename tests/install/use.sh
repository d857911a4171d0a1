#!/usr/bin/env bash
# Uses an installation as a user would, once its source is gone.
#
#   use.sh PREFIX
set -euo pipefail
prefix=$1 source=$(cd "$(dirname "$0")" && pwd) work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

fail() {
    echo "use.sh: $1" >&2
    exit 1
}

library=$prefix/lib/libpleiad.so
"$prefix/bin/pleiad" info
[ "$(printf '3\n1\n2\n' | "$prefix/bin/pleiad" sort - | xargs)" = "1 2 3" ] ||
    fail "the command does not sort"
# These load their libraries only now.
[ "$(printf '1\n1\n' | "$prefix/bin/pleiad" fft - | xargs)" = "2 0 0 0" ] || fail "there is no FFTW"
[ "$(printf '0\n2\n' | "$prefix/bin/pleiad" svd -)" = 2 ] || fail "there is no LAPACK"
grep -q 'SONAME *libpleiad\.so\.[0-9]' <<<"$(objdump -p "$library")" || fail "the soname has no version"
foreign=$(nm -D --defined-only "$library" | awk '$3 !~ /^((pld|PLD)_.*@@)?PLEIAD_[0-9.]+$/')
[ -z "$foreign" ] || fail "the library exports more than its versioned interface: $foreign"
foreign=$(ldd "$prefix/bin/pleiad" "$prefix"/lib/*.so | grep -F -e 'not found' -e /.deps/) || true
[ -z "$foreign" ] || fail "the installation depends on the source tree: $foreign"

strict=(-O2 -pedantic -Wall -Wextra -Wshadow -Werror)
read -ra flags <<<"$(pkg-config --cflags --libs pleiad)"
cc -std=c11 "${strict[@]}" "$source/user.c" "${flags[@]}" -o "$work/user_c"
c++ -std=c++17 "${strict[@]}" "$source/user.cc" "${flags[@]}" -o "$work/user_cxx"
if pkg-config --exists pleiad-fortran; then
    read -ra flags <<<"$(pkg-config --cflags --libs pleiad-fortran)"
    gfortran -Wall -Werror "$source/user.f90" "${flags[@]}" -o "$work/user_fortran"
fi
cmake -S "$source" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INSTALL_PREFIX="$work" >/dev/null
cmake --build "$work/cmake" --target install >/dev/null

for program in "$work"/{,bin/}user_*; do
    [ "$("$program" 2>&1)" = ok ] || fail "$program said: $("$program" 2>&1)"
done
"$prefix/bin/pleiad" trace -o "$work/trace" -- "$work/user_c" >/dev/null 2>&1
[ -s "$work/trace/paje.trace" ] || fail "a trace lacks what StarPU's tool makes"
