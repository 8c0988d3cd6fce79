/* A run's transfers and timeline in the JSON report. */
#ifndef REPORT_JSON_DMA_H
#define REPORT_JSON_DMA_H

#include "execution.h"
#include "report/common/json_writer.h"

/* Writes nothing for a run that gave no command. */
void json_transfers(Json *json, const Execution *execution);

#endif
