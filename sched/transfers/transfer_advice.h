/* Advice on a run's transfers. */
#ifndef SCHED_TRANSFER_ADVICE_H
#define SCHED_TRANSFER_ADVICE_H

#include "timing.h"

/* Adds to the timing's advice, and lowers the stakes of that on code which only fills a wait. It needs the
 * run's sums, and the other advice with its final stakes. */
void advise_on_transfers(Timing *timing);

#endif
