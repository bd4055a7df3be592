#include "config.h"

#include "testbench/commands/show/animation-screen.h"

#include "util/interrupt.h"

#include <curses.h>
#include <sys/param.h>

#define FRAME_MS 80
#define STATUS_ROWS 2
#define PAIR_WRONG 1

struct player {
	const char *title;
	const struct scene *scene;
	const uint8_t *film;
	size_t frame;
	size_t top, left; /* of a grid that is larger than the terminal */
	bool paused;
};

static size_t count_wrong(const struct player *player, size_t frame)
{
	size_t cells = player->scene->height * player->scene->width, wrong = 0;

	for (size_t i = 0; i < cells; i++)
		wrong += (player->film[frame * cells + i] & CELL_WRONG) != 0;
	return wrong;
}

static void draw(const struct player *player)
{
	static const char *const glyphs[] = {[0] = ". ",
					     [CELL_ALIVE] = "# ",
					     [CELL_WRONG] = "o ",
					     [CELL_WRONG | CELL_ALIVE] = "X "};
	const struct scene *scene = player->scene;
	const uint8_t *frame = player->film + player->frame * scene->height * scene->width;
	size_t wrong = count_wrong(player, player->frame);

	erase();
	mvprintw(0, 0, "%s  round %zu of %zu", player->title, player->frame, scene->frames - 1);
	if (wrong)
		printw("  %zu wrong (X should be dead, o alive)", wrong);
	mvaddstr(1, 0,
		 "q quit  space pause  , . step  f first wrong  e end  r restart  arrows scroll");
	for (int y = 0; y < LINES - STATUS_ROWS && player->top + y < scene->height; y++) {
		for (int x = 0; x < COLS / 2 && player->left + x < scene->width; x++) {
			uint8_t cell = frame[(player->top + y) * scene->width + player->left + x];

			attrset(cell & CELL_WRONG ? COLOR_PAIR(PAIR_WRONG) | A_BOLD : A_NORMAL);
			mvaddstr(STATUS_ROWS + y, 2 * x, glyphs[cell & (CELL_WRONG | CELL_ALIVE)]);
		}
	}
	attrset(A_NORMAL);
	refresh();
}

static void hold(struct player *player, size_t frame)
{
	player->frame = MIN(frame, player->scene->frames - 1);
	player->paused = true;
}

static size_t find_first_wrong(const struct player *player)
{
	size_t frame = 0;

	while (frame < player->scene->frames && !count_wrong(player, frame))
		frame++;
	return frame;
}

static void obey(struct player *player, int key)
{
	player->top += (key == KEY_DOWN && player->top + 1 < player->scene->height) -
		       (key == KEY_UP && player->top);
	player->left += (key == KEY_RIGHT && player->left + 1 < player->scene->width) -
			(key == KEY_LEFT && player->left);
	if (key == ERR && !player->paused && player->frame + 1 < player->scene->frames)
		player->frame++;
	else if (key == ' ')
		player->paused = !player->paused;
	else if (key == '.')
		hold(player, player->frame + 1);
	else if (key == ',')
		hold(player, player->frame - (player->frame > 0));
	else if (key == 'f')
		hold(player, find_first_wrong(player));
	else if (key == 'e')
		hold(player, SIZE_MAX);
	else if (key == 'r')
		*player = (struct player){player->title, player->scene, .film = player->film};
}

int screen_play(const char *title, const struct scene *scene, const uint8_t *film)
{
	struct player player = {title, scene, .film = film};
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
	draw(&player);
	for (int key; !interrupt_signal() && (key = getch()) != 'q' && key != 'Q';) {
		obey(&player, key);
		draw(&player);
	}
	endwin();
	delscreen(screen);
	return 0;
}
