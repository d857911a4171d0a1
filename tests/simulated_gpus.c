/* Preloaded, this makes CUDA's device 0 look like PLEIAD_TEST_GPUS devices, each with its share of
 * the memory and with access to the others. It shows results and bytes moved, never speed.
 *
 * It replaces every call of StarPU's, CUB's or Pleiad's that takes or gives a device number. The
 * real device of every thread stays 0. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* CUDA's own function. The header may have renamed it to a later version. */
#define TEXT(name) #name
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, TEXT(name)))

enum { MOST_GPUS = 8 };

static _Thread_local int current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used[MOST_GPUS];
static struct block {
    uintptr_t start;
    size_t bytes;
    int device;
    struct block *next;
} * blocks;

static int gpu_count(void) {
    const char *text = getenv("PLEIAD_TEST_GPUS");
    const long count = text ? strtol(text, NULL, 10) : 2;
    return count < 1 ? 1 : count > MOST_GPUS ? MOST_GPUS : (int)count;
}

static bool exists(int device) { return device >= 0 && device < gpu_count(); }

/* CUDA itself refuses a device that does not exist, and so remembers the error. */
static int real_device(int device) { return exists(device) ? 0 : -1; }

cudaError_t cudaGetDeviceCount(int *count) {
    const cudaError_t error = REAL(cudaGetDeviceCount)(count);
    if (!error && *count > 0) *count = gpu_count();
    return error;
}

cudaError_t cudaSetDevice(int device) {
    const cudaError_t error = REAL(cudaSetDevice)(real_device(device));
    if (!error) current = device;
    return error;
}

cudaError_t cudaGetDevice(int *device) {
    const cudaError_t error = REAL(cudaGetDevice)(device);
    if (!error) *device = current;
    return error;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    const cudaError_t error = REAL(cudaGetDeviceProperties)(prop, real_device(device));
    if (!error) prop->totalGlobalMem /= (size_t)gpu_count();
    return error;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    return REAL(cudaDeviceGetAttribute)(value, attr, real_device(device));
}

/* A reset would destroy what the other devices hold. */
cudaError_t cudaDeviceReset(void) { return cudaSuccess; }

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice) {
    if (!exists(device) || !exists(peerDevice)) return cudaErrorInvalidDevice;
    *canAccessPeer = device != peerDevice;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
    if (flags) return cudaErrorInvalidValue;
    return exists(peerDevice) && peerDevice != current ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count) {
    return REAL(cudaMemcpyPeer)(dst, real_device(dstDevice), src, real_device(srcDevice), count);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream) {
    return REAL(cudaMemcpyPeerAsync)(dst, real_device(dstDevice), src, real_device(srcDevice),
                                     count, stream);
}

static struct cudaMemcpy3DPeerParms on_real_devices(struct cudaMemcpy3DPeerParms copy) {
    copy.srcDevice = real_device(copy.srcDevice);
    copy.dstDevice = real_device(copy.dstDevice);
    return copy;
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *p) {
    const struct cudaMemcpy3DPeerParms copy = on_real_devices(*p);
    return REAL(cudaMemcpy3DPeer)(&copy);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *p, cudaStream_t stream) {
    const struct cudaMemcpy3DPeerParms copy = on_real_devices(*p);
    return REAL(cudaMemcpy3DPeerAsync)(&copy, stream);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    const cudaError_t error = REAL(cudaMemGetInfo)(free, total);
    if (error) return error;
    *total /= (size_t)gpu_count();
    pthread_mutex_lock(&lock);
    const size_t left = used[current] < *total ? *total - used[current] : 0;
    pthread_mutex_unlock(&lock);
    if (*free > left) *free = left;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    size_t unused, total;
    cudaError_t error = cudaMemGetInfo(&unused, &total);
    if (error) return error;
    struct block *block = size <= unused ? malloc(sizeof *block) : NULL;
    if (!block) return cudaErrorMemoryAllocation;
    error = REAL(cudaMalloc)(devPtr, size);
    if (error || !size) {
        free(block);
        return error;
    }
    pthread_mutex_lock(&lock);
    *block = (struct block){(uintptr_t)*devPtr, size, current, blocks};
    blocks = block;
    used[current] += size;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

/* The link to the block that holds the address, or the list's end. The lock must be held. */
static struct block **find_block(const void *address) {
    struct block **link = &blocks;
    while (*link && (uintptr_t)address - (*link)->start >= (*link)->bytes) link = &(*link)->next;
    return link;
}

cudaError_t cudaFree(void *devPtr) {
    pthread_mutex_lock(&lock);
    struct block **link = find_block(devPtr), *block = *link;
    if (block) {
        *link = block->next;
        used[block->device] -= block->bytes;
    }
    pthread_mutex_unlock(&lock);
    free(block);
    return REAL(cudaFree)(devPtr);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    const cudaError_t error = REAL(cudaPointerGetAttributes)(attributes, ptr);
    if (error) return error;
    pthread_mutex_lock(&lock);
    const struct block *block = *find_block(ptr);
    if (block) attributes->device = block->device;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}
