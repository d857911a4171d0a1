pkginclude_HEADERS += include/pleiad/internal_code.h include/pleiad/internal_math.h
libcore_la_SOURCES += codelets/cache.c codelets/cache.h codelets/function.c codelets/function.h \
	codelets/jit.h codelets/map.c codelets/map.h src/ops/function.c src/ops/function.h src/ops/map.c \
	codelets/scan.c codelets/scan.h codelets/scan_launch.h codelets/scan_partial.h \
	src/array/chain.c src/array/chain.h src/ops/scan.c

# EMBEDDED lists the files that NVRTC is given as text; see jit_include.
EMBEDDED = codelets/jit_prelude.cuh codelets/function_operands.cuh codelets/kernel.h \
	codelets/map_skeleton.cuh codelets/scan_launch.h codelets/scan_skeleton.cuh \
	include/pleiad/array.h include/pleiad/future.h include/pleiad/internal_math.h \
	include/pleiad/status.h include/pleiad/tile.h
EXTRA_DIST += build-aux/embed $(EMBEDDED)
CLEANFILES += codelets/embedded.c
codelets/embedded.c: build-aux/embed $(EMBEDDED) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/build-aux/embed '$(srcdir)' \
		$(EMBEDDED) > $@.tmp && mv $@.tmp $@
if HAVE_CUDA
nodist_libcore_la_SOURCES = codelets/embedded.c
libcore_la_SOURCES += codelets/embedded.h codelets/function_print.c codelets/jit.c \
	codelets/jit_nvrtc.c codelets/jit_nvrtc.h codelets/jit_source.c codelets/jit_source.h \
	codelets/map_jit.c codelets/scan_cuda.cu codelets/scan_jit.c
endif

tests_check_pleiad_SOURCES += tests/bodies.h tests/cases_functions.c tests/cases_scan.c \
	tests/functions.c tests/functions.h tests/functions_cache.c tests/scans.c \
	tests/reference/map.c tests/reference/ordered.h tests/reference/scan.c
if HAVE_CUDA
tests_check_pleiad_SOURCES += tests/functions_compile.c
endif
TESTS += tests/macros.sh
EXTRA_DIST += tests/macros.sh tests/macros.c
AM_TESTS_ENVIRONMENT += LINK='$(CXX) $(CXXFLAGS) $(LDFLAGS)'; export LINK;

tests_bench_bench_SOURCES += tests/bench/functions.c tests/bench/functions.h \
	tests/bench/functions_first.c
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/functions_cub.cu
endif

# A user's functions are timed as plain -O2 builds them, against loops at their best. Neither gets
# CFLAGS. BENCH_ARCH is for a benchmark that runs on another machine than builds it.
BENCH_ARCH = native
BENCH_PLAIN = tests/bench/functions_plain.c
BENCH_NATIVE = tests/bench/functions_native.c
BENCH_NEEDS = $(pkginclude_HEADERS) tests/bench/bench.h tests/bench/functions.h
BENCH_COMPILE = $(MKDIR_P) $(@D) && $(CC) $(WARNINGS) -I$(srcdir)/include -I$(srcdir) -c -o $@ \
	$(srcdir)/$(@:.o=.c)
$(BENCH_PLAIN:.c=.o): $(BENCH_PLAIN) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O2
$(BENCH_NATIVE:.c=.o): $(BENCH_NATIVE) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O3 -march=$(BENCH_ARCH) $(OPENMP_CFLAGS)
tests_bench_bench_LDADD += $(BENCH_PLAIN:.c=.o) $(BENCH_NATIVE:.c=.o)
EXTRA_DIST += $(BENCH_PLAIN) $(BENCH_NATIVE)

noinst_PROGRAMS += examples/functions
TESTS += examples/functions
examples_functions_LDADD = libpleiad.la -lm
