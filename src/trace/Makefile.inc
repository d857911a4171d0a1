# What is made of a trace needs neither StarPU nor the runtime. The command links it too.
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = src/trace/report/child.c src/trace/report/child.h src/trace/report/event.h \
	src/trace/report/figures.c src/trace/report/folder.c src/trace/report/folder.h \
	src/trace/report/idleness.c src/trace/report/json.c src/trace/report/path.c \
	src/trace/report/read.c src/trace/report/report.c src/trace/report/report.h \
	src/trace/report/summary.c src/trace/report/text.c src/trace/report/text.h \
	src/trace/report/timeline.c src/trace/report/timeline.h
nodist_libreport_la_SOURCES = trace_page.c
libcore_la_LIBADD += libreport.la

TRACE_PAGE = src/trace/report/page.html src/trace/report/page.css src/trace/report/lanes.js \
	src/trace/report/page.js
EXTRA_DIST += $(TRACE_PAGE)
CLEANFILES += trace_page.c
trace_page.c: $(TRACE_PAGE)
	$(AM_V_GEN){ echo 'const unsigned char report_page_text[] = {' && \
		(cd $(srcdir)/src/trace/report && sed -e '/^<style>/r page.css' -e '/^<script>/r lanes.js' \
		-e '/^<script>/r page.js' page.html) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' && \
		echo '0};'; } >$@.new && mv $@.new $@
