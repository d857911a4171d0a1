/* What pld_load shares with pld_save. */
#ifndef IO_SAVE_H
#define IO_SAVE_H

/* Waits for the saves to this file, under any of its names, and tells nobody of a failure. */
void saves_settle(const char *path);

#endif
