# The files that NVRTC is given as text; see jit_include.
EMBEDDED = include/pleiad/array.h include/pleiad/future.h include/pleiad/internal_math.h \
	include/pleiad/status.h include/pleiad/tile.h

include codelets/common/Makefile.inc
include codelets/jit/Makefile.inc
include codelets/copy/Makefile.inc
include codelets/map/Makefile.inc
include codelets/reduce/Makefile.inc
include codelets/fuse/Makefile.inc
include codelets/scan/Makefile.inc
include codelets/select/Makefile.inc
include codelets/sort/Makefile.inc
include codelets/scatter/Makefile.inc
include codelets/stencil/Makefile.inc
include codelets/product/Makefile.inc
include codelets/fourier/Makefile.inc
include codelets/sparse/Makefile.inc
include codelets/eigen/Makefile.inc
include codelets/factor/Makefile.inc
include codelets/random/Makefile.inc
include codelets/custom/Makefile.inc

libcore_la_LIBADD += $(DL_LIBS) $(SLEEF_LIBS)
if HAVE_CUDA
libcore_la_LIBADD += -lcublas
nodist_libcore_la_SOURCES = codelets/embedded.c
endif

EXTRA_DIST += build-aux/embed $(EMBEDDED)
CLEANFILES += codelets/embedded.c
codelets/embedded.c: build-aux/embed $(EMBEDDED) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/build-aux/embed '$(srcdir)' \
		$(EMBEDDED) > $@.tmp && mv $@.tmp $@
