# PLEIAD_MPI: takes MPI from its mpicc, if it is wanted and StarPU was built with the same.
# Sets MPI_CFLAGS, MPI_LIBS, MPIRUN, MPIFC, and HAVE_MPI.
AC_DEFUN([PLEIAD_MPI], [
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [run on clusters @<:@if mpicc and StarPU-MPI are found@:>@])],
  [], [with_mpi=check])
AC_ARG_VAR([MPICC], [MPI's C compiler, which must be the one that built StarPU])
AC_ARG_VAR([MPI_CFLAGS], [MPI's compiler flags, if `mpicc -show' does not give them])
AC_ARG_VAR([MPI_LIBS], [MPI's linker flags, likewise])
AC_ARG_VAR([MPIRUN], [MPI's launcher, for the tests])

have_mpi=no
mpicc=
AS_IF([test "$with_mpi" != no], [mpicc=$(command -v "${MPICC:-mpicc}")])
AC_MSG_CHECKING([for mpicc])
AC_MSG_RESULT([${mpicc:-no}])
AS_IF([test -n "$mpicc"], [
  PLEIAD_TRY_COMPILER([mpi], ["$mpicc"], [
    AS_IF([test "$with_mpi" = yes || test -n "$MPICC"], [AC_MSG_ERROR([$pleiad_cause])])
    AC_MSG_WARN([$pleiad_cause])
    mpicc=])])
PKG_CHECK_EXISTS([starpumpi-1.4], [test -z "$mpicc" || have_mpi=yes])
AS_IF([test $have_mpi = no && test "$with_mpi" = yes],
  [AC_MSG_ERROR([--with-mpi needs mpicc, and a StarPU that was built with it])])

AS_IF([test $have_mpi = yes], [
  PLEIAD_EXAMINE_STARPU(["$mpicc"])
  AS_IF([test "$starpu_has_mpi" != 1],
    [AC_MSG_ERROR([the StarPU in $STARPU_LIBDIR was not built with the MPI of $mpicc; name its own with MPICC=, or use ./bootstrap or --without-mpi])])
  AS_IF([test -z "$MPI_LIBS"], [
    for flag in $("$mpicc" -show | tr -d '"'); do
      AS_CASE([$flag],
        [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${flag@%:@-I}"],
        [-L* | -l* | -Wl,*], [MPI_LIBS="$MPI_LIBS $flag"],
        [/*], [test ! -d "$flag" || MPI_LIBS="$MPI_LIBS -Wl,-rpath,$flag"])
    done
  ])
  AS_IF([test -z "$MPI_LIBS"], [AC_MSG_ERROR([$mpicc -show names no library; set MPI_CFLAGS and MPI_LIBS])])
  MPI_LIBS="$($PKG_CONFIG --libs starpumpi-1.4) $MPI_LIBS"
  AC_DEFINE([HAVE_MPI], [1], [Define to run on clusters.])
  : "${MPIRUN:=$(echo "$mpicc" | sed 's|mpii*cc\(@<:@^/@:>@*\)$|mpirun\1|')}"
  MPIFC=$(echo "$mpicc" | sed 's|mpii*cc\(@<:@^/@:>@*\)$|mpif90\1|')
], [MPI_CFLAGS= MPI_LIBS=])
AC_SUBST([MPIFC])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
])
