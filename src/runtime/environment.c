#include "runtime/environment.h"

#include <stdlib.h>
#include <string.h>

void environment_set(struct variable *variables) {
    for (struct variable *at = variables; at->name; at++) {
        const char *own = getenv(at->name);
        at->was_set = own != NULL;
        at->changed = at->value && (!own || (at->overrides && strlen(own) < sizeof at->saved));
        if (at->changed && own) memcpy(at->saved, own, strlen(own) + 1);
        if (at->changed) setenv(at->name, at->value, 1);
    }
}

void environment_restore(struct variable *variables) {
    for (struct variable *at = variables; at->name; at++) {
        if (at->changed && at->was_set)
            setenv(at->name, at->saved, 1);
        else if (at->changed)
            unsetenv(at->name);
    }
}
