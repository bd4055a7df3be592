#include "config.h"

#include "testbench/vector/misspelt.h"

#include "testbench/vector/spelling.h"
#include "util/json.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TYPOS 2

/* Khronos's extensions and OpenCL C's features, then those of vendors that kernels often need. */
static const char *const families[][2] = {
	{"cl_khr_",
	 "3d_image_writes async_work_group_copy_fence byte_addressable_store command_buffer "
	 "command_buffer_multi_device command_buffer_mutable_dispatch "
	 "command_buffer_mutable_memory_commands cooperative_matrix create_command_queue "
	 "d3d10_sharing d3d11_sharing depth_images device_enqueue_local_arg_types device_uuid "
	 "dx9_media_sharing egl_event egl_image expect_assume extended_async_copies "
	 "extended_bit_ops extended_versioning external_memory "
	 "external_memory_android_hardware_buffer external_memory_dma_buf external_memory_dx "
	 "external_memory_opaque_fd external_memory_win32 external_semaphore "
	 "external_semaphore_dx_fence external_semaphore_opaque_fd external_semaphore_sync_fd "
	 "external_semaphore_win32 fp64 fp16 gl_depth_images gl_event gl_msaa_sharing gl_sharing "
	 "global_int32_base_atomics global_int32_extended_atomics icd icd_unloadable il_program "
	 "image2d_from_buffer initialize_memory int64_base_atomics int64_extended_atomics "
	 "integer_dot_product kernel_clock local_int32_base_atomics local_int32_extended_atomics "
	 "mipmap_image mipmap_image_writes pci_bus_info priority_hints select_fprounding_mode "
	 "semaphore spir spirv_extended_debug_info spirv_linkonce_odr "
	 "spirv_no_integer_wrap_decoration spirv_queries srgb_image_writes subgroup_ballot "
	 "subgroup_clustered_reduce subgroup_extended_types subgroup_named_barrier "
	 "subgroup_non_uniform_arithmetic subgroup_non_uniform_vote subgroup_rotate "
	 "subgroup_shuffle subgroup_shuffle_relative subgroups suggested_local_work_size "
	 "terminate_context throttle_hints unified_svm work_group_uniform_arithmetic"},
	{"__opencl_c_",
	 "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_all_devices "
	 "atomic_scope_device device_enqueue fp64 fp16 generic_address_space images int64 "
	 "integer_dot_product_input_4x8bit integer_dot_product_input_4x8bit_packed "
	 "kernel_clock_scope_device kernel_clock_scope_sub_group kernel_clock_scope_work_group "
	 "pipes program_scope_global_variables read_write_images subgroups "
	 "work_group_collective_functions"},
	{"cl_ext_", "atomic_counters_32 atomic_counters_64 cxx_for_opencl float_atomics"},
	{"cl_amd_", "device_attribute_query fp64 media_ops media_ops2 popcnt printf vec3"},
	{"cl_arm_", "core_id printf"},
	{"cl_intel_", "printf required_subgroup_size subgroups subgroups_char subgroups_long "
		      "subgroups_short unified_shared_memory"},
	{"cl_nv_", "compiler_options device_attribute_query pragma_unroll"},
};

static char *list_known(void)
{
	char *known = xstrdup("");

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		for (const char *word = families[i][1]; *word; word += *word == ' ') {
			int length = (int)strcspn(word, " ");

			text_append(&known, "%s%.*s ", families[i][0], length, word);
			word += length;
		}
	}
	return known;
}

/* Vendors make up names of their own, so theirs are in doubt only when close to a known one. */
static bool may_be_a_vendors(const char *name)
{
	return (text_starts_with(name, "cl_") && !text_starts_with(name, "cl_khr_")) ||
	       text_starts_with(name, "cles_") || text_starts_with(name, "__opencl_c_ext_");
}

static char *check_extension(const char *name, const char *known)
{
	char *nearest = spelling_find_nearest(name, known, MAX_TYPOS), *doubt = NULL;

	if (nearest && strcmp(nearest, name) != 0)
		doubt = text_format("%s is no known extension; did you mean %s?", name, nearest);
	else if (!nearest && !may_be_a_vendors(name))
		doubt = text_format("%s is no known extension", name);
	free(nearest);
	return doubt;
}

static char *check_extensions(const json_t *names)
{
	char *known = json_array_size(names) ? list_known() : NULL, *doubt = NULL;

	for (size_t i = 0; known && !doubt && i < json_array_size(names); i++)
		doubt = check_extension(json_string_value(json_array_get(names, i)), known);
	free(known);
	return doubt;
}

static char *check_device_type(const char *name)
{
	bool is_like_apu = strlen(name) == 3 && strcasecmp(name + 1, "pu") == 0;
	char *nearest = spelling_find_nearest(name, "cpu gpu accelerator", 1), *doubt = NULL;

	if (nearest && !is_like_apu && strcasecmp(nearest, name) != 0 && !strchr(name, ','))
		doubt = text_format("'%s' is no type of device; did you mean %s?", name, nearest);
	free(nearest);
	return doubt;
}

char *misspelt_requirement(const struct vector *vector)
{
	const json_t *requires = vector->requires;
	const char *device = json_get_text(requires, "device");
	char *doubt = check_extensions(json_object_get(requires, "extensions"));

	if (!doubt)
		doubt = check_extensions(json_object_get(requires, "platform_extensions"));
	return doubt || !device ? doubt : check_device_type(device);
}
