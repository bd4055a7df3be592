#include "config.h"

#include "testbench/supervisor/livelock-detect.h"

static const struct board_thread *find_active(const struct autopsy *board, long task)
{
	for (size_t i = 0; i < board->header.n_slots; i++) {
		const struct board_thread *thread = &board->threads[i];

		if (thread->life == BOARD_ACTIVE && thread->task == task)
			return thread;
	}
	return NULL;
}

static bool is_opencl_at_work(const struct autopsy *board)
{
	for (size_t i = 0; i < board->header.n_slots; i++) {
		if (board->threads[i].life == BOARD_ACTIVE && board->threads[i].in_call)
			return true;
	}
	return board->header.callbacks;
}

static bool has_gone_round(const struct autopsy *former, const struct autopsy *board, long task)
{
	const struct board_thread *then = find_active(former, task),
				  *now = find_active(board, task);

	return then && now && now->laps - then->laps >= CHURN_LAPS;
}

void churn_look(struct churn *churn, struct autopsy *board, const long *awake, size_t n_awake)
{
	bool counts = n_awake && !is_opencl_at_work(board);

	for (size_t i = 0; counts && i < n_awake; i++)
		counts = has_gone_round(&churn->former, board, awake[i]);
	if (board->header.calls != churn->former.header.calls)
		churn->looks = 0;
	else
		churn->looks += counts;
	autopsy_clear(&churn->former);
	churn->former = *board;
}

void churn_clear(struct churn *churn)
{
	autopsy_clear(&churn->former);
	*churn = (struct churn){0};
}
