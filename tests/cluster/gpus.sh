#!/bin/sh
# Runs the tests of several GPUs on 2 and 4 that are simulated on one card, and then, unless MPIRUN
# is empty, on two ranks of which one has the card.
#
#   gpus.sh [CHECK_PLEIAD [LIBSIMULATEDGPUS]]
#
# The variables listed in main.c apply, and GPUS chooses other numbers of GPUs. With a CUDA-aware
# Open MPI, also try it with PLEIAD_GPU_MESSAGES=1 BTL=self,smcuda.
set -u
if [ -z "${PLEIAD_TEST_REQUIRE_GPU:-}" ] && ! nvidia-smi -L 2>/dev/null | grep -q GPU; then
    echo "Skipped: there is no GPU"
    exit 77
fi
# shellcheck source=tests/support/launch.sh
. "$(dirname "$0")/../support/launch.sh"
library=${2:-$(dirname "$program")/libsimulatedgpus.so}
[ $# -gt 1 ] || [ -f "$library" ] || library=$(dirname "$program")/.libs/libsimulatedgpus.so
library=$(realpath -e "$library") || exit 1

visible=${CUDA_VISIBLE_DEVICES:-0}
export CUDA_VISIBLE_DEVICES="${visible%%,*}" PLEIAD_TEST_REQUIRE_GPU=1

# StarPU crashes if hwloc knows some GPUs, but not all.
for gpus in ${GPUS-2 4}; do
    echo "== $gpus simulated GPUs"
    timeout -k 10 "$(limit 600)" env LD_PRELOAD="$library" \
        HWLOC_COMPONENTS=-cuda PLEIAD_TEST_GPUS="$gpus" PLEIAD_TEST_MACHINE=gpus "$program" ||
        fail "$gpus GPUs: status $?"
done
[ -z "${MPIRUN-mpirun}" ] || on_ranks 300 2 gpu-ranks || fail "two ranks: status $?"
finish
