if HAVE_CHECK
check_PROGRAMS += tests/check_pleiad
TESTS += tests/check_pleiad
endif
tests_check_pleiad_SOURCES = tests/main.c tests/suites.h tests/support.c tests/support.h \
	tests/harness.c
nodist_EXTRA_tests_check_pleiad_SOURCES = link_as.cc
tests_check_pleiad_LDADD = libcore.la $(CHECK_LIBS)
