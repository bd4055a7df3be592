/* The file that holds a failing schedule: see docs/schedule.md. */
#ifndef SCHEDULE_SCHEDULE_FILE_H
#define SCHEDULE_SCHEDULE_FILE_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

struct saved_schedule {
	struct schedule schedule;
	char kind[64];	   /* of the failure */
	uint64_t subject;  /* schedule_file_digest_target() */
	uint64_t trace;	   /* the log's hash */
	bool instrumented; /* it is of the races stage's build, which has more points */
};

/* A hash of the files that the user named as the subject. */
uint64_t schedule_file_digest_target(const struct verify_options *options);

/* Writes a new file into @p folder. @return its path, or NULL with errno set */
char *schedule_file_write(const struct saved_schedule *saved, const char *folder,
			  const char *target_name);

int schedule_file_read(struct saved_schedule *saved, const char *path, char **error);

#endif
