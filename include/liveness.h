/* The registers whose values may still be read, at each block's start and end. */
#ifndef LIVENESS_H
#define LIVENESS_H

#include "flow.h"
#include "registers.h"

typedef struct {
    Registers in, out;
} LiveRegisters;

/* What other code may read. A jump to another function shows both sets, since its target returns for it. */
typedef struct {
    Registers to_callees, to_callers;
} VisibleRegisters;

/* The host may read all registers. A call is not taken to write any. The result is by block; release it with
 * free(). */
LiveRegisters *find_live_registers(const Flow *flow, VisibleRegisters visible);

#endif
