#!/bin/sh
# Runs Netlib's test programs for BLAS and LAPACK against Pleiad, through the shims of this folder.
# Debian has them as libblas-test and liblapack-test.
#
#   netlib.sh [FOLDER_OF_THE_SHIMS]
#
# NETLIB names the folder that holds the programs' folders, blas and lapack.
set -u
shims=$(realpath "${1:-tests/.libs}") || exit 1
netlib=${NETLIB:-/usr/lib/$(uname -m)-linux-gnu}
if [ ! -x "$netlib/blas/xblat3d" ] || [ ! -x "$netlib/lapack/xlintstd" ]; then
    echo "Skipped: $netlib has no blas/xblat3d and lapack/xlintstd"
    exit 77
fi
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
failures=0

# run LIBRARY PROGRAM ROUTINE...: with the file `in` as input. Each routine must have been called.
run() {
    library=$1 program=$2
    shift 2
    rm -f ./*.out
    timeout 300 env LD_PRELOAD="$shims/lib${library}shim.so" OPENBLAS_NUM_THREADS=1 \
        "$netlib/$library/$program" <in >printed.out 2>calls
    status=$?
    for routine; do grep -q "^shim: i\{0,1\}$p$routine [1-9]" calls || status="no call of $routine"; done
    if [ "$status" != 0 ] || grep -i 'fail\|suspect\|error\|returned' ./*.out | grep -vi 'error.exits' ||
        ! grep -qi pass ./*.out; then
        echo "FAIL: $program: $status"
        tail -n 20 ./*.out calls
        failures=$((failures + 1))
    fi
    echo "$program: $(sed 's/^shim: //' calls | paste -s -d ,)"
}

# Pleiad words its own refusals, so the tests of error exits are left out.
without_error_exits() { sed '/[Tt][Ee][Ss][Tt].*[Ee][Rr][Rr][Oo][Rr] [Ee]/s/^T/F/' "$netlib/$1"; }

for p in s d; do
    P=$(echo $p | tr sd SD)
    : >in
    run blas xblat1$p axpy scal copy swap rot dot nrm2 asum amax
    without_error_exits blas/${p}blat2.in | sed "/^$P\(GEMV\|SYMV\|TRSV\|GER\) /!s/^\(${P}[A-Z0-9]* *\)T /\1F /" >in
    run blas xblat2$p gemv symv trsv ger
    without_error_exits blas/${p}blat3.in | sed "s/^\($P\(TRMM\|SYR2K\) *\)T /\1F /" >in
    run blas xblat3$p gemm symm trsm syrk

    # Types 5 to 7 are singular, and 9 can be. LAPACK finishes such a factorisation; Pleiad fails.
    {
        without_error_exits lapack/${p}test.in | sed '/error exits/q'
        printf '%s\n' "${P}GE 7" '1 2 3 4 8 10 11' "${P}PO 9" "${P}LS 6"
    } >in
    run lapack xlintst$p potrf potrs getrf getrs gels
    without_error_exits lapack/sep.in | sed '/test the LAPACK/s/^T/F/' >in
    run lapack xeigtst$p syevd stevd
    without_error_exits lapack/svd.in | sed '/test the LAPACK/s/^T/F/' >in
    run lapack xeigtst$p gesdd
done
[ $failures = 0 ]
