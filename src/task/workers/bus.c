#include "task/workers/bus.h"

#include "base/error.h"
#include "codelets/common/kernel.h"

#include <dlfcn.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 256 };

/* What StarPU compares the files with. These must be counted exactly as it counts them. */
struct machine {
    int cores;
    int memories[STARPU_NRAM]; /* by kind */
};

/* ---- Counting */

static bool count_hosts(struct machine *machine, struct bus *bus) {
#ifdef STARPU_HAVE_HWLOC
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology)) return false;
    bus->topology = topology; /* kept, so that StarPU need not load hwloc's plugins again */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
    if (hwloc_topology_load(topology)) return false;
    machine->cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    if (!machine->cores) machine->cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    bus->host_memories = (int)most_of(1, hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE));
#else
    machine->cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    bus->host_memories = 1;
#endif
    machine->memories[STARPU_CPU_RAM] = (int)least_of(bus->host_memories, STARPU_MAXNUMANODES);
    return true;
}

/* A function of a library that StarPU links, and Pleiad may not. */
#define STARPUS(name) (__extension__(__typeof__(name) *) dlsym(RTLD_DEFAULT, #name))

static int count_cuda(void) {
    int count = 0;
#ifdef STARPU_USE_CUDA
    if (STARPUS(cudaGetDeviceCount)(&count) != cudaSuccess) count = 0;
#endif
    return (int)least_of(count, STARPU_MAXCUDADEVS);
}

static int count_opencl(void) {
    int64_t count = 0;
#ifdef STARPU_USE_OPENCL
    enum { MOST_PLATFORMS = 4 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint found = 0;
    if (STARPUS(clGetPlatformIDs)(MOST_PLATFORMS, platforms, &found) != CL_SUCCESS) found = 0;
    for (cl_uint i = 0, devices; i < found && i < MOST_PLATFORMS; i++)
        if (STARPUS(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR,
                                    0, NULL, &devices) == CL_SUCCESS)
            count += devices;
#endif
    return (int)least_of(count, STARPU_MAXOPENCLDEVS);
}

/* ---- The files */

static void print_config(FILE *file, const struct machine *machine) {
    fprintf(file, "%d\n", machine->cores);
    for (int kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
        fprintf(file, "%d\n", machine->memories[kind]);
}

/* For each GPU, the host memories in order of nearness. */
static void print_affinity(FILE *file, const struct machine *machine) {
    fputs("# GPU\tNUMA0\t\n", file);
    for (int kind = STARPU_CUDA_RAM; kind < STARPU_NRAM; kind++)
        for (int gpu = 0; gpu < machine->memories[kind]; gpu++) {
            fprintf(file, "%d\t", gpu);
            for (int host = 0; host < machine->memories[STARPU_CPU_RAM]; host++)
                fprintf(file, "%d\t", host);
            fputc('\n', file);
        }
}

/* A figure for each pair of memories, with the hosts' first. */
static void print_links(FILE *file, const struct machine *machine, int alike, int unlike) {
    const int hosts = machine->memories[STARPU_CPU_RAM];
    for (int from = 0; from < STARPU_MAXNODES; from++) {
        for (int to = 0; to < STARPU_MAXNODES; to++)
            fprintf(file, "%d\t", (from < hosts) == (to < hosts) ? alike : unlike);
        fputc('\n', file);
    }
}

/* In MB/s and microseconds. StarPU uses them only to choose among the copies of a tile. */
static void print_bandwidth(FILE *file, const struct machine *machine) {
    print_links(file, machine, 40000, 20000);
}

static void print_latency(FILE *file, const struct machine *machine) {
    print_links(file, machine, 10, 10);
}

static const struct {
    const char *kind;
    void (*print)(FILE *file, const struct machine *machine); /* NULL: it only has to exist */
} files[] = {{"config", print_config},   {"affinity", print_affinity},
             {"latency", print_latency}, {"bandwidth", print_bandwidth},
             {"platform.xml", NULL},     {"platform.v4.xml", NULL}};
enum { FILE_COUNT = sizeof files / sizeof *files, THEIR_FOLDER = -1 };

static const char *path_of(char path[PATH_BYTES], const struct bus *bus, int file) {
    if (file == THEIR_FOLDER)
        snprintf(path, PATH_BYTES, "%s/bus", bus->folder);
    else
        snprintf(path, PATH_BYTES, "%s/bus/" BUS_HOST_NAME ".%s", bus->folder, files[file].kind);
    return path;
}

static void remove_files(const struct bus *bus) {
    char path[PATH_BYTES];
    for (int i = FILE_COUNT - 1; i >= THEIR_FOLDER; i--) remove(path_of(path, bus, i));
    rmdir(bus->folder);
}

static bool write_under(struct bus *bus, const char *parent, const struct machine *machine) {
    char path[PATH_BYTES];
    const int size = sizeof bus->folder;
    if (!parent || snprintf(bus->folder, size, "%s/pleiad-XXXXXX", parent) >= size ||
        !mkdtemp(bus->folder))
        return false;
    bool written = !mkdir(path_of(path, bus, THEIR_FOLDER), 0700);
    for (int i = 0; i < FILE_COUNT && written; i++) {
        FILE *file = fopen(path_of(path, bus, i), "we");
        if (file && files[i].print) files[i].print(file, machine);
        written = file && !ferror(file);
        if (file && fclose(file)) written = false;
    }
    if (!written) remove_files(bus);
    return written;
}

pld_status bus_write(struct bus *bus) {
    *bus = (struct bus){0};
    struct machine machine = {
        .memories = {[STARPU_CUDA_RAM] = count_cuda(), [STARPU_OPENCL_RAM] = count_opencl()}};
    const bool is_counted = count_hosts(&machine, bus);
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm", getenv("XDG_CACHE_HOME"),
                                   getenv("HOME")};
    for (size_t i = 0; is_counted && i < sizeof parents / sizeof *parents; i++)
        if (write_under(bus, parents[i], &machine)) return PLD_OK;
    bus->folder[0] = '\0';
    bus_remove(bus);
    return error_set(PLD_E_CONFIG, "pld_init: %s",
                     is_counted ? "StarPU needs a writable folder; name one in TMPDIR"
                                : "hwloc cannot describe this machine");
}

void bus_remove(struct bus *bus) {
    if (bus->folder[0]) remove_files(bus);
#ifdef STARPU_HAVE_HWLOC
    if (bus->topology) hwloc_topology_destroy(bus->topology);
#endif
}
