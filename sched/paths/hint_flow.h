/* Which hint is active at each instruction of a function. */
#ifndef SCHED_HINT_FLOW_H
#define SCHED_HINT_FLOW_H

#include "sched/context.h"

/* Fills `hints`. The open blocks must be known. */
void follow_hints(FunctionContext *context);
/* Gives an idle pipeline the hint that is active before an instruction. */
void assume_flow_hint(const FunctionContext *context, Pipeline *pipeline, uint32_t instruction);
/* Whether an instruction changes the active hint. */
bool is_hint_event(const FunctionContext *context, uint32_t instruction);

#endif
