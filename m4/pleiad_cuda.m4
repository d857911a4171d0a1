# PLEIAD_CUDA: finds the CUDA Toolkit, if it is wanted and StarPU was built with it.
# Sets NVCC, CUDA_CPPFLAGS, CUDA_LDFLAGS, CUDA_LIBS, CUDA_ARCH_FLAGS, and HAVE_CUDA.
AC_DEFUN([PLEIAD_CUDA], [
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [use the CUDA Toolkit @<:@if nvcc is found@:>@])],
  [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [compute capabilities, such as 90 or sm_80,sm_90 @<:@this machine's GPUs, else 80,90@:>@])],
  [], [with_cuda_arch=native])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])

have_cuda=no
AS_CASE([$with_cuda],
  [no], [],
  [yes|check], [AC_PATH_PROG([NVCC], [nvcc], [],
    [${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin])],
  [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

AS_IF([test "$with_cuda" != no && test -n "$NVCC"],
  [AS_IF([test "$starpu_has_cuda" = 1], [have_cuda=yes], [AC_MSG_WARN([this StarPU was built without CUDA])])])
AS_IF([test $have_cuda = no && test "$with_cuda" != no && test "$with_cuda" != check],
  [AC_MSG_ERROR([--with-cuda needs nvcc, and a StarPU built with CUDA])])

AS_IF([test $have_cuda = yes], [
  PLEIAD_TRY_COMPILER([cuda], ["$NVCC"],
    [AC_MSG_ERROR([$pleiad_cause. Name a whole toolkit with --with-cuda=DIR, or give --without-cuda])])
  AC_DEFINE([HAVE_CUDA], [1], [Define to build the CUDA codelets.])
  cuda_root=$(dirname "$(dirname "$(readlink -f "$NVCC")")")
  AS_IF([test -f "$cuda_root/include/cuda_runtime.h" && test "$cuda_root" != /usr],
    [CUDA_CPPFLAGS="-isystem $cuda_root/include"])
  AS_IF([test -f "$cuda_root/lib64/libcudart.so"],
    [CUDA_LIBS="-L$cuda_root/lib64" CUDA_LDFLAGS="-Wl,-rpath,$cuda_root/lib64"])
  # NVRTC is opened on first use, since linking it would slow the start of every process.
  CUDA_LIBS="$CUDA_LIBS -lcudart"

  AS_IF([test "$with_cuda_arch" = native], [
    with_cuda_arch=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
      grep '^@<:@0-9.@:>@*$' | tr -d .)
    : "${with_cuda_arch:=80,90}"
  ])
  cuda_archs=$(echo "$with_cuda_arch" | tr ', ' '\n\n' | sed 's/^sm_//; s/\.//' | sort -nu | xargs)
  for arch in $cuda_archs; do
    AS_IF([! "$NVCC" --list-gpu-code | grep -qx "sm_${arch%a}"],
      [AC_MSG_ERROR([$NVCC cannot build for architecture '$arch'; see --with-cuda-arch])])
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$arch,code=sm_$arch"
  done
  # The newest also as PTX, which the driver compiles for later cards.
  CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$arch,code=compute_$arch"
])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_ARCH_FLAGS])
AM_CONDITIONAL([HAVE_CUDA], [test $have_cuda = yes])
])
