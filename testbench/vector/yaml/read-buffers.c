/* The buffers of a job, and those of a call. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/image.h"

#include <limits.h>
#include <string.h>

#define DEFAULT_TRIES 100
#define CALL_ALIGNMENT 128

static const char *const call_buffers[CALL_BUFFERS] = {"input1", "input2", "output"};

size_t read_buffer_name(struct reader *reader, const struct node *node)
{
	return name_find(reader, reader->buffer_names, node, "buffer");
}

void check_job_status(struct reader *reader, const struct node *node, int status)
{
	if (status == CL_OUT_OF_HOST_MEMORY)
		must(NULL);
	if (status < 0)
		refuse(reader, node, "no job can do this: %s", clrig_status_get_name(status));
}

static void add_buffer(struct reader *reader, const char *name, int line, struct array array,
		       const struct node *contents)
{
	struct vector *vector = reader->vector;
	struct value_range *random = read_intervals(reader, contents, array.type);

	name_add(reader->buffer_names, name, vector->n_buffers);
	pool_take(&reader->pool, array.data);
	*PUSH(vector->buffers, vector->n_buffers) =
		(struct vector_buffer){.name = xstrdup(name),
				       .array = array,
				       .line = line,
				       .random = pool_take(&reader->pool, random)};
}

static size_t read_image_extent(struct reader *reader, const struct node *image, const char *key,
				bool applies)
{
	const struct node *node = applies ? map_need(reader, image, key) : map_get(image, key);
	size_t extent = read_size(reader, node, 0);

	if (applies && extent == 0)
		refuse(reader, node, "an image's %s cannot be 0", key);
	if (!applies && extent != 0)
		refuse(reader, node, "this type of image has no %s", key);
	return extent;
}

static struct clrig_image read_image(struct reader *reader, const struct node *node)
{
	struct clrig_image image;
	bool is_3d, is_2d_array;
	size_t size;

	check_keys(reader, node, "'image'", "type order channel width height depth layers");
	image.type = read_keyword(reader, map_need(reader, node, "type"), keywords_image_type);
	image.format.image_channel_order =
		read_keyword(reader, map_need(reader, node, "order"), keywords_image_order);
	image.format.image_channel_data_type =
		read_keyword(reader, map_need(reader, node, "channel"), keywords_image_channel);
	is_3d = image.type == CL_MEM_OBJECT_IMAGE3D;
	is_2d_array = image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
	image.width = read_image_extent(reader, node, "width", true);
	image.height =
		read_image_extent(reader, node, "height",
				  is_3d || is_2d_array || image.type == CL_MEM_OBJECT_IMAGE2D);
	image.depth = read_image_extent(reader, node, "depth", is_3d);
	image.layers = read_image_extent(reader, node, "layers",
					 is_2d_array || image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY);

	size = multiply(image.width, image_pixel_size(&image.format));
	size = multiply(size, image.height ? image.height : 1);
	size = multiply(size, image.depth || image.layers ? image.depth + image.layers : 1);
	if (size > LIMIT_BUFFER)
		refuse(reader, node, "the image is too large: the limit is %zu MiB",
		       LIMIT_BUFFER / MIB);
	return image;
}

static void read_pixels(struct reader *reader, const struct node *node, const char *name,
			struct clrig_buffer *buffer, struct array *array)
{
	struct array pixels = {0};

	buffer->kind = CLRIG_BUFFER_IMAGE;
	buffer->image = read_image(reader, map_get(node, "image"));
	image_describe(&buffer->image, &pixels);
	array->type =
		map_get(node, "type") ? read_type(reader, map_get(node, "type")) : pixels.type;
	read_array(reader, node, name, array, array_bytes(&pixels) / array->type->size);
	if (multiply(array->count, array->type->size) != array_bytes(&pixels))
		refuse(reader, node, "the image has %zu bytes, which are not %zu %s element%s",
		       array_bytes(&pixels), array->count, array->type->name,
		       text_plural(array->count));
	if (array->count == pixels.count && !map_get(node, "shape")) {
		array->rank = pixels.rank;
		memcpy(array->shape, pixels.shape, sizeof(array->shape));
	}
}

static void read_view(struct reader *reader, const struct node *node, struct clrig_buffer *buffer,
		      struct array *array)
{
	const struct node *view = map_get(node, "view");
	const struct array *parent;
	size_t room;

	check_keys(reader, view, "'view'", "buffer offset");
	buffer->kind = CLRIG_BUFFER_VIEW;
	buffer->parent = name_find(reader, reader->buffer_names, map_need(reader, view, "buffer"),
				   "earlier buffer");
	if (clrig_job_get_buffer(reader->vector->job, buffer->parent)->kind != CLRIG_BUFFER_PLAIN)
		refuse(reader, view, "only a plain buffer can have a view");
	if (which_key(reader, node, CONTENT_KEYS)[0])
		refuse(reader, node, "a view has its parent's contents, not its own");

	parent = &reader->vector->buffers[buffer->parent].array;
	buffer->offset = read_byte_count(reader, map_get(view, "offset"), parent->type, 0);
	if (buffer->offset > array_bytes(parent))
		refuse(reader, view, "the view starts past its parent's end");
	room = array_bytes(parent) - buffer->offset;
	array->type =
		map_get(node, "type") ? read_type(reader, map_get(node, "type")) : parent->type;
	read_array(reader, node, NULL, array, room / array->type->size);
	if (array->count > room / array->type->size)
		refuse(reader, view, "the view reaches past its parent's end");
}

static void read_buffer(struct reader *reader, const struct node *name, const struct node *node)
{
	struct clrig_buffer buffer = {0};
	struct array array = {0};

	check_keys(reader, node, "a buffer",
		   ARRAY_KEYS " access svm view image scratch model_tolerance");
	if (map_get(node, "access"))
		buffer.access = read_keyword(reader, map_get(node, "access"), keywords_access);
	if (read_bool(reader, map_get(node, "svm")))
		buffer.kind = CLRIG_BUFFER_SVM;
	which_key(reader, node, buffer.kind == CLRIG_BUFFER_SVM ? "svm view image" : "view image");

	if (map_get(node, "image"))
		read_pixels(reader, node, name->text, &buffer, &array);
	else if (map_get(node, "view"))
		read_view(reader, node, &buffer, &array);
	else
		read_array(reader, node, name->text, &array, CLRIG_NONE);
	if (array.count == CLRIG_NONE)
		refuse(reader, node, "the buffer '%s' needs a 'count', a 'shape' or contents",
		       name->text);
	check_array_size(reader, node, &array);

	buffer.size = array_bytes(&array);
	check_job_status(reader, node, clrig_job_add_buffer(reader->vector->job, &buffer));
	add_buffer(reader, name->text, name->line, array, node);

	struct vector_buffer *added = &reader->vector->buffers[reader->vector->n_buffers - 1];

	added->scratch = read_bool(reader, map_get(node, "scratch"));
	added->model_tolerance = read_tolerance(reader, map_get(node, "model_tolerance"));
}

void read_buffers(struct reader *reader, const struct node *node)
{
	check_map(reader, node, "'buffers'");
	for (size_t i = 0; i < node_count_pairs(node); i++)
		if (!is_note(node_key(node, i)))
			read_buffer(reader, node_key(node, i), node_value(node, i));
}

static void read_pointer(struct reader *reader, const struct node *node)
{
	const struct vector *vector = reader->vector;
	struct clrig_pointer pointer;

	check_keys(reader, node, "a pointer", "buffer at to offset");
	pointer.buffer = read_buffer_name(reader, map_need(reader, node, "buffer"));
	pointer.to = read_buffer_name(reader, map_need(reader, node, "to"));

	const struct array *holder = &vector->buffers[pointer.buffer].array;
	const struct array *target = &vector->buffers[pointer.to].array;

	pointer.at = read_byte_count(reader, map_get(node, "at"), holder->type, 0);
	pointer.offset = read_byte_count(reader, map_get(node, "offset"), target->type, 0);
	if (clrig_job_get_buffer(vector->job, pointer.to)->kind != CLRIG_BUFFER_SVM)
		refuse(reader, node, "a pointer can point only to a buffer with 'svm: true'");
	if (pointer.offset > array_bytes(target))
		refuse(reader, node, "the pointer points past its target's end");
	if (!holder->data)
		refuse(reader, node,
		       "a buffer that holds a pointer needs contents, such as 'fill: 0'");
	if (pointer.at > array_bytes(holder) || array_bytes(holder) - pointer.at < sizeof(void *))
		refuse(reader, node, "the pointer lies past its buffer's end");
	if (memcmp((const char *)holder->data + pointer.at, &(void *){NULL}, sizeof(void *)) != 0)
		refuse(reader, node, "the buffer's contents must be 0 where the pointer lies");
	check_job_status(reader, node, clrig_job_add_pointer(vector->job, &pointer));
}

void read_pointers(struct reader *reader, const struct node *list)
{
	for (size_t i = 0; i < list_count(list); i++)
		read_pointer(reader, list_item(list, i));
}

void read_status_word(struct reader *reader, const struct node *node)
{
	size_t buffer, tries;

	check_keys(reader, node, "the status word", "buffer tries");
	buffer = read_buffer_name(reader, map_need(reader, node, "buffer"));
	tries = read_size(reader, map_get(node, "tries"), DEFAULT_TRIES);
	if (array_bytes(&reader->vector->buffers[buffer].array) < sizeof(int))
		refuse(reader, node, "the status word's buffer is too small for an int");
	if (tries < 1 || tries > UINT_MAX)
		refuse(reader, node, "'tries' must be from 1 to %u", UINT_MAX);
	check_job_status(
		reader, node,
		clrig_job_set_status_word(reader->vector->job, buffer, (unsigned int)tries));
}

static struct array read_input(struct reader *reader, const struct node *node, const char *name,
			       size_t count)
{
	const struct type *type = type_of(SCALAR_INT, 1);
	struct array array = {.type = type};

	if (node->kind != NODE_LIST)
		check_keys(reader, node, "an input", ARRAY_KEYS);
	read_array(reader, node, name, &array, count);
	if (array.type != type)
		refuse(reader, node, "a call's inputs have the type int, not %s", array.type->name);
	if (!array.data)
		refuse(reader, node, "an input needs contents, one of: " CONTENT_KEYS);
	if (count != CLRIG_NONE && array.count != count)
		refuse(reader, node,
		       "the lengths differ: this input has %zu element%s, but the call has %zu",
		       array.count, text_plural(array.count), count);
	return array;
}

static bool tells_count(const struct node *input)
{
	return input->kind != NODE_MAP || map_get(input, "count|shape|data|file");
}

static void read_inputs(struct reader *reader, const struct node *call)
{
	const struct node *nodes[] = {map_need(reader, call, "input1"),
				      map_need(reader, call, "input2")};
	size_t count = read_size(reader, map_get(call, "count"), CLRIG_NONE);
	bool same = nodes[1]->kind == NODE_SCALAR && strcmp(nodes[1]->text, "input1") == 0;
	/* The one that is read first gives the other its count. */
	size_t first = !same && !tells_count(nodes[0]), second = !same && !first;
	struct array inputs[2], output;

	inputs[first] = read_input(reader, nodes[first], call_buffers[first], count);
	inputs[!first] =
		read_input(reader, nodes[second], call_buffers[second], inputs[first].count);
	output = inputs[0];
	output.data = NULL;
	add_buffer(reader, call_buffers[CALL_INPUT1], nodes[0]->line, inputs[0], nodes[0]);
	add_buffer(reader, call_buffers[CALL_INPUT2], nodes[1]->line, inputs[1], nodes[1]);
	add_buffer(reader, call_buffers[CALL_OUTPUT], call->line, output, NULL);
	reader->vector->call->same_input = same;
}

static void read_misalignment(struct reader *reader, const struct node *node,
			      struct vector_call *call)
{
	check_keys(reader, node, "'misalign'", "input1 input2 output");
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		call->misalign[i] = read_size(reader, map_get(node, call_buffers[i]), 0);
		if (call->misalign[i] % sizeof(int) || call->misalign[i] >= CALL_ALIGNMENT)
			refuse(reader, node, "a misalignment is a multiple of 4 below %d, not %zu",
			       CALL_ALIGNMENT, call->misalign[i]);
	}
}

void read_call(struct reader *reader, const struct node *node)
{
	struct vector_call *call = xcalloc(1, sizeof(*call));

	reader->vector->call = call;
	check_keys(reader, node, "'call'", "input1 input2 w1 w2 count misalign");
	read_inputs(reader, node);
	call->w1 = read_int(reader, map_need(reader, node, "w1"));
	call->w2 = read_int(reader, map_need(reader, node, "w2"));
	if (map_get(node, "misalign"))
		read_misalignment(reader, map_get(node, "misalign"), call);
}
