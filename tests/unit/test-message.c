/* The messages between clrig and its workers. */
#include "config.h"

#include "testbench/worker/batch.h"
#include "tests/unit/suite.h"

START_TEST(a_request_arrives_whole)
{
	struct batch_item items[] = {{.place = {"caf\xe9 100%.yaml", "", 3}, .runs = SIZE_MAX},
				     {.file_name = "second"}};
	struct batch_request sent = {
		.task = "replay", .seed = UINT64_MAX, .items = items, .count = 2};
	struct batch_request *got = message_copy(&batch_request_type, &sent);

	ck_assert_ptr_ne(got->items, items);
	ck_assert_uint_eq(got->seed, UINT64_MAX);
	ck_assert_ptr_null(got->options);
	ck_assert_uint_eq(got->count, 2);
	ck_assert_str_eq(got->items[0].place.file, items[0].place.file);
	ck_assert_str_eq(got->items[0].place.name, "");
	ck_assert_ptr_null(got->items[0].file_name);
	ck_assert_uint_eq(got->items[0].runs, SIZE_MAX);
	ck_assert_str_eq(got->items[1].file_name, "second");
	message_free(&batch_request_type, got);
}
END_TEST

START_TEST(a_message_is_not_taken_for_another_type)
{
	const struct message_type same_size = {"other", sizeof(struct item_reply),
					       item_reply_type.members};
	json_t *packed = message_pack(&item_reply_type, &(struct item_reply){.item = 1});

	ck_assert_ptr_null(message_unpack(&same_size, packed));
	ck_assert_ptr_null(message_unpack(&item_reply_type, NULL));
	json_decref(packed);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_request_arrives_whole);
	tcase_add_test(tests, a_message_is_not_taken_for_another_type);
}
