tests_check_pleiad_SOURCES += tests/functions.c tests/scans.c tests/reference/map.c tests/reference/scan.c \
	tests/reference/ordered.h
tests_bench_bench_SOURCES += tests/bench/functions.c
pkginclude_HEADERS += include/pleiad/internal_code.h include/pleiad/internal_math.h
libcore_la_SOURCES += codelets/cache.c codelets/cache.h codelets/function.c codelets/function.h \
	codelets/jit.h codelets/map.c codelets/map.h src/ops/function.c src/ops/function.h src/ops/map.c \
	codelets/scan.c codelets/scan.h codelets/scan_launch.h codelets/scan_partial.h \
	src/array/chain.c src/array/chain.h src/ops/scan.c

# EMBEDDED lists the files that NVRTC is given as text; see jit_include.
EMBEDDED = codelets/jit_prelude.cuh codelets/function_operands.cuh codelets/kernel.h \
	codelets/map_skeleton.cuh codelets/scan_launch.h codelets/scan_skeleton.cuh \
	include/pleiad/array.h include/pleiad/future.h include/pleiad/internal_math.h \
	include/pleiad/status.h include/pleiad/tile.h
EXTRA_DIST += build-aux/embed $(EMBEDDED)
CLEANFILES += codelets/embedded.c
codelets/embedded.c: build-aux/embed $(EMBEDDED) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/build-aux/embed '$(srcdir)' \
		$(EMBEDDED) > $@.tmp && mv $@.tmp $@
if HAVE_CUDA
nodist_libcore_la_SOURCES = codelets/embedded.c
libcore_la_SOURCES += codelets/embedded.h codelets/function_print.c codelets/jit.c \
	codelets/jit_nvrtc.c codelets/jit_nvrtc.h codelets/jit_source.c codelets/jit_source.h \
	codelets/map_jit.c codelets/scan_cuda.cu codelets/scan_jit.c
endif
