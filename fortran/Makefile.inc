FORTRAN_MAKERS = fortran/declarations.py fortran/make_module.py fortran/pleiad.f90.in
EXTRA_DIST += $(FORTRAN_MAKERS) examples/rods.f90
CLEANFILES += fortran/pleiad.f90 *.mod examples/rods

if HAVE_FORTRAN
AM_FCFLAGS = $(FORTRAN_WARNINGS) $(WERROR)
lib_LTLIBRARIES += libpleiad_fortran.la
libpleiad_fortran_la_SOURCES = fortran/glue.c
nodist_libpleiad_fortran_la_SOURCES = fortran/pleiad.f90
libpleiad_fortran_la_LIBADD = libpleiad.la $(MPI_LIBS)
libpleiad_fortran_la_LDFLAGS = -Wl,-rpath,'$$ORIGIN:$$ORIGIN/pleiad/starpu/lib' $(AM_LDFLAGS) \
	-version-info 0:0:0
pkgconfig_DATA += fortran/pleiad-fortran.pc
moduledir = $(libdir)/pleiad/fortran
nodist_module_DATA = pleiad.mod

fortran/pleiad.f90: $(FORTRAN_MAKERS) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/fortran/make_module.py \
		$(srcdir) $(pkginclude_HEADERS) >$@.new && mv $@.new $@

# The compiler writes it beside the Makefile.
pleiad.mod: fortran/pleiad.lo

check_PROGRAMS += tests/fortran_calls
TESTS += tests/fortran_calls
tests_fortran_calls_SOURCES = tests/fortran/calls.f90 tests/fortran/functions.c
tests_fortran_calls_LDADD = libpleiad_fortran.la libpleiad.la
tests/fortran/calls.$(OBJEXT): fortran/pleiad.lo

if HAVE_MPI
# By MPI's own compiler, which knows where its module is.
check_SCRIPTS = examples/rods
examples/rods: examples/rods.f90 libpleiad_fortran.la
	$(AM_V_FC)$(LIBTOOL) $(AM_V_lt) --tag=FC --mode=link $(MPIFC) $(AM_FCFLAGS) $(FCFLAGS) \
		$(AM_LDFLAGS) $(LDFLAGS) -o $@ $(srcdir)/examples/rods.f90 libpleiad_fortran.la libpleiad.la
endif
endif
