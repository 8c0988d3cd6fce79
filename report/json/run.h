/* The "run" objects of the JSON report. Each function writes nothing if there was no run. */
#ifndef REPORT_JSON_RUN_H
#define REPORT_JSON_RUN_H

#include "report/common/json_writer.h"
#include "timing.h"

void json_run_of_input(Json *json, const Timing *timing, bool with_instructions);
void json_run_of_function(Json *json, const Timing *timing, uint32_t index);
void json_run_of_loop(Json *json, const Timing *timing, uint32_t index);
void json_run_of_line(Json *json, const Timing *timing, uint32_t index);
void json_run_of_instruction(Json *json, const Timing *timing, uint32_t index);

#endif
