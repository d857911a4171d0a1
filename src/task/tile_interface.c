#include "task/tile_interface.h"

#include "base/ordering.h"
#include "future/throttle.h"
#include "task/tile_copies.h"

#include <errno.h>
#include <inttypes.h>

/* What StarPU keeps for each memory node. */
struct interface {
    struct tile *tile;
};

static pthread_mutex_t freeing_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_freed = PTHREAD_COND_INITIALIZER;
static int64_t freeing;

static struct tile *tile_in(const void *interface) {
    return ((const struct interface *)interface)->tile;
}

static struct tile *tile_of(starpu_data_handle_t handle) {
    return tile_in(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
}

static void register_handle(starpu_data_handle_t handle, int home_node, void *interface) {
    (void)home_node;
    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        *(struct interface *)starpu_data_get_interface_on_node(handle, node) =
            *(struct interface *)interface;
}

static void count_freeing(const struct tile *tile, int change) {
    if (!tile->home) throttle_add(THROTTLE_FREED_BYTES, change * tile->planned_bytes);
}

static void unregister_handle(starpu_data_handle_t handle) {
    ordering_note_start();
    count_freeing(tile_of(handle), -1);
    tile_destroy(tile_of(handle));
    pthread_mutex_lock(&freeing_lock);
    if (!--freeing) pthread_cond_signal(&all_freed);
    pthread_mutex_unlock(&freeing_lock);
}

static starpu_ssize_t allocate_on_node(void *interface, unsigned node) {
    struct tile *tile = tile_in(interface);
    const struct device *device = device_of_node(node);
    /* A node that is none of our devices is only a stop between two that are, and stays empty. */
    return !device || tile_claim(tile, device) ? most_of(tile->bytes, 1) : -ENOMEM;
}

static void free_on_node(void *interface, unsigned node) {
    const struct device *device = device_of_node(node);
    if (device) tile_unclaim(tile_in(interface), device);
}

static void copy_on_stream(void *interface, unsigned from_node, unsigned to_node, void *stream) {
    const struct device *from = device_of_node(from_node), *to = device_of_node(to_node);
    if (from && to) tile_transfer(tile_in(interface), to, from, stream);
}

static int copy_now(void *from, unsigned from_node, void *to, unsigned to_node) {
    (void)to;
    copy_on_stream(from, from_node, to_node, NULL);
    return 0;
}

#if defined HAVE_CUDA && defined STARPU_USE_CUDA
static int copy_later(void *from, unsigned from_node, void *to, unsigned to_node,
                      cudaStream_t stream) {
    (void)to;
    copy_on_stream(from, from_node, to_node, stream);
    return -EAGAIN;
}
#endif

static const struct starpu_data_copy_methods copy_methods = {
    .ram_to_ram = copy_now,
    .ram_to_cuda = copy_now,
    .cuda_to_ram = copy_now,
    .cuda_to_cuda = copy_now,
#if defined HAVE_CUDA && defined STARPU_USE_CUDA
    .ram_to_cuda_async = copy_later,
    .cuda_to_ram_async = copy_later,
    .cuda_to_cuda_async = copy_later,
#endif
};

static size_t size_of(starpu_data_handle_t handle) {
    return (size_t)most_of(tile_of(handle)->bytes, 1);
}

static uint32_t footprint_of(starpu_data_handle_t handle) { return (uint32_t)size_of(handle); }

static starpu_ssize_t describe(void *interface, char *text, size_t size) {
    return snprintf(text, size, "T%" PRId64, tile_in(interface)->bytes);
}

static struct starpu_data_interface_ops interface_ops = {
    .name = "pleiad_tile",
    /* Taken once for the process: StarPU overruns its table if each start takes another. */
    .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
    .interface_size = sizeof(struct interface),
    .dontcache = 1, /* the pool does */
    .register_data_handle = register_handle,
    .unregister_data_handle = unregister_handle,
    .allocate_data_on_node = allocate_on_node,
    .free_data_on_node = free_on_node,
    .copy_methods = &copy_methods,
    .get_size = size_of,
    .footprint = footprint_of,
    .describe = describe};

void tile_register(struct tile *tile, const struct device *home) {
    if (home) tile->copies[home->slot].claims = 1;
    starpu_data_register(&tile->handle, home ? (int)home->node : -1, &(struct interface){tile},
                         &interface_ops);
}

void tile_unregister(struct tile *tile) {
    count_freeing(tile, 1);
    pthread_mutex_lock(&freeing_lock);
    freeing++;
    pthread_mutex_unlock(&freeing_lock);
    ordering_note_end();
    starpu_data_unregister_submit(tile->handle);
}

void tiles_stop(void) {
    pthread_mutex_lock(&freeing_lock);
    while (freeing) pthread_cond_wait(&all_freed, &freeing_lock);
    pthread_mutex_unlock(&freeing_lock);
}
