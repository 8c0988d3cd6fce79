/* What several text formats say in the same words: places, totals, and what a result leaves out. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "timing.h"

/* "FILE:LINE" in the source, else in the input; else "FUNCTION+OFFSET". */
const char *place_of_instruction(Arena *arena, const Program *program, uint32_t instruction);
/* "FILE:LINE", or the label. */
const char *place_of_cost(Arena *arena, const Program *program, const LineCost *cost);
/* "LOOP in FUNCTION". */
const char *name_of_loop(Arena *arena, const Timing *timing, const LoopTiming *loop);
/* The statement as it was written or else its disassembly, with one space for each run of blanks. */
const char *instruction_statement(Arena *arena, const Program *program, int32_t section,
                                  uint32_t instruction);

/* The input's name, and its totals for one pass and as estimated. */
void print_totals(FILE *out, bool color, const Timing *timing);

/* Each sentence once: skipped code, flow that was not followed, notes, what is assumed and not counted.
 * Every line starts with `prefix`. */
void print_caveats(FILE *out, const char *prefix, const Timing *timings, size_t count);

#endif
