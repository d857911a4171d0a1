# PLEIAD_PLATFORM: checks what the code needs of the compilers and the C library.
# Sets TUNING_CFLAGS.
AC_DEFUN([PLEIAD_PLATFORM], [
AC_OPENMP
given_cflags=$CFLAGS
CFLAGS="$given_cflags -std=c11 $OPENMP_CFLAGS"
AC_MSG_CHECKING([whether $CC has C11, OpenMP 4.5 and GNU's extensions])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
    #include <omp.h>
    #include <stdatomic.h>
    #if _OPENMP < 201511
    #error
    #endif
    static _Thread_local _Atomic long count;
    __extension__ typedef unsigned __int128 wide;
    typedef float lanes __attribute__((vector_size(16)));]], [[
    long sum;
    return __builtin_add_overflow(count++, omp_get_num_places(), &sum);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([Pleiad needs gcc, or clang with its OpenMP, on a 64-bit machine; name one with CC=])])

# gcc on x86 clears and copies structures with string instructions, which are slow to start, and a
# call of the library does that dozens of times. And where it knows a function's registers, it calls
# that from a vector loop with no vzeroupper, which makes Intel's cores slow in all that follows.
TUNING_CFLAGS=
for flag in -mstringop-strategy=libcall -fno-ipa-ra; do
  CFLAGS="$given_cflags -Werror $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([int probe;])], [TUNING_CFLAGS="$TUNING_CFLAGS $flag"])
done
CFLAGS=$given_cflags
AC_SUBST([TUNING_CFLAGS])

AC_LANG_PUSH([C++])
given_cxxflags=$CXXFLAGS
CXXFLAGS="$given_cxxflags -std=c++17"
AC_MSG_CHECKING([whether $CXX has C++17, with from_chars for reals])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <charconv>]], [[double x; std::from_chars("", "", x);]])],
[AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([Pleiad needs the C++ library of gcc 11 or later, which RHEL 8 has as gcc-toolset; see CXX=])])
CXXFLAGS=$given_cxxflags
AC_LANG_POP

pleiad_saved_LIBS=$LIBS
LIBS="$LIBS -lm -pthread"
for function in fegetmode reallocarray __cxa_thread_atexit_impl; do
  AC_CHECK_FUNC([$function], [], [AC_MSG_ERROR([the C library lacks $function; Pleiad needs glibc 2.26 or later])])
done
AC_CHECK_FUNCS([pthread_cond_clockwait])
LIBS=$pleiad_saved_LIBS
])

# PLEIAD_TRY_COMPILER(mpi|cuda, COMMAND, IF_IT_WILL_NOT_DO): the last finds why in pleiad_cause.
AC_DEFUN([PLEIAD_TRY_COMPILER], [
AS_IF([! pleiad_cause=$(CXX=$CXX CPPFLAGS=$CPPFLAGS "$srcdir/build-aux/deps/try-compiler" $1 $2)], [$3])
])
