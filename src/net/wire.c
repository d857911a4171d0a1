#include "net/ranks_mpi.h"

static const struct carrier *carrier;
static char *sink; /* untouched until a letter is thrown away */

bool wire_start(bool by_starpu) {
    const struct carrier *wanted = by_starpu ? &starpu_carrier : &plain_carrier;
    sink = malloc(CHUNK_BYTES);
    carrier = wanted->start(sink) ? wanted : NULL; /* regardless, since it may be collective */
    return carrier && sink;
}

void wire_stop(void) {
    if (carrier) carrier->stop();
    free(sink);
    carrier = NULL, sink = NULL;
}

void wire_send(struct letter *letter, const char *bytes) { carrier->send(letter, bytes); }
void wire_receive(struct letter *letter) { carrier->receive(letter); }
bool wire_encloses(int64_t bytes) { return bytes <= carrier->enclosed_bytes; }

bool wire_receive_within(struct letter *letter, double seconds) {
    return carrier->receive_within && carrier->receive_within(letter, seconds);
}
