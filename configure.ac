AC_INIT([Pleiad], [0.1.0], [], [pleiad])
AC_CONFIG_SRCDIR([include/pleiad.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}" "${CXXFLAGS=-O3 -g}" "${NVCCFLAGS=-O3}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
AC_OPENMP
AS_IF([test "$ac_cv_prog_c_openmp" = unsupported], [AC_MSG_ERROR([$CC does not support OpenMP])])

# gcc on x86 clears and copies structures with string instructions, which are slow to start, and a
# call of the library does that dozens of times. And where it knows a function's registers, it calls
# that from a vector loop with no vzeroupper, which makes Intel's cores slow in all that follows.
TUNING_CFLAGS=
given_cflags=$CFLAGS
for flag in -mstringop-strategy=libcall -fno-ipa-ra; do
  CFLAGS="$given_cflags -Werror $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([int probe;])], [TUNING_CFLAGS="$TUNING_CFLAGS $flag"])
done
CFLAGS=$given_cflags
AC_SUBST([TUNING_CFLAGS])

PKG_CHECK_MODULES([STARPU], [starpu-1.4], [],
  [AC_MSG_ERROR([StarPU 1.4 was not found. ./bootstrap builds it.])])
# Its headers are not ours to warn about, and the library must find it without LD_LIBRARY_PATH.
STARPU_CFLAGS=$(echo " $STARPU_CFLAGS" | sed 's/ -I/ -isystem /g')
PKG_CHECK_VAR([STARPU_LIBDIR], [starpu-1.4], [libdir])
PKG_CHECK_MODULES([HWY], [libhwy-contrib libhwy])
PKG_CHECK_MODULES([SLEEF], [sleef >= 3.5])
PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9])
CPPFLAGS="$CPPFLAGS $ZLIB_CFLAGS"
PLEIAD_CUDA
PLEIAD_MPI
PLEIAD_BLAS
PLEIAD_FFTW
AC_CHECK_HEADER([Random123/philox.h], [], [AC_MSG_ERROR([Random123 was not found])])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $have_check = yes])
PKG_CHECK_MODULES([LAPACKE], [lapacke], [have_lapacke=yes], [have_lapacke=no])
AM_CONDITIONAL([HAVE_LAPACKE], [test $have_lapacke = yes])
# An example links it. The library loads its own CBLAS at run time.
PKG_CHECK_MODULES([OPENBLAS], [openblas], [have_openblas=yes], [have_openblas=no])
AM_CONDITIONAL([HAVE_OPENBLAS], [test $have_openblas = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror NVCC_WERROR=-Werror=all-warnings])
AC_SUBST([WERROR])
AC_SUBST([NVCC_WERROR])

AC_CONFIG_FILES([Makefile pleiad.pc])
AC_OUTPUT
AC_MSG_NOTICE([CUDA: $have_cuda${cuda_archs:+ ($cuda_archs)}; MPI: $have_mpi; tests: $have_check; benchmark: $have_lapacke])
