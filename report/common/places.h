/* How the text formats name a place, a loop, a callee and an instruction. */
#ifndef REPORT_PLACES_H
#define REPORT_PLACES_H

#include "text.h"
#include "timing.h"

static inline bool is_selected(const Timing *timing, uint32_t instruction)
{
    return timing->functions[program_function_of(timing->program, instruction)].selected;
}

/* "FILE:LINE" in the user's own source, else in the input; else "FUNCTION+OFFSET". */
const char *place_of_instruction(Arena *arena, const Program *program, uint32_t instruction);
/* The same, and if that line is of an inlined function, the line that called it. */
const char *place_with_caller(Arena *arena, const Program *program, uint32_t instruction);
/* "FILE:LINE", or the label. */
const char *place_of_cost(Arena *arena, const Program *program, const LineCost *cost);
/* "inlined at FILE:LINE", or which header's code the line holds; empty if nothing of it was inlined. */
const char *inlining_of_line(Arena *arena, const Program *program, const LineCost *cost);
/* Those two together. */
const char *place_with_inlining(Arena *arena, const Program *program, const LineCost *cost);
/* "LOOP in FUNCTION". */
const char *name_of_loop(Arena *arena, const Timing *timing, const LoopTiming *loop);
/* For a loop that --optimize unrolled, a remark that its figures are not of one original iteration. */
const char *unrolling_remark(Arena *arena, const LoopTiming *loop);
/* "FILE:LINE", with the whole of the name. */
void print_file_and_line(Printer *out, const char *file, uint32_t line);
/* A line of the input for a message, with its text if there is any. */
Location input_location(const Program *program, uint32_t line);
/* The callee's demangled name, or words for one that is not known. */
const char *callee_name(const Program *program, const Call *call);
/* The statement as it was written or else its disassembly, which is made in `room`. It is not terminated. */
const char *instruction_text(const Program *program, uint32_t instruction, char room[DISASSEMBLY_SIZE],
                             size_t *length);
/* The same, with one space for each run of blanks. */
const char *instruction_statement(Arena *arena, const Program *program, uint32_t instruction);

#endif
