tests_check_pleiad_SOURCES += tests/stencils.c tests/tasks.c tests/reference/stencil.c \
	tests/codelets.c tests/codelets.h
tests_bench_bench_SOURCES += tests/bench/stencils.c

libcore_la_SOURCES += src/array/halo.c src/array/halo.h \
	src/ops/task.c src/array/custom.c src/array/custom.h codelets/custom.c codelets/custom.h \
	src/ops/stencil.c src/array/stencil.c src/array/stencil.h codelets/stencil.c \
	codelets/stencil.h codelets/stencil_near.h
EMBEDDED += codelets/stencil_near.h codelets/stencil_skeleton.cuh
if HAVE_CUDA
libcore_la_SOURCES += codelets/stencil_jit.c
tests_check_pleiad_SOURCES += tests/codelets_cuda.cu
endif

noinst_PROGRAMS += examples/heat examples/nbody examples/histogram examples/diamond
TESTS += examples/heat examples/nbody examples/histogram examples/diamond
examples_heat_LDADD = libpleiad.la -lm
examples_nbody_LDADD = libpleiad.la -lm
examples_histogram_LDADD = libpleiad.la -lm
examples_diamond_LDADD = libpleiad.la -lm
if HAVE_CUDA
noinst_PROGRAMS += examples/kernel
TESTS += examples/kernel
endif
examples_kernel_SOURCES = examples/kernel.cu
nodist_EXTRA_examples_kernel_SOURCES = examples/link_as.cc
examples_kernel_LDADD = libpleiad.la $(CUDA_LIBS)
CLEANFILES += examples/kernel.cu.d
