libcore_la_SOURCES += src/runtime/labels.c src/runtime/labels.h src/runtime/stopwatch.c \
	src/runtime/stopwatch.h src/runtime/trace.c src/runtime/trace.h src/runtime/trace_log.c \
	src/runtime/trace_log.h src/runtime/tracing.c src/runtime/tracing.h
if HAVE_CUDA
libcore_la_SOURCES += src/runtime/stamp_gpu.c
endif

# What is made of a trace needs neither StarPU nor the runtime. The command links it too.
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = src/trace/child.c src/trace/child.h src/trace/event.h src/trace/figures.c \
	src/trace/folder.c src/trace/folder.h src/trace/json.c src/trace/path.c src/trace/read.c \
	src/trace/report.c src/trace/report.h src/trace/summary.c src/trace/text.c src/trace/text.h \
	src/trace/timeline.c src/trace/timeline.h
nodist_libreport_la_SOURCES = trace_page.c
libcore_la_LIBADD += libreport.la -ldl

TRACE_PAGE = src/trace/page.html src/trace/page.css src/trace/lanes.js src/trace/page.js
EXTRA_DIST += $(TRACE_PAGE)
CLEANFILES += trace_page.c
trace_page.c: $(TRACE_PAGE)
	$(AM_V_GEN){ echo 'const unsigned char report_page_text[] = {' && \
		(cd $(srcdir)/src/trace && sed -e '/^<style>/r page.css' -e '/^<script>/r lanes.js' \
		-e '/^<script>/r page.js' page.html) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' && \
		echo '0};'; } >$@.new && mv $@.new $@

tests_bench_bench_SOURCES += tests/bench/trace.c tests/bench/command.c tests/bench/command.h

noinst_PROGRAMS += examples/profile
examples_profile_LDADD = libpleiad.la
check_PROGRAMS += tests/traced
tests_traced_LDADD = libpleiad.la $(MPI_LIBS)
TESTS += examples/profile tests/traces.py
EXTRA_DIST += tests/traces.py tests/trace_page.js

noinst_PROGRAMS += examples/tutorial
examples_tutorial_LDADD = libpleiad.la -lm
TESTS += examples/tutorial tests/docs.py
EXTRA_DIST += tests/docs.py
