if HAVE_CHECK
check_PROGRAMS += tests/check_files
TESTS += tests/check_files
endif
tests_check_files_SOURCES = tests/files_main.c tests/files_support.c tests/files_support.h \
	tests/files_tables.c tests/files_formats.c tests/files_fuzz.c tests/files_sink.c \
	tests/files_arrays.c
nodist_EXTRA_tests_check_files_SOURCES = tests/link_as.cc
tests_check_files_LDADD = libcore.la $(CHECK_LIBS)
tests_check_files_LDFLAGS = -R$(STARPU_LIBDIR)

if HAVE_MPI
check_PROGRAMS += tests/files_ranks
TESTS += tests/files_ranks.sh
endif
EXTRA_DIST += tests/files_ranks.sh
tests_files_ranks_SOURCES = tests/files_ranks.c
nodist_EXTRA_tests_files_ranks_SOURCES = tests/link_as.cc
tests_files_ranks_LDADD = libcore.la
tests_files_ranks_LDFLAGS = -R$(STARPU_LIBDIR)
