# What is made of a trace needs neither StarPU nor the runtime. The command links it too.
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = src/trace/child.c src/trace/child.h src/trace/event.h src/trace/figures.c \
	src/trace/folder.c src/trace/folder.h src/trace/json.c src/trace/path.c src/trace/read.c \
	src/trace/report.c src/trace/report.h src/trace/summary.c src/trace/text.c src/trace/text.h \
	src/trace/timeline.c src/trace/timeline.h
nodist_libreport_la_SOURCES = trace_page.c
libcore_la_LIBADD += libreport.la

TRACE_PAGE = src/trace/page.html src/trace/page.css src/trace/lanes.js src/trace/page.js
EXTRA_DIST += $(TRACE_PAGE)
CLEANFILES += trace_page.c
trace_page.c: $(TRACE_PAGE)
	$(AM_V_GEN){ echo 'const unsigned char report_page_text[] = {' && \
		(cd $(srcdir)/src/trace && sed -e '/^<style>/r page.css' -e '/^<script>/r lanes.js' \
		-e '/^<script>/r page.js' page.html) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' && \
		echo '0};'; } >$@.new && mv $@.new $@
