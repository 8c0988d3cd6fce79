/* The value tracker's arithmetic, which evaluation.c does on other operands. */
#ifndef ANALYSIS_TRACKER_PRIVATE_H
#define ANALYSIS_TRACKER_PRIVATE_H

#include "value_tracker.h"

/* These give the base NO_INDEX where the result has no such form. */
Affine affine_add(ValueTracker *tracker, Affine a, Affine b);
Affine affine_shift(ValueTracker *tracker, Affine a, uint32_t bits);

/* The inverse of tracker_immediate. */
Affine affine_of_immediate(ValueTracker *tracker, Immediate value);
Affine affine_of_address(ValueTracker *tracker, const Instruction *instruction);
Affine affine_of_definition(ValueTracker *tracker, uint32_t definition);

#endif
