/* Until the instrumentation is linked in. */
#include "config.h"

#include "testbench/sim/compiler/instrument.h"

#include <string.h>

__attribute__((weak)) char *instrument_kernel(LLVMModuleRef module,
					      const struct instrument_options *options)
{
	LLVMSetValueName2(LLVMGetNamedFunction(module, options->kernel), "clrig_kernel",
			  strlen("clrig_kernel"));
	return NULL;
}
