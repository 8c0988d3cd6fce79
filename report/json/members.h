/* The groups of keys that many of the JSON report's objects have. */
#ifndef REPORT_JSON_MEMBERS_H
#define REPORT_JSON_MEMBERS_H

#include "report/common/json_writer.h"
#include "timing.h"

void json_nonzero(Json *json, const char *key, double value);
/* "causes", without its zeros. */
void json_causes(Json *json, const double cycles[CAUSE_COUNT]);
void json_file_and_line(Json *json, const Program *program, SourcePlace source);
/* Where an instruction is: in its section, in the input and in the source. */
void json_place(Json *json, const Program *program, uint32_t id);
/* The same, with its id and its function's name, and with the user's own line for one from a toolchain's
 * header. */
void json_instruction(Json *json, const Program *program, uint32_t id);
void json_slot(Json *json, const Instruction *instruction, const Slot *slot);

#endif
