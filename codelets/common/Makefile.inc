libcore_la_SOURCES += codelets/common/bits.h codelets/common/convert.h codelets/common/csr.h \
	codelets/common/each_type.h codelets/common/kernel.c codelets/common/kernel.h \
	codelets/common/launch.cuh codelets/common/stream_handles.cuh codelets/common/number.h \
	codelets/common/prefetch.h codelets/common/reals.h codelets/common/probe.h \
	codelets/common/simd.c codelets/common/simd.h codelets/common/stage.c codelets/common/stage.h \
	codelets/common/stage_typed.h codelets/common/walker.h codelets/common/words.h \
	src/base/types.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/common/gpu_traits.c codelets/common/gpu_traits.h \
	codelets/common/launch.c codelets/common/launch.h codelets/common/probe_cuda.cu \
	codelets/common/toolkit.c codelets/common/toolkit.h
endif
EMBEDDED += codelets/common/bits.h codelets/common/convert.h codelets/common/csr.h \
	codelets/common/kernel.h codelets/common/walker.h src/base/types.h
