ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wundef $(WERROR)
OWN_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(builddir) -I$(srcdir)/include -I$(srcdir)/src \
	-I$(srcdir)
AM_CPPFLAGS = $(OWN_CPPFLAGS) $(STARPU_CFLAGS) $(OPENBLAS_CFLAGS) $(MPI_CFLAGS) $(CUDA_CPPFLAGS) \
	$(HWY_CFLAGS) $(CHECK_CFLAGS) $(LAPACKE_CFLAGS)
# Nothing reads errno or floating-point flags after arithmetic, and without them loops vectorise.
AM_CFLAGS = -std=c11 -pedantic $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes \
	-fno-math-errno -fno-trapping-math -fno-semantic-interposition -pthread $(OPENMP_CFLAGS) \
	$(TUNING_CFLAGS)
AM_CXXFLAGS = -std=c++17 $(WARNINGS) -pthread $(OPENMP_CFLAGS)
AM_LDFLAGS = -Wl,-rpath,$(STARPU_LIBDIR) $(CUDA_LDFLAGS)

include_HEADERS = include/pleiad.h
pkginclude_HEADERS = include/pleiad/array.h include/pleiad/blas.h include/pleiad/device.h \
	include/pleiad/distribution.h include/pleiad/eigen.h include/pleiad/elementwise.h \
	include/pleiad/factor.h include/pleiad/file.h include/pleiad/fourier.h \
	include/pleiad/function.h include/pleiad/future.h include/pleiad/graph.h \
	include/pleiad/internal_code.h include/pleiad/internal_math.h include/pleiad/random.h \
	include/pleiad/reduce.h include/pleiad/reducer.h include/pleiad/runtime.h \
	include/pleiad/scan.h include/pleiad/scatter.h include/pleiad/select.h include/pleiad/sort.h \
	include/pleiad/status.h include/pleiad/stencil.h include/pleiad/task.h include/pleiad/tile.h \
	include/pleiad/trace.h include/pleiad/view.h
if HAVE_MPI
pkginclude_HEADERS += include/pleiad/mpi.h
endif

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = pleiad.pc

cmakedir = $(libdir)/cmake/Pleiad
cmake_DATA = cmake/PleiadConfig.cmake cmake/PleiadConfigVersion.cmake
$(cmake_DATA): cmake/PleiadConfig.cmake.in cmake/PleiadConfigVersion.cmake.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' $(srcdir)/$@.in >$@

# The shared library exports the public names alone. Tests link the same code as libcore.la.
# `bootstrap install` puts the libraries that it built in pleiad/starpu beside the library.
lib_LTLIBRARIES = libpleiad.la
libpleiad_la_SOURCES =
nodist_EXTRA_libpleiad_la_SOURCES = link_as.cc
libpleiad_la_LIBADD = libcore.la
libpleiad_la_LDFLAGS = -Wl,-rpath,'$$ORIGIN/pleiad/starpu/lib' $(AM_LDFLAGS) \
	-version-info 1:0:1 -no-undefined \
	-Wl,--version-script=$(srcdir)/src/pleiad.map -Wl,-z,nodelete
EXTRA_libpleiad_la_DEPENDENCIES = src/pleiad.map Makefile

.PHONY: check-abi record-abi
check-abi record-abi: libpleiad.la
	$(srcdir)/build-aux/abi $(@:-abi=) .libs/libpleiad.so

noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(MPI_LIBS) $(STARPU_LIBS) $(CUDA_LIBS) $(HWY_LIBS) -lm

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES = $(cmake_DATA)
EXTRA_DIST = NEWS README.md bootstrap build-aux/abi build-aux/deps build-aux/lint \
	build-aux/layers.py cmake/PleiadConfig.cmake.in cmake/PleiadConfigVersion.cmake.in packaging \
	src/pleiad.abi src/pleiad.map doc

# The StarPU that was found here may be one that only this build knows of.
AM_DISTCHECK_CONFIGURE_FLAGS = PKG_CONFIG_PATH='$(STARPU_LIBDIR)/pkgconfig:$(PKG_CONFIG_PATH)'

include src/Makefile.inc
include codelets/Makefile.inc
include src/io/Makefile.inc
include src/trace/Makefile.inc
include src/cli/Makefile.inc
include fortran/Makefile.inc
include tests/Makefile.inc
include bench/Makefile.inc
include examples/Makefile.inc

# The test programs wait for make to look at config.h. So must the scripts, or in a parallel run
# they would all go first, and the longest test last.
$(TEST_LOGS): config.h

# nvcc takes -fPIC only through -Xcompiler, and Automake tracks no headers for it. libtool takes a
# word without a dash for the source file, so options are joined to their values, or pass through
# -Wc. NVCC_LAUNCHER may name ccache. codelets/map/formulas.cuh says why some files have no fmad.
SUFFIXES = .cu
NVCC_COMPILE = $(NVCC_LAUNCHER) $(NVCC) -ccbin=$(CXX) -std=c++17 $(CUDA_ARCH_FLAGS) \
	$(OWN_CPPFLAGS) $(HWY_CFLAGS) \
	$(CPPFLAGS) -Xcompiler=-Wall,-Wextra $(NVCC_WERROR) $(NVCCFLAGS) -MMD -MP
.cu.lo:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(LIBTOOL) $(AM_V_lt) --tag=CXX --mode=compile \
		$(NVCC_COMPILE) $$(case $@ in */map/* | */fuse/*) echo --fmad=false ;; esac) \
		-prefer-non-pic -Wc,-Xcompiler=-fPIC,-MT,$@,-MF,$*.cu.d -c -o $@ $<
.cu.o:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC_COMPILE) -MT $@ -MF $*.cu.d -c -o $@ $<
@HAVE_CUDA_TRUE@-include codelets/*/*.cu.d examples/*.cu.d tests/*/*.cu.d bench/*/*.cu.d
CLEANFILES += codelets/*/*.cu.d examples/*.cu.d tests/*/*.cu.d bench/*/*.cu.d
