/* Prints the seconds that a call with one task spends in the hooks of tracing while it is off,
 * which is all that a library without them would save. They are private, so this program links the
 * library's parts. */
#include "base/clock.h"
#include "trace/record/trace.h"

#include <stdio.h>

int main(void) {
    enum { CALLS = 10000000 };
    const double start = clock_now();
    for (int i = 0; i < CALLS; i++) {
        if (trace_is_on()) return 1;
        trace_run_begin(0, NULL, NULL);
        trace_run_end(NULL, 1);
    }
    return printf("%g\n", (clock_now() - start) / CALLS) < 0;
}
