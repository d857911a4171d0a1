if HAVE_CHECK
check_PROGRAMS += tests/check_pleiad
TESTS += tests/check_pleiad
endif
tests_check_pleiad_SOURCES = tests/main.c tests/suites.h tests/support.c tests/support.h \
	tests/reference/number.c tests/reference/number.h tests/reference/model.c \
	tests/reference/model.h tests/reference/mirror.c tests/reference/operation.h \
	tests/reference/elementwise.c tests/reference/reduce.c tests/reference/sort.c \
	tests/reference/eigen.c \
	tests/runtime.c tests/runtime.h tests/runtime_start.c tests/runtime_futures.c \
	tests/runtime_arrays.c tests/runtime_wraps.c tests/runtime_failures.c \
	tests/runtime_placement.c \
	tests/harness.c tests/harness_forms.c tests/harness_forms.h tests/programs.c \
	tests/cases.c tests/cases.h tests/cases_elementwise.c tests/cases_reduce.c tests/cases_sort.c \
	tests/cases_eigen.c tests/cases_memory.c
nodist_EXTRA_tests_check_pleiad_SOURCES = tests/link_as.cc
tests_check_pleiad_LDADD = libcore.la $(CHECK_LIBS)
