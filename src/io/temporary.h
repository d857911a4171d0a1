/* The names of unfinished files, and the removal of those that killed processes have left. */
#ifndef IO_TEMPORARY_H
#define IO_TEMPORARY_H

enum { TEMPORARY_NAME_BYTES = 64 };

/* A new one each time: ".pleiad-MACHINE-PROCESS-SERIAL". */
void temporary_name(char name[TEMPORARY_NAME_BYTES]);

/* Marks the file as in use until it is closed, or the process ends. */
void temporary_hold(int descriptor);

/* Removes this user's files of such names that are not in use. */
void temporaries_sweep(const char *folder);

#endif
