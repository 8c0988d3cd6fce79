/* Records the events of a timeline in bounded memory. */
#ifndef EXEC_TIMELINE_H
#define EXEC_TIMELINE_H

#include "code_map.h"
#include "transfers.h"

/* Does nothing unless the timeline is recorded. Events need not come in order. */
void timeline_add(const Timeline *timeline, EventSeries *series, TimelineEvent event);
/* Puts each series in order, and gives the instructions their final indexes. */
void timeline_finish(Timeline *timeline, const CodeMap *code);

#endif
