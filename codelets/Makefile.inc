libcore_la_SOURCES += codelets/kernel.c codelets/kernel.h codelets/launch.cuh codelets/simd.h \
	codelets/each_type.h

# Elementwise

# Reductions
libcore_la_SOURCES += codelets/reduce.h

# Sorting
libcore_la_SOURCES += codelets/sort.h

# Eigenvalues
libcore_la_SOURCES += codelets/eigen.h
