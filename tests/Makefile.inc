if HAVE_CHECK
check_PROGRAMS += tests/check_pleiad
TESTS += tests/check_pleiad
if HAVE_MPI
TESTS += tests/ranks.sh
endif
if HAVE_CUDA
TESTS += tests/gpus.sh
check_LTLIBRARIES = tests/libsimulatedgpus.la
endif
endif
EXTRA_DIST += tests/ranks.sh tests/gpus.sh tests/launch.sh
AM_TESTS_ENVIRONMENT = MPIRUN='$(MPIRUN)'; export MPIRUN;

tests_check_pleiad_SOURCES = tests/main.c tests/suites.h tests/support.c tests/support.h \
	tests/ranks.c tests/ranks.h \
	tests/reference/number.c tests/reference/number.h tests/reference/model.c \
	tests/reference/model.h tests/reference/mirror.c tests/reference/operation.h \
	tests/reference/elementwise.c tests/reference/reduce.c tests/reference/sort.c \
	tests/reference/eigen.c tests/reference/scatter.c tests/reference/spread.c \
	tests/reference/spread.h \
	tests/runtime.c tests/runtime.h tests/runtime_start.c tests/runtime_futures.c \
	tests/runtime_arrays.c tests/runtime_wraps.c tests/runtime_failures.c \
	tests/runtime_placement.c \
	tests/spread_changes.c tests/spread_movement.c tests/spread_sharing.c tests/cluster_local.c \
	tests/cluster_rules.c \
	tests/harness.c tests/harness_forms.c tests/harness_forms.h tests/programs.c \
	tests/cases.c tests/cases.h tests/cases_elementwise.c tests/cases_reduce.c tests/cases_sort.c \
	tests/cases_eigen.c tests/cases_scatter.c tests/cases_memory.c
nodist_EXTRA_tests_check_pleiad_SOURCES = tests/link_as.cc
tests_check_pleiad_LDADD = libcore.la $(CHECK_LIBS)

# Without -rpath, libtool would make an archive of a library that is not installed.
tests_libsimulatedgpus_la_SOURCES = tests/simulated_gpus.c
tests_libsimulatedgpus_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)/tests
tests_libsimulatedgpus_la_LIBADD = -ldl
