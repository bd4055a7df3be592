#include "config.h"

#include "testbench/commands/show/animation-screen.h"

#include "util/interrupt.h"

#include <curses.h>
#include <sys/param.h>

#define FRAME_MS 80
#define STATUS_ROWS 2
#define PAIR_WRONG 1

struct viewer {
	const char *title;
	const struct animation *animation;
	const uint8_t *frames;
	size_t frame;
	size_t top, left; /* of a grid that is larger than the terminal */
	bool paused;
};

static size_t count_wrong(const struct viewer *viewer, size_t frame)
{
	size_t cells = viewer->animation->height * viewer->animation->width, wrong = 0;

	for (size_t i = 0; i < cells; i++)
		wrong += (viewer->frames[frame * cells + i] & CELL_WRONG) != 0;
	return wrong;
}

static void draw(const struct viewer *viewer)
{
	static const char *const glyphs[] = {[0] = ". ",
					     [CELL_ALIVE] = "# ",
					     [CELL_WRONG] = "o ",
					     [CELL_WRONG | CELL_ALIVE] = "X "};
	const struct animation *animation = viewer->animation;
	const uint8_t *frame =
		viewer->frames + viewer->frame * animation->height * animation->width;
	size_t wrong = count_wrong(viewer, viewer->frame);

	erase();
	mvprintw(0, 0, "%s  round %zu of %zu", viewer->title, viewer->frame, animation->frames - 1);
	if (wrong)
		printw("  %zu wrong (X should be dead, o alive)", wrong);
	mvaddstr(1, 0,
		 "q quit  space pause  , . step  f first wrong  e end  r restart  arrows scroll");
	for (int y = 0; y < LINES - STATUS_ROWS && viewer->top + y < animation->height; y++) {
		for (int x = 0; x < COLS / 2 && viewer->left + x < animation->width; x++) {
			uint8_t cell =
				frame[(viewer->top + y) * animation->width + viewer->left + x];

			attrset(cell & CELL_WRONG ? COLOR_PAIR(PAIR_WRONG) | A_BOLD : A_NORMAL);
			mvaddstr(STATUS_ROWS + y, 2 * x, glyphs[cell & (CELL_WRONG | CELL_ALIVE)]);
		}
	}
	attrset(A_NORMAL);
	refresh();
}

static void hold(struct viewer *viewer, size_t frame)
{
	viewer->frame = MIN(frame, viewer->animation->frames - 1);
	viewer->paused = true;
}

static size_t find_first_wrong(const struct viewer *viewer)
{
	size_t frame = 0;

	while (frame < viewer->animation->frames && !count_wrong(viewer, frame))
		frame++;
	return frame;
}

static void handle_key(struct viewer *viewer, int key)
{
	viewer->top += (key == KEY_DOWN && viewer->top + 1 < viewer->animation->height) -
		       (key == KEY_UP && viewer->top);
	viewer->left += (key == KEY_RIGHT && viewer->left + 1 < viewer->animation->width) -
			(key == KEY_LEFT && viewer->left);
	if (key == ERR && !viewer->paused && viewer->frame + 1 < viewer->animation->frames)
		viewer->frame++;
	else if (key == ' ')
		viewer->paused = !viewer->paused;
	else if (key == '.')
		hold(viewer, viewer->frame + 1);
	else if (key == ',')
		hold(viewer, viewer->frame - (viewer->frame > 0));
	else if (key == 'f')
		hold(viewer, find_first_wrong(viewer));
	else if (key == 'e')
		hold(viewer, SIZE_MAX);
	else if (key == 'r')
		*viewer =
			(struct viewer){viewer->title, viewer->animation, .frames = viewer->frames};
}

int screen_play(const char *title, const struct animation *animation, const uint8_t *frames)
{
	struct viewer viewer = {title, animation, .frames = frames};
	SCREEN *terminal = newterm(NULL, stdout, stdin);

	if (!terminal)
		return -1;
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	timeout(FRAME_MS);
	if (has_colors() && start_color() == OK && use_default_colors() == OK)
		init_pair(PAIR_WRONG, COLOR_RED, -1);
	draw(&viewer);
	for (int key; !interrupt_signal() && (key = getch()) != 'q' && key != 'Q';) {
		handle_key(&viewer, key);
		draw(&viewer);
	}
	endwin();
	delscreen(terminal);
	return 0;
}
