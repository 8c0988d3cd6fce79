/* What a static figure guesses where only a run could tell the pipeline. */
#ifndef SCHED_GUESS_H
#define SCHED_GUESS_H

#include "pipeline.h"

/* Whether a branch is taken as a rule: it is unconditional, hinted or backward. */
bool guess_taken(const Pipeline *pipeline, const Instruction *branch);
/* Where a branch goes or a hint aims, as far as the instruction itself says. */
Immediate guess_target(const Instruction *instruction);
/* Issues an instruction that goes, if `taken`, to `target`. No channel blocks it. */
void guess_issue(Pipeline *pipeline, const Instruction *instruction, uint32_t id, bool taken,
                 Immediate target, Slot *slot);
/* Likewise for an instruction of a program, whose code may show that its hint is right both ways. */
void guess_issue_in(const Instruction *code, Pipeline *pipeline, uint32_t index, bool taken, Immediate target,
                    Slot *slot);

#endif
