EXTRA_PROGRAMS += bench/bench bench/trace_hooks
CLEANFILES += bench/bench$(EXEEXT) bench/trace_hooks$(EXEEXT)
bench_bench_SOURCES = bench/baselines/peers.c bench/baselines/vqsort.cc bench/bench.h \
	bench/command.c bench/command.h bench/eigen.c bench/functions.c bench/functions.h \
	bench/functions_first.c bench/gradients.c bench/gradients.h bench/graphs.c bench/growth.c \
	bench/keys.c bench/main.c bench/measure.c bench/placement.c bench/products.c bench/products.h \
	bench/programs.c bench/programs.h bench/programs_table.c bench/ranks.c bench/reducers.c \
	bench/reducers.h bench/report.c bench/resources.c bench/scaling.c bench/selection.c \
	bench/selection.h bench/sort_cpu.c bench/sort_pairs.c bench/stencils.c bench/trace.c \
	bench/vectors.c bench/vectors.h
if HAVE_CUDA
bench_bench_SOURCES += bench/baselines/cub.cu bench/baselines/functions_cub.cu \
	bench/baselines/graphs_by_hand.c bench/baselines/programs_by_hand.c \
	bench/baselines/selection_cuda.cu bench/gpu.h bench/graphs.h bench/products_gpu.c \
	bench/sort_gpu.c bench/streaming.c bench/sum_gpu.c bench/vectors_gpu.c
endif
bench_bench_LDADD = libpleiad.la $(LAPACKE_LIBS) $(HWY_LIBS) $(CUDA_LIBS) $(DL_LIBS) -lm
if HAVE_CUDA
# One baseline launches a kernel of the library's from a plain StarPU task.
bench_bench_LDADD += libcore.la -lcublas -lcusparse
endif
EXTRA_DIST += bench/chart.py bench/baselines/peers.py bench/baselines/programs.py
nodist_EXTRA_bench_trace_hooks_SOURCES = tests/link_as.cc
bench_trace_hooks_LDADD = libcore.la

# A user's functions are timed as plain -O2 builds them, against loops at their best. Neither gets
# CFLAGS. BENCH_ARCH is for a benchmark that runs on another machine than builds it.
BENCH_ARCH = native
BENCH_PLAIN = bench/functions_plain.c bench/reducers_plain.c
BENCH_NATIVE = bench/baselines/functions_native.c bench/baselines/reducers_native.c \
	bench/baselines/vectors_native.c
BENCH_NEEDS = $(pkginclude_HEADERS) bench/bench.h bench/functions.h bench/reducers.h \
	bench/vectors.h
BENCH_COMPILE = $(MKDIR_P) $(@D) && $(CC) $(WARNINGS) -I$(srcdir)/include -I$(srcdir) -c -o $@ \
	$(srcdir)/$(@:.o=.c)
$(BENCH_PLAIN:.c=.o): $(BENCH_PLAIN) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O2
$(BENCH_NATIVE:.c=.o): $(BENCH_NATIVE) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O3 -march=$(BENCH_ARCH) $(OPENMP_CFLAGS)
bench_bench_LDADD += $(BENCH_PLAIN:.c=.o) $(BENCH_NATIVE:.c=.o)
EXTRA_DIST += $(BENCH_PLAIN) $(BENCH_NATIVE)

# make bench BENCH_FLAGS="--quick sort-cpu"
.PHONY: bench bench-programs
bench-programs: bench/bench$(EXEEXT) bench/trace_hooks$(EXEEXT) pleiad$(EXEEXT)
if HAVE_LAPACKE
bench: bench-programs
	@BENCH_PEERS=$(srcdir)/bench/baselines BENCH_COMMAND=./pleiad$(EXEEXT) \
		BENCH_HOOKS=bench/trace_hooks$(EXEEXT) bench/bench$(EXEEXT) $(BENCH_FLAGS)
else
bench:
	@echo "The benchmark needs LAPACKE, which configure did not find." >&2; exit 1
endif
