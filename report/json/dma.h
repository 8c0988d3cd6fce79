/* A run's transfers and timeline in the JSON report. */
#ifndef REPORT_JSON_DMA_H
#define REPORT_JSON_DMA_H

#include "execution.h"
#include "loop_timing.h"
#include "report/common/json_writer.h"

/* Writes nothing for a run that gave no command. */
void json_transfers(Json *json, const Execution *execution);
/* Likewise for a loop. */
void json_loop_transfers(Json *json, const LoopTransfers *transfers);

#endif
