# PLEIAD_BLAS: finds a CBLAS, which the library loads at the first product on a CPU, and names the
# LAPACK for its first factorisation there. Defines CBLAS_LIBRARY and LAPACK_LIBRARY, and sets DL_LIBS.
AC_DEFUN([PLEIAD_BLAS], [
AC_ARG_WITH([cblas],
  [AS_HELP_STRING([--with-cblas=FILE],
    [the name or path of a shared CBLAS with 32-bit integers @<:@OpenBLAS@:>@])],
  [], [with_cblas=yes])
AS_IF([test "$with_cblas" = no], [AC_MSG_ERROR([Pleiad needs a CBLAS])])

pleiad_saved_LIBS=$LIBS
LIBS=
AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen was not found])])
AC_SUBST([DL_LIBS], [$LIBS])
AS_IF([test "$with_cblas" = yes], [
  AC_LINK_IFELSE([AC_LANG_SOURCE([[#include "$srcdir/build-aux/deps/find_openblas.c"]])],
    [AS_IF([test "$cross_compiling" = yes],
      [with_cblas=libopenblas.so.0], [with_cblas=$(./conftest$EXEEXT)])],
    [with_cblas=])
  AS_IF([test -z "$with_cblas"],
    [AC_MSG_ERROR([no OpenBLAS with threads can be loaded; ./bootstrap gets one, or see --with-cblas])])
])
AC_MSG_CHECKING([whether $with_cblas is a CBLAS])
AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <dlfcn.h>]], [[
    void *library = dlopen("$with_cblas", RTLD_NOW);
    return !library || !dlsym(library, "cblas_dgemm");]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([$with_cblas cannot be loaded, or has no cblas_dgemm; see --with-cblas])],
  [AC_MSG_RESULT([assumed])])
LIBS=$pleiad_saved_LIBS
AC_DEFINE_UNQUOTED([CBLAS_LIBRARY], ["$with_cblas"], [The CBLAS to load.])

AC_ARG_WITH([lapack],
  [AS_HELP_STRING([--with-lapack=FILE],
    [the name or path of a shared LAPACK with 32-bit integers @<:@the CBLAS's@:>@])],
  [], [with_lapack=yes])
AS_CASE([$with_lapack],
  [yes], [with_lapack=$with_cblas],
  [no], [AC_MSG_ERROR([--without-lapack is not needed: only a factorisation on a CPU loads LAPACK])])
AC_DEFINE_UNQUOTED([LAPACK_LIBRARY], ["$with_lapack"], [The LAPACK to load.])

# Only the benchmark links it.
pleiad_saved_LIBS=$LIBS
LIBS=
AS_CASE([$MPI_LIBS], [*mpich*], [mpi_name=mpich], [mpi_name=openmpi])
AS_IF([test "$have_mpi" != no],
  [AC_SEARCH_LIBS([pdpotrf_], [scalapack-$mpi_name scalapack],
    [AC_DEFINE([HAVE_SCALAPACK], [1], [The benchmark can compare with ScaLAPACK.])])])
AC_SUBST([SCALAPACK_LIBS], [$LIBS])
AM_CONDITIONAL([HAVE_SCALAPACK], [test -n "$LIBS"])
LIBS=$pleiad_saved_LIBS
])
