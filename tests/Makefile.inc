if HAVE_CHECK
check_PROGRAMS += tests/check_pleiad
TESTS += tests/check_pleiad
if HAVE_MPI
TESTS += tests/cluster/ranks.sh
endif
if HAVE_CUDA
TESTS += tests/cluster/gpus.sh
endif
endif
if HAVE_CUDA
check_LTLIBRARIES += tests/libsimulatedgpus.la tests/libnvtxlistener.la
check_PROGRAMS += tests/static_runtime
TESTS += tests/static_runtime
endif
EXTRA_DIST += tests/cluster/gpus.sh tests/cluster/hosts.sh tests/cluster/ranks.sh \
	tests/support/launch.sh tests/support/mpirun-here
AM_TESTS_ENVIRONMENT = MPIRUN='$(MPIRUN)'; export MPIRUN;

tests_check_pleiad_SOURCES = tests/cluster/cyclic.c tests/cluster/distributions.c \
	tests/cluster/grids.h tests/cluster/halos.c tests/cluster/local.c tests/cluster/movement.c \
	tests/cluster/replays.c tests/cluster/rules.c tests/cluster/sharing.c tests/cluster/traffic.c \
	tests/factors/dense.c tests/factors/eigenvectors.c tests/factors/factors.h \
	tests/factors/harness.c tests/factors/large.c tests/factors/rules.c tests/factors/sparse.c \
	tests/faults/faults.c tests/faults/faults.h tests/faults/host.c tests/faults/injected.c \
	tests/faults/steps.c tests/faults/surroundings.c tests/ops/bodies.h tests/ops/cases.c \
	tests/ops/cases.h tests/ops/cases_eigen.c tests/ops/cases_elementwise.c \
	tests/ops/cases_functions.c tests/ops/cases_memory.c tests/ops/cases_reduce.c \
	tests/ops/cases_scan.c tests/ops/cases_scatter.c tests/ops/cases_sort.c \
	tests/ops/cases_vectors.c tests/ops/codelets.c tests/ops/codelets.h tests/ops/functions.c \
	tests/ops/functions.h tests/ops/functions_cache.c tests/ops/fusion.c tests/ops/graphs.c \
	tests/ops/harness.c tests/ops/harness_forms.c tests/ops/harness_forms.h \
	tests/ops/instructions.c tests/ops/pairs.c tests/ops/products.c tests/ops/products.h \
	tests/ops/products_rules.c tests/ops/products_sparse.c tests/ops/programs.c \
	tests/ops/random.c tests/ops/reducers.c tests/ops/scans.c tests/ops/selection.c \
	tests/ops/selection.h tests/ops/sizes.c tests/ops/stencils.c tests/ops/sums.c \
	tests/ops/tasks.c tests/ops/types.c tests/ops/vectors.c tests/reference/blas1.c \
	tests/reference/eigen.c tests/reference/elementwise.c tests/reference/map.c \
	tests/reference/map_reduce.c tests/reference/mirror.c tests/reference/model.c \
	tests/reference/model.h tests/reference/number.c tests/reference/number.h \
	tests/reference/operation.h tests/reference/ordered.h tests/reference/product.c \
	tests/reference/random.c tests/reference/reduce.c tests/reference/scan.c \
	tests/reference/scatter.c tests/reference/select.c tests/reference/sort.c \
	tests/reference/spread.c tests/reference/spread.h tests/reference/stencil.c \
	tests/reference/tally.c tests/reference/tally.h tests/runtime/arrays.c tests/runtime/bounds.c \
	tests/runtime/failures.c tests/runtime/futures.c tests/runtime/placement.c \
	tests/runtime/process.c tests/runtime/start.c tests/runtime/window.c tests/runtime/wraps.c \
	tests/support/both_ways.c tests/support/folder.c tests/support/folder.h \
	tests/support/helpers.c tests/support/helpers.h tests/support/main.c \
	tests/support/memory_use.h tests/support/ranks.c tests/support/ranks.h tests/support/suites.h \
	tests/support/support.c tests/support/support.h tests/task_graphs/failures.c \
	tests/task_graphs/leases.c tests/task_graphs/order.c tests/task_graphs/resources.c \
	tests/task_graphs/side_by_side.c tests/task_graphs/task_graphs.c \
	tests/task_graphs/task_graphs.h tests/tensors/elementwise.c tests/tensors/fourier.c \
	tests/tensors/functions.c tests/tensors/label.h tests/tensors/orders.c \
	tests/tensors/products.c tests/tensors/reductions.c tests/tensors/rules.c \
	tests/tensors/specimen.c tests/tensors/specimen.h tests/tensors/streaming.c
