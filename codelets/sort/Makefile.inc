libcore_la_SOURCES += codelets/sort/merge.c codelets/sort/merge.h codelets/sort/sort.c \
	codelets/sort/sort.h codelets/sort/sort_highway.cc codelets/sort/sort_key.h \
	codelets/sort/sort_keys.h codelets/sort/sort_pairs.h codelets/sort/sort_parts.h \
	codelets/sort/sort_network.c codelets/sort/sort_network.h \
	codelets/sort/sort_rows.c codelets/sort/sort_rows.h codelets/sort/sort_template.h \
	codelets/sort/split.c codelets/sort/split.h codelets/sort/split_by_rank.c \
	codelets/sort/split_rounds.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/sort/sort_cuda.cu codelets/sort/sort_rows_cuda.cu \
	codelets/sort/sort_sweep.cuh codelets/sort/split_cuda.cu
endif
