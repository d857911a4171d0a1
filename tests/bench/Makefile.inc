EXTRA_PROGRAMS += tests/bench/bench
CLEANFILES += tests/bench/bench$(EXEEXT)
tests_bench_bench_SOURCES = tests/bench/main.c tests/bench/bench.h tests/bench/measure.c \
	tests/bench/keys.c tests/bench/sort_cpu.c tests/bench/vqsort.cc tests/bench/eigen.c \
	tests/bench/placement.c tests/bench/resources.c tests/bench/scaling.c tests/bench/ranks.c
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/gpu.h tests/bench/cub.cu tests/bench/sort_gpu.c \
	tests/bench/sum_gpu.c tests/bench/streaming.c
endif
tests_bench_bench_LDADD = libpleiad.la $(LAPACKE_LIBS) $(HWY_LIBS) $(CUDA_LIBS) -lm

# make bench BENCH_FLAGS="--quick sort-cpu"
.PHONY: bench
if HAVE_LAPACKE
bench: tests/bench/bench$(EXEEXT) pleiad$(EXEEXT)
	@BENCH_PEERS=$(srcdir)/tests/bench/peers.py BENCH_COMMAND=./pleiad$(EXEEXT) \
		tests/bench/bench$(EXEEXT) $(BENCH_FLAGS)
else
bench:
	@echo "The benchmark needs LAPACKE, which configure did not find." >&2; exit 1
endif
