if HAVE_CHECK
check_PROGRAMS += tests/check_files
TESTS += tests/check_files
endif
tests_check_files_SOURCES = tests/files/arrays.c tests/files/formats.c tests/files/fuzz.c \
	tests/files/fuzz_target.c tests/files/fuzz_target.h tests/files/gzip.c tests/files/limits.c \
	tests/files/main.c tests/files/readings.c tests/files/sink.c tests/files/support.c \
	tests/files/support.h tests/files/tables.c tests/support/folder.c tests/support/folder.h \
	tests/support/memory_use.h
nodist_EXTRA_tests_check_files_SOURCES = tests/link_as.cc
tests_check_files_LDADD = libcore.la $(CHECK_LIBS)
tests_check_files_LDFLAGS = -R$(STARPU_LIBDIR)

if HAVE_MPI
check_PROGRAMS += tests/files_ranks
TESTS += tests/files/ranks.sh
endif
EXTRA_DIST += tests/files/ranks.sh
tests_files_ranks_SOURCES = tests/files/ranks.c
nodist_EXTRA_tests_files_ranks_SOURCES = tests/link_as.cc
tests_files_ranks_LDADD = libcore.la
tests_files_ranks_LDFLAGS = -R$(STARPU_LIBDIR)

# make fuzz FUZZ_FLAGS="-max_total_time=600 -fork=8"
# It needs clang. What it learns stays in fuzz-corpus, and an input that fails is saved as crash-*.
FUZZ_CC = clang
FUZZ_FLAGS = -max_total_time=60
EXTRA_DIST += tests/files/fuzz.dict
CLEANFILES += tests/fuzz
tests/fuzz: tests/files/fuzz_target.c $(libformats_la_SOURCES) libpleiad.la
	$(AM_V_GEN)$(MKDIR_P) tests && $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(FUZZ_CC) -O1 -g \
		-Wc,-fsanitize=fuzzer -Wc,-fsanitize=address -Wc,-fsanitize=undefined \
		-Wc,-fno-sanitize-recover=all -fopenmp -no-install $(OWN_CPPFLAGS) $(ZLIB_CFLAGS) -o $@ \
		$$(printf '$(srcdir)/%s\n' tests/files/fuzz_target.c $(libformats_la_SOURCES) | \
		grep -v '\.h$$') libpleiad.la $(ZLIB_LIBS) -lm

.PHONY: fuzz
fuzz: tests/fuzz
	$(MKDIR_P) fuzz-corpus
	tests/fuzz -dict=$(srcdir)/tests/files/fuzz.dict -timeout=10 $(FUZZ_FLAGS) fuzz-corpus
