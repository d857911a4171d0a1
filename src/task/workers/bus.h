/* StarPU's files on the machine's links. If it finds none that match the machine, it measures the
 * links, and for that it allocates on every visible GPU and then resets it. That destroys the
 * program's own memory and streams, and aborts if a GPU is full. So each start writes the files,
 * with typical figures, into a temporary folder. */
#ifndef TASK_WORKERS_BUS_H
#define TASK_WORKERS_BUS_H

#include <pleiad/status.h>

#define BUS_HOST_NAME "pleiad" /* StarPU must take this for the host's, to find the files */

struct bus {
    char folder[160];  /* StarPU cuts its paths at 256 bytes */
    int host_memories; /* the machine's NUMA nodes, which may be more than StarPU can use */
    void *topology;
};

/* The files are needed only while StarPU starts. */
pld_status bus_write(struct bus *bus);
void bus_remove(struct bus *bus);

#endif
