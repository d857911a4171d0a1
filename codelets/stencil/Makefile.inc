libcore_la_SOURCES += codelets/stencil/stencil.c codelets/stencil/stencil.h \
	codelets/stencil/stencil_blocks.c codelets/stencil/stencil_blocks.h \
	codelets/stencil/stencil_near.h codelets/stencil/stencil_offsets.c \
	codelets/stencil/stencil_plan.c
if HAVE_CUDA
libcore_la_SOURCES += codelets/stencil/stencil_jit.c
endif
EMBEDDED += codelets/stencil/stencil_near.h codelets/stencil/stencil_skeleton.cuh \
	codelets/stencil/stencil_tensor.cuh
