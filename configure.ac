AC_INIT([Pleiad], [0.2.0], [], [pleiad])
AC_CONFIG_SRCDIR([include/pleiad.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}" "${CXXFLAGS=-O3 -g}" "${NVCCFLAGS=-O3}"
AC_PROG_CC
AC_PROG_CXX
PLEIAD_PROG_FC
AM_PROG_AR
LT_INIT([disable-static])
PLEIAD_PLATFORM

AC_ARG_WITH([deps], [AS_HELP_STRING([--with-deps=PREFIX], [also look for libraries under PREFIX])], [
  export PKG_CONFIG_PATH="$withval/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
  CPPFLAGS="$CPPFLAGS -isystem $withval/include"
  LDFLAGS="$LDFLAGS -L$withval/lib -Wl,-rpath,$withval/lib"
])
PKG_PROG_PKG_CONFIG
PLEIAD_STARPU
PKG_CHECK_MODULES([HWY], [libhwy-contrib >= 1.0 libhwy])
PKG_CHECK_MODULES([SLEEF], [sleef >= 3.5])
PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9])
CPPFLAGS="$CPPFLAGS $ZLIB_CFLAGS"
PLEIAD_CUDA
PLEIAD_MPI
PLEIAD_BLAS
PLEIAD_FFTW
PLEIAD_FORTRAN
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

AC_CONFIG_FILES([Makefile pleiad.pc fortran/pleiad-fortran.pc])
AC_OUTPUT
AC_MSG_NOTICE([CUDA: $have_cuda${cuda_archs:+ ($cuda_archs)}; MPI: $have_mpi; Fortran: $have_fortran; up to $starpu_most_cores cores and $starpu_most_gpus GPUs; tests: $have_check; benchmark: $have_lapacke])
