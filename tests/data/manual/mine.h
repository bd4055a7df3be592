/* The library behind the manual's harness. */
#ifndef MINE_H
#define MINE_H

void *mine_open(void);
int mine_square(void *mine, int x, int *square);
int mine_close(void *mine);

#endif
