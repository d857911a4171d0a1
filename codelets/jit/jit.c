/* Programs stay for the life of the process. A CUDA library belongs to no context, so one serves
 * all GPUs of its architecture, and outlasts pld_shutdown and a reset of the device. */
#include "codelets/jit/jit.h"

#include "base/hash.h"
#include "base/threads.h"
#include "codelets/common/gpu_traits.h"
#include "codelets/common/launch.h"
#include "codelets/jit/jit_nvrtc.h"
#include "codelets/jit/jit_source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUCKETS = 1024, MESSAGE_BYTES = 800 };

struct program {
    struct program *next;
    struct bytes image; /* none if the source was rejected */
    char *rejection;
    enum {
        IS_BUILT,
        WAS_ASKED_FOR,
        IS_BEING_BUILT,
        HAS_FAILED
    } _Atomic state; /* see jit_is_at_hand */
    cudaLibrary_t library;
    struct {
        const char *name;
        cudaKernel_t handle;
    } kernels[JIT_MOST_KERNELS];
    size_t key_size;
    char key[];
};

/* A compile holds only the second, so other GPUs go on launching meanwhile. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t compile_lock = PTHREAD_MUTEX_INITIALIZER;
static struct program *table[BUCKETS];

/* ---- Keys. They hold texts and not addresses, which another function may have after dlclose. */

enum { KEY_MOST_PARTS = 3 + JIT_MOST_CODES * (3 + 3 * (1 + PLD_INTERNAL_MOST_PARAMETERS)) };

struct key {
    int architecture, count;
    size_t size;
    uint64_t hash;
    struct {
        const void *data;
        size_t size;
    } parts[KEY_MOST_PARTS];
};

static void add_part(struct key *key, const void *data, size_t size) {
    if (!size) return;
    key->parts[key->count].data = data;
    key->parts[key->count++].size = size;
    key->size += size;
}

static void add_text(struct key *key, const char *text) { add_part(key, text, strlen(text) + 1); }

static void add_parameter(struct key *key, const pld_internal_parameter *parameter) {
    add_text(key, parameter->name);
    add_text(key, parameter->spelling);
    add_part(key, &parameter->form, sizeof parameter->form);
}

static void make_key(struct key *key, const struct jit_request *request, int architecture) {
    key->architecture = architecture, key->count = 0, key->size = 0;
    add_part(key, &key->architecture, sizeof key->architecture);
    add_part(key, &request->write, sizeof request->write);
    add_part(key, request->variant, request->variant_bytes);
    key->hash = hash(HASH_START, request->variant, request->variant_bytes);
    for (int i = 0; i < JIT_MOST_CODES; i++) {
        const pld_internal_code *code = request->codes[i];
        if (!code) continue;
        key->hash = hash(key->hash, &code->line, sizeof code->line);
        add_part(key, &code->line, sizeof code->line);
        add_text(key, code->file);
        add_text(key, code->body);
        add_parameter(key, &code->result);
        for (int k = 0; k < code->count; k++) add_parameter(key, &code->parameters[k]);
    }
}

static bool has_key(const struct program *program, const struct key *key) {
    if (program->key_size != key->size) return false;
    const char *at = program->key;
    for (int i = 0; i < key->count; at += key->parts[i++].size)
        if (memcmp(at, key->parts[i].data, key->parts[i].size) != 0) return false;
    return true;
}

static struct program *look_up(const struct key *key) {
    pthread_mutex_lock(&table_lock);
    struct program *program = table[key->hash % BUCKETS];
    while (program && !has_key(program, key)) program = program->next;
    pthread_mutex_unlock(&table_lock);
    return program;
}

static void enter(struct program *program, const struct key *key) {
    for (int i = 0; i < key->count; program->key_size += key->parts[i++].size)
        memcpy(program->key + program->key_size, key->parts[i].data, key->parts[i].size);
    pthread_mutex_lock(&table_lock);
    program->next = table[key->hash % BUCKETS];
    table[key->hash % BUCKETS] = program;
    pthread_mutex_unlock(&table_lock);
}

