#include "runtime/environment.h"

#include <stdlib.h>
#include <string.h>

void environment_set(struct variable *variables) {
    for (struct variable *at = variables; at->name; at++) {
        const char *own = getenv(at->name);
        at->changed = at->value && (at->overrides || !own);
        at->saved = at->changed && own ? strdup(own) : NULL;
        if (at->changed) setenv(at->name, at->value, 1);
    }
}

void environment_restore(struct variable *variables) {
    for (struct variable *at = variables; at->name; at++) {
        if (at->saved)
            setenv(at->name, at->saved, 1);
        else if (at->changed)
            unsetenv(at->name);
        free(at->saved);
    }
}
