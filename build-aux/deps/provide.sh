#!/usr/bin/env bash
# Part of bootstrap, which sources it: finding, installing or building what `needs` lists.
# shellcheck disable=SC2154 # bootstrap sets root, tarballs and may_install

readonly deps=$root/.deps scripts=$root/build-aux/deps
# An installation gets a copy of the libraries, but not of the tools.
readonly tools=$deps/tools libraries=$deps/libraries
export PATH=$tools/bin:$PATH ACLOCAL_PATH=$tools/share/aclocal:${ACLOCAL_PATH:-/usr/share/aclocal}
export PKG_CONFIG_PATH=$libraries/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
# Where RHEL's kin put Open MPI.
PATH+=:/usr/lib64/openmpi/bin

# ---- The tests of `needs`

# tool COMMAND [LEAST_VERSION]
tool() {
    command -v "${1%% *}" >/dev/null || return 1
    [ $# = 1 ] || { echo "$2" && "$1" --version | grep -oE -m 1 '[0-9]+(\.[0-9]+)+'; } | sort -VC
}

module() { pkg-config --atleast-version="${2:-0}" "$1"; }

header() { ${CC:-cc} -E -I"$libraries/include" -include "$1" -x c /dev/null; }

with_libraries() { LD_LIBRARY_PATH=$libraries/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"; }

loads() { [ -z "$(with_libraries env LD_PRELOAD="$*" true 2>&1)" ]; }

try_mpicc() { "$scripts/try-compiler" mpi "${MPICC:-mpicc}"; }

has_openblas() {
    ${CC:-cc} "$scripts/find_openblas.c" -ldl -o "$deps/find_openblas" &&
        with_libraries "$deps/find_openblas"
}

# column NAME NUMBER
column() { awk -F ' *[|] *' -v name="$1" -v at="$2" '$1 == name { print $at }' "$scripts/needs"; }

has() { eval "$(column "$1" 2)" >/dev/null 2>&1; }

lacking() {
    local name
    for name; do has "$name" || echo "$name"; done
}

# ---- The system's packages

# Unlike a command, a question to sudo is not reported to the administrators.
can_be_root() {
    [ "$(id -u)" = 0 ] || sudo -n -l env >/dev/null 2>&1 ||
        { [ -t 0 ] && tool sudo && id -nG | grep -qwE 'sudo|wheel'; }
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        can_be_root || die "run this as root, then try again: $*"
        say "using sudo for: $*"
        sudo "$@"
    fi
}

packages_for() {
    local name at=4
    ! tool apt-get || at=3
    for name; do column "$name" $at; done | xargs
}

# Those that the system does not offer are passed over.
install_packages() {
    local packages
    read -ra packages <<<"$(packages_for "$@")"
    [ ${#packages[@]} -gt 0 ] && [ "$may_install" = yes ] && can_be_root || return 0
    if tool apt-get; then
        as_root apt-get update -qq || say "some package lists could not be updated"
        mapfile -t packages < <(apt-cache pkgnames | grep -Fx -f <(printf '%s\n' "${packages[@]}"))
        [ ${#packages[@]} -gt 0 ] || return 0
        say "installing ${packages[*]}"
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${packages[@]}" >/dev/null
    elif tool dnf; then
        say "installing ${packages[*]}"
        as_root dnf install -q -y --setopt=strict=0 "${packages[@]}" >/dev/null
    fi || say "the packages could not be installed"
}

# ---- Sources

has_source() { grep -q "^$1 " "$scripts/sources"; }

tarball_of() {
    "$scripts/fetch" "$1" "${tarballs:-$deps/tarballs}" ${tarballs:+offline} && return
    case $1 in
    fxt) say "or give --without-fxt, and do without StarPU's traces" ;;
    openblas) say "or name a library of this machine with --with-cblas=FILE" ;;
    fftw) say "or name a library of this machine with --with-fftw=FILE" ;;
    esac
    return 1
}

prepare_for_sources() {
    provide unpackers
    [ -n "$tarballs" ] || has curl || install_packages curl
}

# build_into PREFIX NAME TARBALL [OPTION]...
build_into() {
    say "building $2 into $1"
    LDFLAGS="-Wl,-rpath,$libraries/lib ${LDFLAGS:-}" \
        quietly "$deps/$2.log" "$scripts/build" "$2" "$3" "$1" "${@:4}"
}

# All tarballs are got first, so that no long build comes before the news that one is missing.
build_sources() {
    local name is_complete=yes
    local -A files
    prepare_for_sources
    for name; do files[$name]=$(tarball_of "$name") || is_complete=no; done
    [ $is_complete = yes ] || exit 1
    for name; do
        # shellcheck disable=SC2046 # names
        provide $(column "$name" 5)
        case $name in
        m4 | pkgconf | auto* | libtool | cmake | gawk) build_into "$tools" "$name" "${files[$name]}" ;;
        *) build_into "$libraries" "$name" "${files[$name]}" ;;
        esac
        has "$name" || die "$name was built, but cannot be used; see $deps/$name.log"
    done
}

# provide NAME...: sees that they are there, by packages or else from their sources.
provide() {
    local name missing
    mapfile -t missing < <(lacking "$@")
    install_packages "${missing[@]}"
    mapfile -t missing < <(lacking "${missing[@]}")
    for name in "${missing[@]}"; do
        has_source "$name" || die "this machine lacks $name: load a module that has it, or install" \
            "$(packages_for "$name")"
    done
    [ ${#missing[@]} = 0 ] || build_sources "${missing[@]}"
}
