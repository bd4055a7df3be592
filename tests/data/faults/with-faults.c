/* with-faults PROGRAM: under the layer, runs a program that arms the faults client by itself. */
#include "testbench/protocol/control-block.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	control_block_map(getenv(JOURNAL_FOLDER_VARIABLE), 0)->clients.faults = true;
	return execv(argv[1], argv + 1);
}
