/* Temporary folders for tests. */
#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

struct folder {
    char text[96]; /* its path */
};

struct folder folder_new(void);
struct folder folder_path(const struct folder *folder, const char *name);

/* How many entries any folder has. */
int folder_count(const char *path);

/* With all that it holds. */
void folder_remove(const struct folder *folder);

#endif