/* ---- Compiling */

static bool is_blamed(const pld_internal_code *code, const char *log) {
    const size_t length = strlen(code->result.name);
    return !strncmp(log, code->result.name, length) && log[length] == '(';
}

/* Drops the indented lines, which only trace Pleiad's templates, and the last line's end. */
static void shorten(char *log) {
    char *to = log;
    for (const char *line = log; *line;) {
        const size_t length = strcspn(line, "\n");
        const char *next = line + length + (line[length] != '\0');
        if (length && *line != ' ') {
            if (to != log) *to++ = '\n';
            memmove(to, line, length);
            to += length;
        }
        line = next;
    }
    *to = '\0';
}

static char *describe_rejection(const struct jit_request *request, char *log) {
    const pld_internal_code *culprit = NULL;
    for (int i = 0; i < JIT_MOST_CODES; i++)
        if (request->codes[i] && (!culprit || is_blamed(request->codes[i], log)))
            culprit = request->codes[i];
    shorten(log);
    if (!culprit) return strdup(log);
    char *text;
    return asprintf(&text, "%s:%d: %s does not compile for the GPU: %s", culprit->file,
                    culprit->line, culprit->result.name, log) < 0
               ? NULL
               : text;
}

static struct bytes source_for(const struct jit_request *request, int architecture) {
    char heading[MESSAGE_BYTES];
    const int at = snprintf(heading, sizeof heading, "sm_%d ", architecture);
    nvrtc_describe(heading + at, sizeof heading - (size_t)at);
    return jit_source_of(request, heading);
}

/* A rejection is kept. Any other failure may pass, and is tried again the next time. */
static pld_status build(struct program *program, const struct jit_request *request,
                        int architecture) {
    static _Thread_local char text[MESSAGE_BYTES];
    const struct bytes source = source_for(request, architecture);
    if (!source.data) return kernel_fail(PLD_E_MEMORY, "no host memory is left");
    pld_status status = PLD_OK;
    program->image = cache_load(source);
    if (!program->image.data) {
        status = nvrtc_compile(&program->image, source.data, architecture, text, sizeof text);
        if (!status) cache_store(source, program->image);
    }
    free(source.data);
    if (status == PLD_E_COMPILE) program->rejection = describe_rejection(request, text);
    return status && !program->rejection ? kernel_fail(status, text) : PLD_OK;
}

static pld_status find_program(struct program **found, const struct jit_request *request,
                               int architecture) {
    struct key key;
    make_key(&key, request, architecture);
    struct program *program = look_up(&key);
    pld_status status = PLD_OK;
    if (!program) {
        pthread_mutex_lock(&compile_lock);
        program = look_up(&key); /* another worker may have been first */
        if (!program) {
            program = calloc(1, sizeof *program + key.size);
            status = program ? build(program, request, architecture) : PLD_E_MEMORY;
            if (status)
                free(program);
            else
                enter(program, &key);
        }
        pthread_mutex_unlock(&compile_lock);
    }
    if (status) return status;
    *found = program;
    return program->rejection ? kernel_fail(PLD_E_COMPILE, program->rejection) : PLD_OK;
}

pld_status jit_compile(const struct jit_request *request, int architecture) {
    struct program *program;
    return find_program(&program, request, architecture);
}

/* ---- In the background, one at a time. It takes no lock that another compile needs. */

static struct background {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    _Atomic pid_t process; /* a child has no such thread */
    atomic_bool is_stopped;
    struct program *program; /* NULL while there is none */
    struct bytes source;
    int architecture;
} background = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static void *build_in_background(void *unused) {
    (void)unused;
    struct program *program = background.program;
    char log[MESSAGE_BYTES];
    thread_prepare();
    const bool is_built = !nvrtc_compile(&program->image, background.source.data,
                                         background.architecture, log, sizeof log);
    if (is_built) cache_store(background.source, program->image);
    free(background.source.data);
    pthread_mutex_lock(&background.lock);
    program->state = is_built ? IS_BUILT : HAS_FAILED;
    background.program = NULL;
    pthread_cond_broadcast(&background.ended);
    pthread_mutex_unlock(&background.lock);
    return NULL;
}

