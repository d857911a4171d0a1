/* A library's handle for each worker's stream, made at its first use. */
#ifndef CODELETS_COMMON_STREAM_HANDLES_CUH
#define CODELETS_COMMON_STREAM_HANDLES_CUH

#include <cuda_runtime.h>
#include <mutex>
#include <new>

/* A Handle has `Status open(cudaStream_t)`, which gives 0 on success, and `void close()`, which
 * must also take one that failed to open. */
template <typename Handle, typename Status, Status NO_MEMORY> class StreamHandles {
    struct Entry {
        cudaStream_t stream;
        int ordinal;
        Handle handle;
        Entry *next;
    };

    std::mutex lock;
    Entry *entries = nullptr;

  public:
    Status find(Handle *found, cudaStream_t stream) {
        const std::lock_guard<std::mutex> guard(lock);
        Entry *entry = entries;
        while (entry && entry->stream != stream) entry = entry->next;
        if (!entry) {
            entry = new (std::nothrow) Entry{stream, 0, {}, entries};
            if (!entry) return NO_MEMORY;
            cudaGetDevice(&entry->ordinal);
            if (const Status status = entry->handle.open(stream)) {
                entry->handle.close();
                delete entry;
                return status;
            }
            entries = entry;
        }
        *found = entry->handle;
        return Status{};
    }

    /* It changes the calling thread's device. */
    void close_all() {
        const std::lock_guard<std::mutex> guard(lock);
        while (Entry *entry = entries) {
            entries = entry->next;
            cudaSetDevice(entry->ordinal);
            entry->handle.close();
            delete entry;
        }
    }
};

#endif
