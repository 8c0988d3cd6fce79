/* The parts of the JSON report that the page and the comparison use too. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "report/common/json_writer.h"
#include "timing.h"

enum { JSON_SCHEMA = 1 };

/* The members of the top object, but for "inputs". */
void json_run_members(Json *json, const Timing *timings, size_t count);
/* The members of one input. Without `with_instructions` it lacks what the page has in a shorter form:
 * instructions, schedules, lines, stacks and the trace. */
void json_input_members(Json *json, const Timing *timing, bool with_instructions);
/* The statement as it was written, or else its disassembly. */
void json_instruction_text(Json *json, const char *key, const Program *program, int32_t section,
                           const Instruction *instruction);
/* The members of an input that say what its figures assume and leave out. */
void json_caveats(Json *json, const Timing *timing);

#endif
