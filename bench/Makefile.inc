EXTRA_PROGRAMS += bench/bench bench/trace_hooks
CLEANFILES += bench/bench$(EXEEXT) bench/trace_hooks$(EXEEXT)
bench_bench_SOURCES = bench/baselines/cholesky_starpu.c bench/baselines/peers.c \
	bench/baselines/vqsort.cc bench/bench.h bench/command.c bench/command.h \
	bench/factors/factors.h bench/factors/on_cpus.c bench/factors/problems.c bench/main.c \
	bench/measure.c bench/operations/eigen.c bench/operations/functions.c \
	bench/operations/functions.h bench/operations/functions_first.c bench/operations/keys.c \
	bench/operations/products.c bench/operations/products.h bench/operations/reducers.c \
	bench/operations/reducers.h bench/operations/selection.c bench/operations/selection.h \
	bench/operations/sort_cpu.c bench/operations/sort_pairs.c bench/operations/stencils.c \
	bench/operations/fourier.c bench/operations/tensors.c bench/operations/tensors.h \
	bench/operations/vectors.c bench/operations/vectors.h bench/programs/cholesky.c \
	bench/programs/cholesky.h bench/programs/gradients.c bench/programs/gradients.h \
	bench/programs/graphs.c bench/programs/growth.c bench/programs/placement.c \
	bench/programs/programs.c bench/programs/programs.h bench/programs/programs_table.c \
	bench/programs/tasks.c bench/ranks.c bench/report.c bench/resources.c bench/scaling.c \
	bench/trace.c
if HAVE_CUDA
bench_bench_SOURCES += bench/baselines/cub.cu bench/baselines/functions_cub.cu \
	bench/baselines/graphs_by_hand.c bench/baselines/programs_by_hand.c \
	bench/baselines/selection_cuda.cu bench/gpu.h bench/factors/on_gpu.c \
	bench/operations/products_gpu.c bench/operations/sort_gpu.c bench/operations/sum_gpu.c \
	bench/operations/vectors_gpu.c bench/operations/tensors_gpu.c bench/programs/graphs.h \
	bench/programs/streaming.c
endif
if HAVE_MPI
bench_bench_SOURCES += bench/baselines/plain_mpi.h bench/programs/beside_mpi.c
endif
if HAVE_SCALAPACK
bench_bench_SOURCES += bench/factors/on_ranks.c
endif
bench_bench_LDADD = libpleiad.la $(MPI_LIBS) $(OPENBLAS_LIBS) $(LAPACKE_LIBS) $(STARPU_LIBS) \
	$(HWY_LIBS) $(CUDA_LIBS) $(DL_LIBS) $(SCALAPACK_LIBS) $(FFTW_MPI_LIBS) -lfftw3_threads -lfftw3 -lm
if HAVE_CUDA
# One baseline launches a kernel of the library's from a plain StarPU task.
bench_bench_LDADD += libcore.la -lcublas -lcusolver -lcusparse -lcufft
endif
EXTRA_DIST += bench/chart.py bench/predict.py bench/baselines/peers.py bench/baselines/programs.py
nodist_EXTRA_bench_trace_hooks_SOURCES = tests/link_as.cc
bench_trace_hooks_LDADD = libcore.la

# A user's functions are timed as plain -O2 builds them, against loops at their best. Neither gets
# CFLAGS. BENCH_ARCH is for a benchmark that runs on another machine than builds it.
BENCH_ARCH = native
BENCH_PLAIN = bench/operations/functions_plain.c bench/operations/reducers_plain.c
BENCH_NATIVE = bench/baselines/functions_native.c bench/baselines/reducers_native.c \
	bench/baselines/vectors_native.c
if HAVE_MPI
BENCH_NATIVE += bench/baselines/plain_mpi.c
endif
EXTRA_DIST += bench/baselines/plain_mpi.c
BENCH_NEEDS = bench/baselines/plain_mpi.h $(pkginclude_HEADERS) bench/bench.h bench/operations/functions.h bench/operations/reducers.h \
	bench/operations/vectors.h
BENCH_COMPILE = $(MKDIR_P) $(@D) && $(CC) $(WARNINGS) -I$(srcdir)/include -I$(srcdir) -c -o $@ \
	$(srcdir)/$(@:.o=.c)
$(BENCH_PLAIN:.c=.o): $(BENCH_PLAIN) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O2
$(BENCH_NATIVE:.c=.o): $(BENCH_NATIVE) $(BENCH_NEEDS)
	$(AM_V_CC)$(BENCH_COMPILE) -O3 -march=$(BENCH_ARCH) $(OPENMP_CFLAGS) $(MPI_CFLAGS)
bench_bench_LDADD += $(BENCH_PLAIN:.c=.o) $(BENCH_NATIVE:.c=.o)
EXTRA_DIST += $(BENCH_PLAIN) $(BENCH_NATIVE)

# make bench BENCH_FLAGS="--quick sort-cpu"
.PHONY: bench bench-programs
bench-programs: bench/bench$(EXEEXT) bench/trace_hooks$(EXEEXT) pleiad$(EXEEXT)
if HAVE_LAPACKE
bench: bench-programs
	@BENCH_PEERS=$(srcdir)/bench/baselines BENCH_COMMAND=./pleiad$(EXEEXT) \
		MPIRUN='$(MPIRUN)' BENCH_MPIRUN=$(srcdir)/tests/support/mpirun-here \
		BENCH_HOOKS=bench/trace_hooks$(EXEEXT) bench/bench$(EXEEXT) $(BENCH_FLAGS)
else
bench:
	@echo "The benchmark needs LAPACKE, which configure did not find." >&2; exit 1
endif
