# What a program links unless it has a list of its own.
LDADD = libpleiad.la -lm

noinst_PROGRAMS += examples/adaptive_optics examples/closed_loop examples/heat_3d \
	examples/conjugate_gradients examples/demo examples/diamond examples/first examples/functions \
	examples/heat examples/histogram examples/lanczos examples/nbody examples/preconditioned \
	examples/profile examples/ranking examples/schroedinger examples/tutorial examples/wavefront
TESTS += examples/blas.sh examples/closed_loop examples/heat_3d examples/demo examples/diamond \
	examples/first examples/functions examples/heat examples/histogram examples/nbody \
	examples/preconditioned examples/profile examples/ranking examples/schroedinger \
	examples/tutorial examples/wavefront
EXTRA_DIST += examples/blas.sh examples/cluster.sbatch examples/cluster.sh
examples_closed_loop_SOURCES = examples/closed_loop.c examples/closed_loop.h

if HAVE_CUDA
noinst_PROGRAMS += examples/kernel
TESTS += examples/kernel
endif
examples_kernel_SOURCES = examples/kernel.cu
nodist_EXTRA_examples_kernel_SOURCES = examples/link_as.cc
examples_kernel_LDADD = libpleiad.la $(CUDA_LIBS)

if HAVE_OPENBLAS
noinst_PROGRAMS += examples/cholesky
TESTS += examples/cholesky
endif
examples_cholesky_SOURCES = examples/cholesky.c examples/cholesky_kernels.h examples/cholesky_tasks.h
examples_cholesky_LDADD = libpleiad.la $(OPENBLAS_LIBS) -lm
if HAVE_CUDA
examples_cholesky_LDADD += $(CUDA_LIBS) -lcublas
endif

if HAVE_MPI
noinst_PROGRAMS += examples/cluster
TESTS += examples/cluster.sh
endif
examples_cluster_LDADD = libpleiad.la $(MPI_LIBS)
