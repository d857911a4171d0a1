# PLEIAD_MPI: finds MPI and StarPU-MPI, if they are wanted.
# Sets MPI_CFLAGS, MPI_LIBS, MPIRUN, and HAVE_MPI.
AC_DEFUN([PLEIAD_MPI], [
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [run on clusters @<:@if MPI and StarPU-MPI are found@:>@])],
  [], [with_mpi=check])

have_mpi=no
AS_IF([test "$with_mpi" != no], [
  for module in ompi-c mpi-c mpich; do
    PKG_CHECK_EXISTS([$module], [break])
  done
  PKG_CHECK_MODULES([MPI], [starpumpi-1.4 $module], [have_mpi=yes], [:])
])
AS_IF([test $have_mpi = no && test "$with_mpi" = yes],
  [AC_MSG_ERROR([--with-mpi needs a StarPU built with MPI; or set MPI_CFLAGS and MPI_LIBS])])

AS_IF([test $have_mpi = yes], [
  AC_DEFINE([HAVE_MPI], [1], [Define to run on clusters.])
  MPI_CFLAGS=$(echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem /g')
  AC_PATH_PROGS([MPIRUN], [mpirun mpiexec])
], [MPI_CFLAGS= MPI_LIBS=])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
])
