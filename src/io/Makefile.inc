# The readers and writers need only the public interface. The command links them too, for their notes.
noinst_LTLIBRARIES += libformats.la
libformats_la_SOURCES = src/base/cgroup.c src/base/cgroup.h src/base/utf8.h src/io/attributes.c \
	src/io/attributes.h src/io/charconv.cc src/io/charconv.h src/io/codecs.h src/io/columns.c \
	src/io/contents.c src/io/contents.h src/io/encoding.c src/io/formats.c src/io/formats.h \
	src/io/gzip.c src/io/gzip.h src/io/intake.c src/io/mtx/mtx.c src/io/mtx/repeats.c \
	src/io/npy/npy.c src/io/npy/npy.h src/io/npy/npy_lines.c src/io/number.c src/io/number.h \
	src/io/peers.c src/io/peers.h src/io/report.c src/io/report.h src/io/sink.c src/io/sink.h \
	src/io/source.c src/io/source.h src/io/span.h src/io/table/cells.c src/io/table/cells.h \
	src/io/table/header.c src/io/table/margins.c src/io/table/rows.c src/io/table/separator.c \
	src/io/table/table.c src/io/table/table.h src/io/table/table_write.c src/io/table/words.c \
	src/io/temporary.c src/io/temporary.h
libformats_la_LIBADD = $(ZLIB_LIBS)

libcore_la_SOURCES += src/io/backlog.c src/io/backlog.h src/io/load.c src/io/npy/parts.c \
	src/io/npy/parts.h src/io/save.c
libcore_la_LIBADD += libformats.la

include tests/files/Makefile.inc
