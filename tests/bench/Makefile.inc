EXTRA_PROGRAMS += tests/bench/bench tests/bench/trace_hooks
CLEANFILES += tests/bench/bench$(EXEEXT) tests/bench/trace_hooks$(EXEEXT)
tests_bench_bench_SOURCES = tests/bench/bench.h tests/bench/command.c tests/bench/command.h \
	tests/bench/eigen.c tests/bench/functions.c tests/bench/functions.h \
	tests/bench/functions_first.c tests/bench/graphs.c tests/bench/growth.c tests/bench/keys.c \
	tests/bench/main.c tests/bench/measure.c tests/bench/peers.c tests/bench/placement.c \
	tests/bench/products.c tests/bench/products.h tests/bench/ranks.c tests/bench/reducers.c \
	tests/bench/reducers.h tests/bench/resources.c tests/bench/scaling.c \
	tests/bench/selection.c tests/bench/selection.h tests/bench/sort_cpu.c \
	tests/bench/sort_pairs.c tests/bench/stencils.c tests/bench/trace.c tests/bench/vectors.c \
	tests/bench/vectors.h tests/bench/vqsort.cc
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/cub.cu tests/bench/functions_cub.cu tests/bench/gpu.h \
	tests/bench/graphs.h tests/bench/graphs_by_hand.c tests/bench/products_gpu.c \
	tests/bench/selection_cuda.cu tests/bench/sort_gpu.c tests/bench/streaming.c \
	tests/bench/sum_gpu.c tests/bench/vectors_gpu.c
endif
tests_bench_bench_LDADD = libpleiad.la $(LAPACKE_LIBS) $(HWY_LIBS) $(CUDA_LIBS) $(DL_LIBS) -lm
if HAVE_CUDA
# One baseline launches a kernel of the library's from a plain StarPU task.
tests_bench_bench_LDADD += libcore.la -lcublas -lcusparse
endif
EXTRA_DIST += tests/bench/peers.py
nodist_EXTRA_tests_bench_trace_hooks_SOURCES = tests/link_as.cc
tests_bench_trace_hooks_LDADD = libcore.la

# A user's functions are timed as plain -O2 builds them, against loops at their best. Neither gets
# CFLAGS. BENCH_ARCH is for a benchmark that runs on another machine than builds it.
BENCH_ARCH = native
BENCH_PLAIN = tests/bench/functions_plain.c tests/bench/reducers_plain.c
BENCH_NATIVE = tests/bench/functions_native.c tests/bench/reducers_native.c \
	tests/bench/vectors_native.c
BENCH_NEEDS = tests/bench/vectors.h \
	$(pkginclude_HEADERS) tests/bench/bench.h tests/bench/functions.h \
	tests/bench/reducers.h
BENCH_COMPILE = $(MKDIR_P) $(@D) && $(CC) $(WARNINGS) -I$(srcdir)/include -I$(srcdir) -c -o $@ \
	$(srcdir)/$(@:.o=.c)
$(BENCH_PLAIN:.c=.o): $(BENCH_PLAIN) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O2
$(BENCH_NATIVE:.c=.o): $(BENCH_NATIVE) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O3 -march=$(BENCH_ARCH) $(OPENMP_CFLAGS)
tests_bench_bench_LDADD += $(BENCH_PLAIN:.c=.o) $(BENCH_NATIVE:.c=.o)
EXTRA_DIST += $(BENCH_PLAIN) $(BENCH_NATIVE)

# make bench BENCH_FLAGS="--quick sort-cpu"
.PHONY: bench bench-programs
bench-programs: tests/bench/bench$(EXEEXT) tests/bench/trace_hooks$(EXEEXT) pleiad$(EXEEXT)
if HAVE_LAPACKE
bench: bench-programs
	@BENCH_PEERS=$(srcdir)/tests/bench/peers.py BENCH_COMMAND=./pleiad$(EXEEXT) \
		BENCH_HOOKS=tests/bench/trace_hooks$(EXEEXT) tests/bench/bench$(EXEEXT) $(BENCH_FLAGS)
else
bench:
	@echo "The benchmark needs LAPACKE, which configure did not find." >&2; exit 1
endif
