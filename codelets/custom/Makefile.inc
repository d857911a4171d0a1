libcore_la_SOURCES += codelets/custom/custom.c codelets/custom/custom.h \
	codelets/custom/runtimes.c codelets/custom/runtimes.h
