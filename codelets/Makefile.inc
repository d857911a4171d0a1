libcore_la_SOURCES += codelets/kernel.c codelets/kernel.h codelets/launch.cuh codelets/simd.h \
	codelets/bits.h codelets/each_type.h codelets/hash.h

# Elementwise
libcore_la_SOURCES += codelets/convert.h codelets/elementwise.c codelets/elementwise.def \
	codelets/elementwise.h codelets/elementwise_typed.h codelets/probe.h codelets/sparse.c \
	codelets/sparse.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/elementwise_cuda.cu codelets/probe_cuda.cu codelets/sparse_cuda.cu
endif

# Reductions
libcore_la_SOURCES += codelets/reduce.h codelets/reduce.c codelets/reduce_lanes.c \
	codelets/reduce_sparse.c codelets/reduce_band.h codelets/reduce_kernels.h \
	codelets/reduce_lines.h codelets/reduce_methods.h codelets/reduce_partial.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/reduce_cuda.cu codelets/reduce_sparse_cuda.cu \
	codelets/reduce_cuda.cuh codelets/reduce_skeleton.cuh
endif

# Sorting
libcore_la_SOURCES += codelets/sort.h codelets/sort.c codelets/sort_highway.cc codelets/sort_key.h \
	codelets/sort_parts.h codelets/sort_template.h codelets/merge.c codelets/merge.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/sort_cuda.cu
endif

# Eigenvalues
libcore_la_SOURCES += codelets/eigen.h codelets/eigen.c codelets/eigen_bisect.h codelets/eigen_plan.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/eigen_cuda.cu
endif

# Scattering and splitters
libcore_la_SOURCES += codelets/scatter.h codelets/scatter.c codelets/scatter_bins.h \
	codelets/split.h codelets/split.c codelets/split_rounds.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/scatter_cuda.cu codelets/split_cuda.cu
endif
