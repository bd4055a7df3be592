/* The file that holds a failing schedule: see docs/schedule.md. */
#ifndef SCHEDULE_SCHEDULE_FILE_H
#define SCHEDULE_SCHEDULE_FILE_H

#include "testbench/commands/verify/schedule/schedule-run.h"

struct saved {
	struct trial trial;
	char kind[64];	   /* of the failure */
	uint64_t subject;  /* saved_digest_subject() */
	uint64_t trace;	   /* the log's hash */
	bool instrumented; /* it is of the races stage's build, which has more points */
};

/* A hash of the files that the user named as the subject. */
uint64_t saved_digest_subject(const struct verify_options *options);

/* Writes a new file into @p folder. @return its path, or NULL with errno set */
char *saved_write(const struct saved *saved, const char *folder, const char *subject_name);

int saved_read(struct saved *saved, const char *path, char **error);

#endif
