# PLEIAD_PROG_FC: looks for a Fortran compiler, if one is wanted. It must come before LT_INIT.
AC_DEFUN([PLEIAD_PROG_FC], [
AC_ARG_WITH([fortran],
  [AS_HELP_STRING([--with-fortran], [build the Fortran module @<:@if a compiler and Python are found@:>@])],
  [], [with_fortran=check])
: "${FCFLAGS=-O2 -g}"
AS_IF([test "$with_fortran" = no], [FC=no])
AC_PROG_FC
])

# PLEIAD_FORTRAN: decides whether to build the module. Sets PYTHON, FORTRAN_WARNINGS and HAVE_FORTRAN.
AC_DEFUN([PLEIAD_FORTRAN], [
AC_PATH_PROG([PYTHON], [python3])

have_fortran=no
AS_IF([test "${FC:-no}" != no && test -n "$PYTHON"], [
  AC_LANG_PUSH([Fortran])
  AC_FC_SRCEXT([f90], [
    AC_MSG_CHECKING([whether $FC has assumed types and ranks])
    AC_COMPILE_IFELSE([[subroutine probe(x)
        type(*), dimension(..), contiguous :: x
      end subroutine]], [have_fortran=yes])
    AC_MSG_RESULT([$have_fortran])], [:])
  AC_LANG_POP
])
AS_IF([test $have_fortran = no && test "$with_fortran" = yes],
  [AC_MSG_ERROR([--with-fortran needs a Fortran 2018 compiler, which FC= names, and python3])])
AS_IF([test "$GFC" = yes], [FORTRAN_WARNINGS="-std=f2018 -Wall"])
AC_SUBST([FORTRAN_WARNINGS])
AM_CONDITIONAL([HAVE_FORTRAN], [test $have_fortran = yes])
])