static void begin_in_background(struct program *program, const struct jit_request *request,
                                int architecture) {
    pthread_t thread;
    background.source = source_for(request, architecture);
    background.architecture = architecture;
    background.program = program;
    background.process = getpid();
    program->state = IS_BEING_BUILT;
    if (background.source.data && !pthread_create(&thread, NULL, build_in_background, NULL)) {
        pthread_detach(thread);
        return;
    }
    free(background.source.data);
    background.program = NULL;
    program->state = HAS_FAILED;
}

static struct program *load_from_cache(const struct key *key, const struct jit_request *request) {
    struct program *program = calloc(1, sizeof *program + key->size);
    if (!program) return NULL;
    const struct bytes source = source_for(request, key->architecture);
    if (source.data) program->image = cache_load(source);
    free(source.data);
    program->state = program->image.data ? IS_BUILT : WAS_ASKED_FOR;
    enter(program, key);
    return program;
}

bool jit_is_at_hand(const struct jit_request *request) {
    struct key key;
    make_key(&key, request, gpu_architecture());
    struct program *program = look_up(&key);
    if (program && program->state != WAS_ASKED_FOR) return program->state == IS_BUILT;
    pthread_mutex_lock(&background.lock);
    program = look_up(&key);
    if (!program)
        program = load_from_cache(&key, request);
    else if (program->state == WAS_ASKED_FOR && !background.program && !background.is_stopped)
        begin_in_background(program, request, key.architecture);
    pthread_mutex_unlock(&background.lock);
    return program && program->state == IS_BUILT;
}

void jit_stop_background(void) {
    background.is_stopped = true;
    if (background.process != getpid()) return;
    pthread_mutex_lock(&background.lock);
    while (background.program) pthread_cond_wait(&background.ended, &background.lock);
    pthread_mutex_unlock(&background.lock);
}

/* ---- Launching */

static cudaError_t find_kernel(cudaKernel_t *handle, struct program *program, const char *name) {
    pthread_mutex_lock(&table_lock);
    cudaError_t error = program->library
                            ? cudaSuccess
                            : cudaLibraryLoadData(&program->library, program->image.data, NULL,
                                                  NULL, 0, NULL, NULL, 0);
    int i = 0;
    while (i < JIT_MOST_KERNELS && program->kernels[i].name &&
           strcmp(program->kernels[i].name, name) != 0)
        i++;
    if (i < JIT_MOST_KERNELS && program->kernels[i].name) {
        *handle = program->kernels[i].handle;
    } else if (!error) {
        error = cudaLibraryGetKernel(handle, program->library, name);
        if (!error && i < JIT_MOST_KERNELS)
            program->kernels[i].name = name, program->kernels[i].handle = *handle;
    }
    pthread_mutex_unlock(&table_lock);
    return error;
}

static dim3 extents(const unsigned given[2]) {
    return (dim3){given[0] ? given[0] : 1, given[1] ? given[1] : 1, 1};
}

pld_status jit_launch(const struct jit_request *request, const char *name, struct jit_grid grid,
                      void **arguments, void *stream) {
    struct program *program;
    const pld_status status = find_program(&program, request, gpu_architecture());
    if (status) return status;
    cudaKernel_t handle = NULL;
    cudaError_t error = find_kernel(&handle, program, name);
    if (!error && !launch_allow_shared(handle, grid.shared_bytes)) error = cudaErrorInvalidValue;
    if (!error)
        error = launch_kernel(handle, extents(grid.blocks), extents(grid.threads), arguments,
                              grid.shared_bytes, stream);
    if (!error) return PLD_OK;
    cudaGetLastError(); /* StarPU must not find it */
    return kernel_fail(PLD_E_EXECUTION, cudaGetErrorString(error));
}
