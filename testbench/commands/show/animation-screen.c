#include "config.h"

#include "testbench/commands/show/animation-screen.h"

#include "util/interrupt.h"

#include <curses.h>
#include <sys/param.h>

#define FRAME_MS 80
#define STATUS_ROWS 2
#define PAIR_WRONG 1

struct screen {
	const char *title;
	const struct animation *animation;
	const uint8_t *frames;
	size_t frame;
	size_t top, left; /* of a grid that is larger than the terminal */
	bool paused;
};

static size_t count_wrong(const struct screen *screen, size_t frame)
{
	size_t cells = screen->animation->height * screen->animation->width, wrong = 0;

	for (size_t i = 0; i < cells; i++)
		wrong += (screen->frames[frame * cells + i] & CELL_WRONG) != 0;
	return wrong;
}

static void draw(const struct screen *screen)
{
	static const char *const glyphs[] = {[0] = ". ",
					     [CELL_ALIVE] = "# ",
					     [CELL_WRONG] = "o ",
					     [CELL_WRONG | CELL_ALIVE] = "X "};
	const struct animation *animation = screen->animation;
	const uint8_t *frame =
		screen->frames + screen->frame * animation->height * animation->width;
	size_t wrong = count_wrong(screen, screen->frame);

	erase();
	mvprintw(0, 0, "%s  round %zu of %zu", screen->title, screen->frame, animation->frames - 1);
	if (wrong)
		printw("  %zu wrong (X should be dead, o alive)", wrong);
	mvaddstr(1, 0,
		 "q quit  space pause  , . step  f first wrong  e end  r restart  arrows scroll");
	for (int y = 0; y < LINES - STATUS_ROWS && screen->top + y < animation->height; y++) {
		for (int x = 0; x < COLS / 2 && screen->left + x < animation->width; x++) {
			uint8_t cell =
				frame[(screen->top + y) * animation->width + screen->left + x];

			attrset(cell & CELL_WRONG ? COLOR_PAIR(PAIR_WRONG) | A_BOLD : A_NORMAL);
			mvaddstr(STATUS_ROWS + y, 2 * x, glyphs[cell & (CELL_WRONG | CELL_ALIVE)]);
		}
	}
	attrset(A_NORMAL);
	refresh();
}

static void hold(struct screen *screen, size_t frame)
{
	screen->frame = MIN(frame, screen->animation->frames - 1);
	screen->paused = true;
}

static size_t find_first_wrong(const struct screen *screen)
{
	size_t frame = 0;

	while (frame < screen->animation->frames && !count_wrong(screen, frame))
		frame++;
	return frame;
}

static void obey(struct screen *screen, int key)
{
	screen->top += (key == KEY_DOWN && screen->top + 1 < screen->animation->height) -
		       (key == KEY_UP && screen->top);
	screen->left += (key == KEY_RIGHT && screen->left + 1 < screen->animation->width) -
			(key == KEY_LEFT && screen->left);
	if (key == ERR && !screen->paused && screen->frame + 1 < screen->animation->frames)
		screen->frame++;
	else if (key == ' ')
		screen->paused = !screen->paused;
	else if (key == '.')
		hold(screen, screen->frame + 1);
	else if (key == ',')
		hold(screen, screen->frame - (screen->frame > 0));
	else if (key == 'f')
		hold(screen, find_first_wrong(screen));
	else if (key == 'e')
		hold(screen, SIZE_MAX);
	else if (key == 'r')
		*screen =
			(struct screen){screen->title, screen->animation, .frames = screen->frames};
}

int screen_play(const char *title, const struct animation *animation, const uint8_t *frames)
{
	struct screen screen = {title, animation, .frames = frames};
	SCREEN *screen = newterm(NULL, stdout, stdin);

	if (!screen)
		return -1;
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	timeout(FRAME_MS);
	if (has_colors() && start_color() == OK && use_default_colors() == OK)
		init_pair(PAIR_WRONG, COLOR_RED, -1);
	draw(&screen);
	for (int key; !interrupt_signal() && (key = getch()) != 'q' && key != 'Q';) {
		obey(&screen, key);
		draw(&screen);
	}
	endwin();
	delscreen(screen);
	return 0;
}
