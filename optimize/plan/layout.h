/* Gives a plan's ops their addresses. */
#ifndef OPTIMIZE_PLAN_LAYOUT_H
#define OPTIMIZE_PLAN_LAYOUT_H

#include "optimize/plan/plan.h"

/* The words of a window that starts at an address, with nops for pairing and hbrp where it is needed. */
Ops lay_out(Plan *plan, Window window, uint32_t address);

#endif
