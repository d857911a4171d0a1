/* As a user of StarPU writes it: a handle for each block, history models, and dmdas. */
#include "bench/programs/cholesky.h"
#include "examples/cholesky_kernels.h"

#include <starpu.h>
#include <stdlib.h>

enum { POTRF, TRSM, SYRK, GEMM, KERNELS };

static const struct kernel {
    const char *name;
    int count;
    pld_status (*cpu)(const pld_tile *, const void *);
    pld_status (*cuda)(const pld_tile *, const void *, void *);
} kernels[KERNELS] = {{"potrf", 1, potrf, NULL},
                      {"trsm", 2, trsm, ON_GPUS(trsm)},
                      {"syrk", 2, syrk, ON_GPUS(syrk)},
                      {"gemm", 3, gemm, ON_GPUS(gemm)}};

struct plain {
    int64_t order, side, tiles;
    double *matrix;
    starpu_data_handle_t *handles;
    struct starpu_codelet codelets[KERNELS];
    struct starpu_perfmodel models[KERNELS];
};

static void run_kernel(void *buffers[], void *argument) {
    const struct kernel *kernel = argument;
    pld_tile tiles[3] = {0};
    for (int i = 0; i < kernel->count; i++) {
        const struct starpu_matrix_interface *block = buffers[i];
        tiles[i] = (pld_tile){(void *)block->ptr, // NOLINT(performance-no-int-to-ptr)
                              PLD_F64,
                              (int64_t)block->nx,
                              (int64_t)block->ny,
                              1,
                              .column_stride = (int64_t)block->ld};
    }
#ifdef HAVE_CUDA
    if (starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CUDA_WORKER) {
        require_ok(kernel->cuda(tiles, NULL, starpu_cuda_get_local_stream()));
        return;
    }
#endif
    require_ok(kernel->cpu(tiles, &(int){0}));
}

static void submit(struct plain *p, int kernel, int64_t i, int64_t j, int64_t k) {
    struct starpu_task *task = starpu_task_create();
    task->cl = &p->codelets[kernel];
    task->cl_arg = (void *)&kernels[kernel];
    task->priority = (int)(p->tiles - j);
    task->handles[0] = p->handles[j * p->tiles + i];
    task->handles[1] = p->handles[k * p->tiles + (kernel == TRSM ? k : i)];
    task->handles[2] = p->handles[k * p->tiles + j];
    require(starpu_task_submit(task) == 0, "a worker for each task");
}

static void restore(void *plain) {
    const struct plain *p = plain;
    cholesky_fill(p->matrix, p->order);
}

static void run(void *plain) {
    struct plain *p = plain;
    const int64_t tiles = p->tiles;
    for (int64_t j = 0; j < tiles; j++)
        for (int64_t i = j; i < tiles; i++)
            starpu_matrix_data_register(&p->handles[j * tiles + i], STARPU_MAIN_RAM,
                                        (uintptr_t)&p->matrix[(j * p->order + i) * p->side],
                                        p->order, p->side, p->side, sizeof(double));
    for (int64_t k = 0; k < tiles; k++) {
        for (int64_t i = k; i < tiles; i++) submit(p, i == k ? POTRF : TRSM, i, k, k);
        for (int64_t j = k + 1; j < tiles; j++)
            for (int64_t i = j; i < tiles; i++) submit(p, i == j ? SYRK : GEMM, i, j, k);
    }
    for (int64_t j = 0; j < tiles; j++)
        for (int64_t i = j; i < tiles; i++) starpu_data_unregister(p->handles[j * tiles + i]);
}

static void check(void *plain) {
    const struct plain *p = plain;
    cholesky_check(p->matrix, p->order);
}

double time_starpu_cholesky(int64_t order, int64_t side, bool uses_gpus) {
    static struct plain p;
    p = (struct plain){order, side, .tiles = order / side};
    for (int i = 0; i < KERNELS; i++) {
        p.models[i] =
            (struct starpu_perfmodel){.type = STARPU_HISTORY_BASED, .symbol = kernels[i].name};
        p.codelets[i] = (struct starpu_codelet){.cpu_funcs = {run_kernel},
                                                .cuda_funcs = {kernels[i].cuda ? run_kernel : NULL},
                                                .cuda_flags = {STARPU_CUDA_ASYNC},
                                                .nbuffers = kernels[i].count,
                                                .modes = {STARPU_RW, STARPU_R, STARPU_R},
                                                .model = &p.models[i]};
    }
    char folder[] = "/tmp/pleiad-bench-XXXXXX";
    require(mkdtemp(folder) != NULL, "a temporary folder");
    setenv("STARPU_PERF_MODEL_DIR", folder, 1);
    setenv("STARPU_SILENT", "1", 1);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.sched_policy_name = "dmdas";
    if (!uses_gpus) conf.ncuda = 0;
    require(starpu_init(&conf) == 0, "StarPU to start");
    p.handles = calloc((size_t)(p.tiles * p.tiles), sizeof(starpu_data_handle_t));
    require(p.handles &&
                !starpu_malloc((void **)&p.matrix, (size_t)(order * order) * sizeof(double)),
            "memory for the matrix");

    const struct trial trial = {restore, run, check};
    time_once(&trial, &p); /* a second run for the models to learn in */
    const double seconds = time_warm(&trial, &p);
    starpu_free_noflag(p.matrix, (size_t)(order * order) * sizeof(double));
    free(p.handles);
    starpu_shutdown();
    unsetenv("STARPU_PERF_MODEL_DIR");
    remove_folder(folder);
    return seconds;
}
