/* A failure group makes an operation of many tasks fail as one: if any task fails, on any rank, all
 * tiles of the arrays in the group are marked before anything else can use them. No data moves. */
#ifndef CALL_FAILURE_GROUP_H
#define CALL_FAILURE_GROUP_H

#include "call/call.h"

/* Before the operation's first task. NULL, which the others take, once the call is refused. */
struct failure_group *failure_group_new(struct call *call);

/* After its last task. The group either marks the array, or only waits for the work on it. */
enum group_role { MARKS, AWAITS };
void failure_group_add(struct call *call, struct failure_group *group, const struct array *array,
                       enum group_role role);

/* The same for a view's elements, whether or not the operation has touched them. */
void failure_group_add_view(struct call *call, struct failure_group *group,
                            const struct view *view);

/* After the first, the group stays shut until the second, which any thread may call. */
void failure_group_delay(struct failure_group *group);
void failure_group_go_on(struct failure_group *group, struct cause *cause);

/* `told`, unless it is NULL, is called as the group opens, on any thread, with the sum of its
 * tiles' tile_changes. */
void failure_group_close(struct call *call, struct failure_group *group,
                         void (*told)(void *argument, bool has_failed, int64_t changes),
                         void *argument);

#endif
