/* StarPU and MPI take some settings from the environment only. They stand there just while those
 * start or stop, so that the program and its children do not see them. */
#ifndef RUNTIME_ENVIRONMENT_H
#define RUNTIME_ENVIRONMENT_H

#include <limits.h>
#include <stdbool.h>

struct variable {
    const char *name;  /* NULL ends a list */
    const char *value; /* NULL leaves it alone */
    bool overrides;    /* the user's own value */
    bool changed, was_set;
    char saved[PATH_MAX];
};

void environment_set(struct variable *variables);
void environment_restore(struct variable *variables);

#endif
