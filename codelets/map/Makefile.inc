libcore_la_SOURCES += codelets/map/elementwise.c \
	codelets/map/complex.c codelets/map/complex.h \
	codelets/map/complex_plan.c codelets/map/complex_formulas.h codelets/map/elementwise.def \
	codelets/map/elementwise.h codelets/map/elementwise_typed.h codelets/map/elementwise_vectors.c \
	codelets/map/elementwise_walk.c codelets/map/map.c codelets/map/map.h codelets/map/narrow.c \
	codelets/map/narrow.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/map/elementwise_cuda.cu \
	codelets/map/complex_cuda.cu codelets/map/formulas.cuh \
	codelets/map/map_jit.c codelets/map/narrow_cuda.cu
endif
EMBEDDED += codelets/map/elementwise.def codelets/map/elementwise.h codelets/map/formulas.cuh \
	codelets/map/map_skeleton.cuh
