/* The arrays that the caller has. A generation is never used twice, not even after pld_shutdown. */
#include "array/array.h"

#include <stdlib.h>

struct slot {
    struct array *array;
    uint32_t next_unused;
};

/* Its own lock, so that asking about an array never waits for another thread's submission. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slot *slots;
static uint32_t slot_count, first_unused;
static uint64_t last_generation;

static bool grow(struct operation *operation) {
    const uint32_t count = slot_count ? 2 * slot_count : 64;
    struct slot *more = count > slot_count ? realloc(slots, count * sizeof *slots) : NULL;
    if (!operation_needs(operation, more)) return false;
    for (uint32_t i = slot_count; i < count; i++) more[i] = (struct slot){NULL, i + 1};
    slots = more;
    slot_count = count;
    return true;
}

bool table_add(struct operation *operation, struct array *array) {
    pthread_mutex_lock(&lock);
    const bool added = first_unused < slot_count || grow(operation);
    if (added) {
        array->slot = first_unused;
        array->generation = ++last_generation;
        first_unused = slots[array->slot].next_unused;
        slots[array->slot].array = array;
    }
    pthread_mutex_unlock(&lock);
    return added;
}

void table_remove(const struct array *array) {
    pthread_mutex_lock(&lock);
    slots[array->slot] = (struct slot){NULL, first_unused};
    first_unused = array->slot;
    pthread_mutex_unlock(&lock);
}

static struct array *find(uint32_t slot, uint64_t generation) {
    struct array *array = slot < slot_count ? slots[slot].array : NULL;
    return array && array->generation == generation ? array : NULL;
}

struct array *table_find(uint32_t slot, uint64_t generation) {
    pthread_mutex_lock(&lock);
    struct array *array = find(slot, generation);
    pthread_mutex_unlock(&lock);
    return array;
}

pld_spread table_distribution_of(uint32_t slot, uint64_t generation) {
    pthread_mutex_lock(&lock);
    const struct array *array = find(slot, generation);
    const pld_spread kind = array ? array->kind : PLD_AUTOMATIC;
    pthread_mutex_unlock(&lock);
    return kind;
}

void table_each(void (*visit)(struct array *)) {
    for (uint32_t i = 0; i < slot_count; i++)
        if (slots[i].array) visit(slots[i].array);
}

void table_clear(void) {
    pthread_mutex_lock(&lock);
    free(slots);
    slots = NULL;
    slot_count = first_unused = 0;
    pthread_mutex_unlock(&lock);
}
