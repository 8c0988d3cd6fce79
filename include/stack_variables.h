/* Lets the value tracker follow variables that live in the stack frame, as all do in code built with -O0. */
#ifndef STACK_VARIABLES_H
#define STACK_VARIABLES_H

#include "value_tracker.h"

/* A quick test: whether a function stores more in its frame than the registers that it must save. */
bool may_have_stack_variables(const Flow *flow);

/* `code` is a copy of the instructions of the tracker's flow. In it, the function's loads and stores of each
 * word that no pointer reaches become copies from and to a register that the function does not use. That is
 * right only for preferred words, so it is no code to run or time. */
void promote_stack_variables(ValueTracker *tracker, Instruction *code);

#endif
