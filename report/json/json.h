/* The parts of the JSON report. The page and the comparison use some of them too. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "execution.h"
#include "report/common/json_writer.h"
#include "timing.h"

/* json.c */
/* Starts the top object, with the members that every report has. */
void json_start_report(Json *json, Printer *out, bool in_script, const Timing *timings, size_t count);
/* The members of one input. Without `with_instructions` it lacks what the page has in a shorter form:
 * instructions, schedules, lines, stacks and the trace. */
void json_input_members(Json *json, const Timing *timing, bool with_instructions);
/* The members of an input that say what its figures assume and leave out. */
void json_caveats(Json *json, const Timing *timing);

/* loops.c and advice.c */
void json_loop(Json *json, const Timing *timing, uint32_t id, bool with_instructions);
void json_schedule(Json *json, const Program *program, const Schedule *schedule, bool with_instructions);
void json_advice(Json *json, const Program *program, const Advice *advice);

/* run.c: the "run" objects. Each writes nothing if there was no run. */
void json_run_of_input(Json *json, const Timing *timing, bool with_instructions);
void json_run_of_function(Json *json, const Timing *timing, uint32_t index);
void json_run_of_loop(Json *json, const Timing *timing, uint32_t index);
void json_run_of_line(Json *json, const Timing *timing, uint32_t index);
void json_run_of_instruction(Json *json, const Timing *timing, uint32_t index);
/* dma.c: writes nothing for a run that gave no command. */
void json_transfers(Json *json, const Execution *execution);

/* members.c: the keys that many objects have. */
void json_nonzero(Json *json, const char *key, double value);
/* "causes", without its zeros. */
void json_causes(Json *json, const double cycles[CAUSE_COUNT]);
void json_causes_by_unit(Json *json, const Causes *causes);
void json_instruction_text(Json *json, const char *key, const Program *program, uint32_t id);
void json_file_and_line(Json *json, const Program *program, SourcePlace source);
/* Where an instruction is: in its section, in the input and in the source. */
void json_place(Json *json, const Program *program, uint32_t id);
/* The same, with its id and its function's name, and with the user's own line for one from a toolchain's
 * header. */
void json_instruction(Json *json, const Program *program, uint32_t id);
void json_slot(Json *json, const Instruction *instruction, const Slot *slot);

#endif
