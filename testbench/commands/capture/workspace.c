#include "config.h"

#include "testbench/commands/capture/workspace.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int workspace_fail(struct workspace *workspace, const char *path)
{
	if (!workspace->error) {
		workspace->cause = errno;
		workspace->error = text_format("%s: %s", path, strerror(errno));
	}
	return -1;
}

static int make_folders(struct workspace *workspace)
{
	char *blobs = text_format("%s/" CAPTURE_BLOB_FOLDER, workspace->folder);
	char *data = text_format("%s/data", workspace->output);
	char *link = text_format("%s/data", workspace->folder);

	if (file_make_dirs(data) < 0)
		workspace_fail(workspace, data);
	else if (file_make_dirs(blobs) < 0 || symlink("../data", link) < 0)
		workspace_fail(workspace, workspace->folder);
	free(link);
	free(data);
	free(blobs);
	return workspace->error ? -1 : 0;
}

int workspace_open(struct workspace *workspace, const char *output)
{
	*workspace = (struct workspace){.output = output, .small_blobs = must(json_object())};

	char *folder = file_make_dirs(output) == 0 ? realpath(output, NULL) : NULL;

	if (folder)
		text_append(&folder, "/.capture-XXXXXX");
	if (!folder || !mkdtemp(folder)) {
		free(folder);
		return workspace_fail(workspace, output);
	}
	workspace->folder = folder;
	if (make_folders(workspace) < 0)
		return workspace_fail(workspace, output);
	return 0;
}

void workspace_close(struct workspace *workspace)
{
	if (workspace->folder)
		file_remove_tree(workspace->folder);
	json_decref(workspace->small_blobs);
	free(workspace->folder);
	free(workspace->error);
}

void workspace_add_blob(struct workspace *workspace, struct blob blob, const void *data,
			size_t size)
{
	json_object_set_new(workspace->small_blobs, blob_name(blob).text,
			    must(json_stringn_nocheck(data, size)));
}

char *workspace_locate(const struct workspace *workspace, struct blob blob)
{
	return text_format("%s/" CAPTURE_BLOB_FOLDER "/%s", workspace->folder,
			   blob_name(blob).text);
}

char *workspace_read(struct workspace *workspace, struct blob blob, size_t *size)
{
	if (!blob_exists(blob))
		return NULL;

	json_t *small = json_object_get(workspace->small_blobs, blob_name(blob).text);

	if (small && size)
		*size = json_string_length(small);
	if (small)
		return xmemdup(json_string_value(small), json_string_length(small) + 1);

	char *path = workspace_locate(workspace, blob);
	char *data = file_read(path, SSIZE_MAX, size);

	if (!data)
		workspace_fail(workspace, path);
	free(path);
	return data;
}

void workspace_write(struct workspace *workspace, const char *path, const char *text)
{
	char *folder = path_dir(path);

	if (text && (file_make_dirs(folder) < 0 || file_write(path, text, strlen(text)) < 0))
		workspace_fail(workspace, path);
	free(folder);
}

/* In one step, so that a kill leaves no empty vector. NFS has links, but no flags for a rename. */
static int move_unless_taken(const char *from, const char *to)
{
	int rc = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);

	return rc < 0 && (errno == EINVAL || errno == ENOSYS) ? link(from, to) : rc;
}

char *workspace_publish(struct workspace *workspace, const char *staged, const char *name)
{
	const char *output = workspace->output, *slash = text_ends_with(output, "/") ? "" : "/";
	char *path = text_format("%s%s%s.yaml", output, slash, name);
	int rc;

	for (unsigned int n = 2; (rc = move_unless_taken(staged, path)) < 0 && errno == EEXIST; n++)
		text_replace(&path, "%s%s%s-%u.yaml", output, slash, name, n);
	if (rc == 0)
		return path;
	workspace_fail(workspace, path);
	free(path);
	return NULL;
}
