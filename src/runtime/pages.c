#include "runtime/pages.h"

#include "runtime/error.h"
#include "runtime/gpu.h"
#include "runtime/runtime.h"

#include <pleiad/array.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

void *pages_allocate(size_t bytes) {
    if (bytes > SIZE_MAX / 2) return NULL;
    const size_t length = round_up(bytes, page_size()), slack = bytes < HUGE_PAGE ? 0 : HUGE_PAGE;
    char *mapped =
        mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL; // NOLINT(performance-no-int-to-ptr)
    if (!slack) return mapped;
    const size_t head = round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
    if (head) munmap(mapped, head);
    munmap(mapped + head + length, slack - head);
    madvise(mapped + head, length, MADV_HUGEPAGE);
    return mapped + head;
}

void pages_free(void *data, size_t bytes) { munmap(data, bytes); }

/* On one of the runtime's GPUs, lest CUDA open another. */
static bool pin(void *data, size_t bytes) {
    const int previous = gpu_enter(local_gpu_count() ? local_device(0)->info.cuda_ordinal : -1);
    const bool pinned = gpu_pin(data, bytes);
    gpu_enter(previous);
    return pinned;
}

void *pages_allocate_pinned(size_t bytes) {
    void *data = pages_allocate(bytes);
    if (!data || pin(data, bytes)) return data;
    pages_free(data, bytes);
    return NULL;
}

void pages_free_pinned(void *data, size_t bytes) {
    if (!data) return;
    gpu_unpin(data);
    pages_free(data, bytes);
}

/* Stands in the page before what pld_host_alloc returns. */
struct header {
    size_t bytes;
    bool pinned;
};

void *pld_host_alloc(size_t bytes) {
    const size_t page = page_size();
    const bool fits = bytes / page < (size_t)sysconf(_SC_PHYS_PAGES);
    char *pages = fits ? pages_allocate(page + bytes) : NULL;
    if (!pages) {
        error_set(PLD_E_MEMORY, "pld_host_alloc: the host has no room for %zu bytes", bytes);
        return NULL;
    }
    /* Memory that cannot be pinned still works, more slowly. */
    const bool wanted = !runtime_is_running() || local_gpu_count();
    *(struct header *)pages = (struct header){page + bytes, wanted && pin(pages, page + bytes)};
    return pages + page;
}

void pld_host_free(void *data) {
    if (!data) return;
    struct header *header = (struct header *)((char *)data - page_size());
    (header->pinned ? pages_free_pinned : pages_free)(header, header->bytes);
}
