#!/usr/bin/env bash
# Part of bootstrap, which sources it: choosing the system's StarPU, or building one.
# shellcheck disable=SC2154 # bootstrap, provide.sh and examine-starpu set these

system_starpu_will_do() {
    module starpu-1.4 2>/dev/null || return 1
    eval "$("$scripts/examine-starpu" "$(pkg-config --cflags starpu-1.4)" \
        "$(pkg-config --variable=libdir starpu-1.4)" "$mpicc")"
    ((starpu_is_quiet && starpu_most_cores >= cores_here)) &&
        { [ -z "$mpicc" ] || ((starpu_has_mpi)); } &&
        { [ "$cuda" = no ] || ((starpu_has_cuda && starpu_most_gpus >= gpus_here)); }
}

# By default its limits would be those of this machine, which may be a cluster's small login node.
starpu_options() {
    local cores
    cores=$(nproc --all)
    printf '%s\n' --enable-maxcpus=$((cores > 256 ? cores : 256)) --enable-maxcudadev=8 \
        --enable-maxnumanodes=4 --enable-blas-lib=none --"$with_fxt"-fxt \
        --disable-{opencl,hip,fortran,build-doc,build-examples,build-tests,starpufft,socl,starpupy} \
        --disable-{mlr,hdf5,glpk,papi}
    if [ -n "$mpicc" ]; then
        printf '%s\n' --enable-mpi --with-mpicc="$mpicc"
    else
        echo --disable-mpi
    fi
    if [ "$cuda" = no ]; then
        echo --disable-cuda
    else
        # StarPU only offers handles for these two libraries, and loading them slows every start.
        printf '%s\n' --enable-cuda --with-cuda-dir="$cuda" \
            ac_cv_lib_cusparse_cusparseCreate=no ac_cv_lib_cusolver_cusolverDnCreate=no
    fi
}

# All that it is built from. When this changes, it is built anew.
starpu_recipe() {
    if [ -n "$starpu_tarball" ]; then sha256sum <"$starpu_tarball"; else grep ^starpu "$scripts/sources"; fi
    sha256sum <"$scripts/patch-starpu"
    starpu_options
    [ -z "$mpicc" ] || "$mpicc" -show || true
}

# Sets `starpu` to the prefix of one that is built here, or leaves it empty.
provide_starpu() {
    local folder=$deps/starpu-cuda tarball=$starpu_tarball settings
    starpu=
    if [ -z "$tarball" ] && system_starpu_will_do; then return; fi
    if [ "$with_fxt" = with ]; then provide hwloc fxt; else provide hwloc; fi
    [ "$cuda" != no ] || folder=$deps/starpu-cpu
    starpu=$folder/prefix
    if [ "$(cat "$folder/recipe" 2>/dev/null)" != "$(starpu_recipe)" ]; then
        prepare_for_sources
        [ -n "$tarball" ] || tarball=$(tarball_of starpu)
        rm -rf "$folder" && mkdir -p "$folder"
        mapfile -t settings < <(starpu_options)
        build_into "$starpu" starpu "$tarball" "${settings[@]}"
        starpu_recipe >"$folder/recipe"
    fi
    PKG_CONFIG_PATH=$starpu/lib/pkgconfig:$PKG_CONFIG_PATH
}
