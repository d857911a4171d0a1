#!/usr/bin/env bash
# Installs to a scratch prefix, and uses the result as a user would.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

./bootstrap install "$prefix"
"$prefix/bin/pleiad" info

foreign=$(nm -D --defined-only "$prefix/lib/libpleiad.so" | awk '$3 !~ /^(pld|PLD)_/')
[ -z "$foreign" ] || fail "the library exports more than its interface: $foreign"
if [ -d "$prefix/lib/pleiad/starpu" ]; then
    ldd "$prefix/bin/pleiad" | grep -q "libstarpu.* => $prefix/" ||
        fail "the command does not use the StarPU that was installed with it"
fi

read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs pleiad)"
cc -std=c11 -pedantic -Wall -Wextra -Werror examples/first.c "${flags[@]}" -o "$prefix/first"
"$prefix/first"
echo '#include <pleiad.h>
int main() { return pld_init(nullptr) || pld_shutdown(); }' >"$prefix/first.cc"
c++ -std=c++17 -pedantic -Wall -Wextra -Werror "$prefix/first.cc" "${flags[@]}" -o "$prefix/first"
"$prefix/first"