if HAVE_CUDA
tests_check_pleiad_SOURCES += tests/ops/codelets_cuda.cu tests/ops/functions_compile.c \
	tests/runtime/contexts.c \
	tests/tensors/label_cuda.cu
endif
if HAVE_MPI
tests_check_pleiad_SOURCES += tests/faults/mpi.c
endif
nodist_EXTRA_tests_check_pleiad_SOURCES = tests/link_as.cc
tests_check_pleiad_LDADD = libcore.la $(CHECK_LIBS)
# So that a test can make any of the library's allocations fail.
tests_check_pleiad_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign \
	-Wl,--wrap=strdup,--wrap=mmap,--wrap=pthread_create

# Without -rpath, libtool would make an archive of a library that is not installed.
TEST_MODULE = -module -avoid-version -rpath $(abs_builddir)/tests
tests_libsimulatedgpus_la_SOURCES = tests/support/simulated_gpus.c
tests_libsimulatedgpus_la_LDFLAGS = $(TEST_MODULE)
tests_libsimulatedgpus_la_LIBADD = -ldl
tests_libnvtxlistener_la_SOURCES = tests/trace/nvtx_listener.c
tests_libnvtxlistener_la_LDFLAGS = $(TEST_MODULE)

check_LTLIBRARIES += tests/libblasshim.la tests/liblapackshim.la
TESTS += tests/netlib/netlib.sh
EXTRA_DIST += tests/factors/collection.py tests/netlib/netlib.sh
tests_libblasshim_la_SOURCES = tests/netlib/blas.c tests/netlib/shim.c tests/netlib/shim.h
tests_libblasshim_la_LDFLAGS = $(TEST_MODULE)
tests_libblasshim_la_LIBADD = libpleiad.la $(DL_LIBS)
tests_liblapackshim_la_SOURCES = tests/netlib/lapack.c tests/netlib/shim.c tests/netlib/shim.h
tests_liblapackshim_la_LDFLAGS = $(TEST_MODULE)
tests_liblapackshim_la_LIBADD = libpleiad.la $(DL_LIBS)

tests_static_runtime_SOURCES = tests/ops/static_runtime.cu
nodist_EXTRA_tests_static_runtime_SOURCES = tests/link_as.cc
tests_static_runtime_LDADD = -lcudart_static libpleiad.la $(CUDA_LIBS) -ldl -lrt

check_PROGRAMS += tests/traced
tests_traced_SOURCES = tests/trace/traced.c
tests_traced_LDADD = libpleiad.la $(MPI_LIBS)
TESTS += tests/trace/traces.py tests/install/macros.sh tests/install/docs.py \
	tests/install/providing.py
EXTRA_DIST += tests/install
EXTRA_DIST += tests/trace/trace_page.js tests/trace/trace_perfetto.js tests/trace/trace_viewers.py \
	tests/trace/traces.py
AM_TESTS_ENVIRONMENT += LINK='$(CXX) $(CXXFLAGS) $(LDFLAGS)'; export LINK;
AM_TESTS_ENVIRONMENT += STARPU_LIBDIR='$(STARPU_LIBDIR)'; export STARPU_LIBDIR;
AM_TESTS_ENVIRONMENT += PYTHONDONTWRITEBYTECODE=1; export PYTHONDONTWRITEBYTECODE;
