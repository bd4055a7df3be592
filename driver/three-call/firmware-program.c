#include "config.h"

#include "driver/three-call/firmware-program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define FIRMWARE_FILE "firmware.cl"
#define PREFERRED_GROUP_SIZE 256

static const char built_in[] = {
#include "driver/firmware-text.inc"
	0};

/* Leaves @p text NULL when there is no such file. One that cannot be read is an error. */
static int read_own_file(char **text)
{
	struct stat link;
	size_t capacity = 0;
	FILE *file = fopen(FIRMWARE_FILE, "re");

	if (!file)
		return errno == ENOENT && lstat(FIRMWARE_FILE, &link) != 0 ? 0 : CL_INVALID_PROGRAM;

	/* Source has no NUL, so this reads it all. */
	bool is_whole = getdelim(text, &capacity, '\0', file) > 0 && feof(file);
	fclose(file);
	return is_whole ? 0 : CL_INVALID_PROGRAM;
}

static int build(struct firmware *firmware, struct clrig_device *device, const char *text)
{
	int rc = clrig_program_new(device, &firmware->program);

	firmware->is_ours = strcmp(text, built_in) == 0;
	if (rc == 0)
		rc = clrig_program_add_source(firmware->program, text, NULL);
	if (rc == 0)
		rc = clrig_program_add_include_dir(firmware->program, ".");
	if (rc == 0)
		rc = clrig_program_build(firmware->program,
					 firmware->is_ours ? "-DFIRMWARE_BATCH" : NULL);
	return rc;
}

static int fit_group_size(struct firmware *firmware, const char *kernel)
{
	const struct clrig_kernel_info *info;
	int rc = clrig_program_get_kernel_info(firmware->program, kernel, &info);

	if (rc != 0)
		return rc;
	while (firmware->group_size > 1 && firmware->group_size > info->max_group_size)
		firmware->group_size /= 2;
	if (info->required_group[0]) {
		firmware->group_size = info->required_group[0];
		firmware->requires_group_size = true;
	}
	return 0;
}

int firmware_load(struct firmware *firmware, struct clrig_device *device)
{
	char *text = NULL;
	int rc = read_own_file(&text);

	*firmware = (struct firmware){device, .group_size = PREFERRED_GROUP_SIZE};
	firmware->is_simulated = strcmp(clrig_device_get_platform_name(device), "Oclgrind") == 0;
	if (rc == 0)
		rc = build(firmware, device, text ? text : built_in);
	free(text);
	if (rc == 0)
		rc = fit_group_size(firmware, FIRMWARE_KERNEL);
	if (rc == 0 && firmware->is_ours)
		rc = fit_group_size(firmware, FIRMWARE_BATCH_KERNEL);
	if (rc != 0)
		firmware_unload(firmware);
	return rc;
}

void firmware_unload(struct firmware *firmware)
{
	clrig_program_free(firmware->program);
	firmware->program = NULL;
}

size_t firmware_count_groups(const struct firmware *firmware, size_t count)
{
	return howmany(count, firmware->group_size);
}
