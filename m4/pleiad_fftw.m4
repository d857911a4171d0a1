# PLEIAD_FFTW: names the libraries with FFTW 3's interface, which the library loads at the first
# transform on a CPU. They need not be there now. Defines FFTW_LIBRARY and FFTWF_LIBRARY.
AC_DEFUN([PLEIAD_FFTW], [
AC_ARG_WITH([fftw],
  [AS_HELP_STRING([--with-fftw=FILE@<:@,FILE@:>@],
    [the name or path of a shared FFTW 3, and of that for single precision if it is another
     @<:@libfftw3_threads.so.3,libfftw3f_threads.so.3@:>@])],
  [], [with_fftw=yes])
AS_CASE([$with_fftw],
  [yes], [with_fftw=libfftw3_threads.so.3,libfftw3f_threads.so.3],
  [no], [AC_MSG_ERROR([--without-fftw is not needed: only a transform on a CPU loads FFTW])])
AC_DEFINE_UNQUOTED([FFTW_LIBRARY], ["${with_fftw%%,*}"], [The FFTW to load for double precision.])
AC_DEFINE_UNQUOTED([FFTWF_LIBRARY], ["${with_fftw##*,}"], [The FFTW to load for single precision.])

# Only the benchmark links it.
pleiad_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
AS_IF([test "$have_mpi" != no],
  [AC_CHECK_HEADER([fftw3-mpi.h],
    [FFTW_MPI_LIBS=-lfftw3_mpi
     AC_DEFINE([HAVE_FFTW_MPI], [1], [The benchmark can compare with FFTW's MPI.])])])
CPPFLAGS=$pleiad_saved_CPPFLAGS
AC_SUBST([FFTW_MPI_LIBS])
])
