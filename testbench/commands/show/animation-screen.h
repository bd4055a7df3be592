/* Showing the frames in the terminal. */
#ifndef SHOW_ANIMATION_SCREEN_H
#define SHOW_ANIMATION_SCREEN_H

#include "testbench/commands/show/animation-frames.h"

/* Plays until the user quits. @return 0, or -1 if curses does not know the terminal. */
int screen_play(const char *title, const struct animation *animation, const uint8_t *frames);

#endif
