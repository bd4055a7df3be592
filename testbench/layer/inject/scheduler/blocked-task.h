/* Notices a task that keeps the turn while it waits in a way that the scheduler cannot see. */
#ifndef SCHEDULER_BLOCKED_TASK_H
#define SCHEDULER_BLOCKED_TASK_H

/* Watches the schedule that has just begun. */
void blocked_task_begin(void);

/* At each move. */
void blocked_task_note_move(void);

#endif
