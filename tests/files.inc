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
