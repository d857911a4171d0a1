#!/usr/bin/env bash
# Builds, tests and installs in a fresh Debian 13, in a chroot. It needs root and debootstrap, and
# ./bootstrap must have built the tree.
#
#   debian13.sh user   as a cluster's user, from the tarball: no root, no network, a folder of sources,
#                      MPICH and Fortran. The machine has the libraries that are slow to build.
#   debian13.sh bare   the same from a clone, on a machine with only compilers, CMake, MPICH and OpenBLAS
#   debian13.sh root   the README's commands, from a clone, with Open MPI 5 and all tests thinned
#   debian13.sh aarch64   cross-compiles with Debian's own StarPU, and tests the arithmetic under QEMU
# shellcheck disable=SC2016 # the inner shells and apt expand what is quoted
set -euo pipefail
cd "$(dirname "$0")/../.."
mode=$1
if [ "$(id -u)" != 0 ] || ! unshare --mount --net true; then
    echo "Skipped: this needs root, and namespaces"
    exit 0
fi
system=$(mktemp -d)
trap 'rm -rf "$system"' EXIT
chmod 755 "$system"

# inside USER COMMAND. The mounts end with the command. Only root has a network.
inside() {
    local apart=(--mount)
    [ "$1" = root ] || apart+=(--net)
    unshare "${apart[@]}" sh -ec '[ "$2" = root ] || ip link set lo up
        for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
        exec chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/home USER="$2" LANG=C.UTF-8 \
            CK_TIMEOUT_MULTIPLIER="${CK_TIMEOUT_MULTIPLIER:-1}" \
            setpriv --reuid "$2" --regid "$2" --clear-groups bash -ec "cd; $3"' sh "$system" "$@"
}

mirror=$(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' | awk '$2 !~ /-/ && !n++ { print $1 }')
debootstrap --variant=minbase trixie "$system" "$mirror" >/dev/null
cp -R tests/install "$system/home/trial"

if [ "$mode" = user ]; then
    # Under another name than distcheck's, which may be running.
    make -s -C build dist distdir=pleiad-trial >/dev/null
    tar -xf build/pleiad-trial.tar.gz -C "$system/home" --transform 's/^pleiad-trial/source/'
    git ls-files ':!.*' | (cd "$system/home/source" && xargs ls >/dev/null)
else
    git clone -q "file://$PWD" "$system/home/source"
fi

if [ "$mode" = aarch64 ]; then
    inside root 'dpkg --add-architecture arm64; apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends autoconf automake \
            libtool make g++-aarch64-linux-gnu librandom123-dev qemu-user \
            {check,pkgconf,libhwloc-dev,libhwy-dev,libsleef-dev,libstarpu-dev,zlib1g-dev}:arm64 \
            {libopenblas0-pthread,libfftw3-{double,single}3}:arm64 >/dev/null
        mkdir -p /usr/share/starpu/perfmodels/sampling # or StarPU warns at each start
        cd source; autoreconf -i >/dev/null 2>&1
        ./configure -q --host=aarch64-linux-gnu --enable-werror --without-{cuda,mpi,fortran} CFLAGS=-O2
        for target in all tests/check_pleiad; do make -s -j"$(nproc)" $target >/dev/null; done
        for suite in cases sums fusion tensors factors harness; do
            CK_RUN_SUITE=$suite CK_EXCLUDE_TAGS=gpu PLEIAD_TEST_THIN=60 qemu-aarch64 tests/check_pleiad
        done'
    exit
fi

if [ "$mode" = root ]; then
    inside root 'source/bootstrap demo --enable-werror
        PLEIAD_TEST_THIN=24 source/bootstrap check
        source/bootstrap install pleiad; rm -r source
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends cmake >/dev/null
        trial/use.sh /home/pleiad'
    exit
fi

packages=(build-essential cmake gfortran libmpich-dev libopenblas0-pthread python3)
sources=(check fxt hwloc pkgconf random123 starpu zlib)
if [ "$mode" = user ]; then
    packages+=(gawk libfftw3-{double,single}3 libhwy-dev libsleef-dev)
else
    sources+=(autoconf automake fftw gawk highway libtool m4 sleef)
fi
for name in "${sources[@]}"; do build-aux/deps/fetch "$name" "$system/home/tarballs" >/dev/null; done
inside root "apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ${packages[*]} >/dev/null
    useradd user; chown -R user: /home"
[ "$mode" = user ] || rm "$system"/usr/lib/*/pkgconfig/hwloc.pc # which came with MPICH

# Unoptimised, to be quick.
inside user 'export CFLAGS="-O0 -DSIMD_BASE_ONLY" CXXFLAGS=-O0 FCFLAGS=-O0
    source/bootstrap install pleiad --tarballs=tarballs --with-mpi --with-fortran --enable-werror
    ldd pleiad/lib/libpleiad.so | grep libmpich
    RANKS=2 PLEIAD_TEST_THIN=24 source/bootstrap check tests/{cluster,files}/ranks.sh \
        examples/cluster.sh tests/fortran_calls tests/install/macros.sh
    CK_RUN_SUITE=process source/bootstrap check tests/check_pleiad
    [ ! -d source/.deps/tools ] || cp -R source/.deps/tools tools
    rm -r source
    PATH=/home/tools/bin:$PATH trial/use.sh /home/pleiad'
