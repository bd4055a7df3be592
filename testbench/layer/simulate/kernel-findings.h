/* Turns the simulator's findings into violations, with the host's lines beside the kernel's. */
#ifndef SIMULATE_KERNEL_FINDINGS_H
#define SIMULATE_KERNEL_FINDINGS_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/simulate/recipe.h"
#include "testbench/layer/simulate/scope.h"
#include "testbench/layer/simulate/simulated-program.h"

/* With the lock. @p command is the launch, or the command by which the host read the value. */
void kernel_findings_report(const struct command *command, const struct scope *scope,
			    const struct sim_finding *finding);

/* Before a launch. A value that it stores may be reported when its objects are long gone. */
void kernel_findings_note_launch(const struct command *command);

/* Says, once a process for each cause, that a kernel went unchecked. */
void kernel_findings_note_unchecked(const char *kernel, const char *cause);

void kernel_findings_forked(void);

/* @return its number in the journal, for finding/kernel-sites.h */
uint32_t kernel_findings_write_stack(const struct recipe *recipe, const struct sim_side *side);

#endif
