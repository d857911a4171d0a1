# PLEIAD_STARPU: finds StarPU, and says if it cannot use all of this machine.
# Sets STARPU_CFLAGS, STARPU_LIBS and STARPU_LIBDIR, and the variables of examine-starpu.
AC_DEFUN([PLEIAD_STARPU], [
PKG_CHECK_MODULES([STARPU], [starpu-1.4], [],
  [AC_MSG_ERROR([StarPU 1.4 was not found. ./bootstrap builds it.])])
# Its headers are not ours to warn about, and the library must find it without LD_LIBRARY_PATH.
STARPU_CFLAGS=$(echo " $STARPU_CFLAGS" | sed 's/ -I/ -isystem /g')
PKG_CHECK_VAR([STARPU_LIBDIR], [starpu-1.4], [libdir])

AC_MSG_CHECKING([how much StarPU can use])
PLEIAD_EXAMINE_STARPU
AC_MSG_RESULT([$starpu_most_cores cores and $starpu_most_gpus GPUs])
AS_IF([test "$starpu_most_cores" -lt "$cores_here"],
  [AC_MSG_WARN([this StarPU uses at most $starpu_most_cores of the $cores_here cores; ./bootstrap builds one that uses all])])
AS_IF([test "$starpu_is_quiet" = 0],
  [AC_MSG_WARN([this StarPU prints a warning at each start until $starpu_models exists])])
AS_IF([test "$starpu_has_cuda" = 1 && test "$starpu_most_gpus" -lt "$gpus_here"],
  [AC_MSG_WARN([this StarPU uses at most $starpu_most_gpus of the $gpus_here GPUs; ./bootstrap builds one that uses 8])])
])

# PLEIAD_EXAMINE_STARPU([MPICC])
AC_DEFUN([PLEIAD_EXAMINE_STARPU], [
pleiad_facts=$(CC=$CC "$srcdir/build-aux/deps/examine-starpu" "$STARPU_CFLAGS" "$STARPU_LIBDIR" $1) ||
  AC_MSG_ERROR([StarPU's headers cannot be read])
eval "$pleiad_facts"
])
