/* The registers whose values may still be read, at each block's start and end. */
#ifndef LIVENESS_H
#define LIVENESS_H

#include "flow.h"
#include "registers.h"

typedef struct {
    Registers in, out;
} LiveRegisters;

/* `visible` are the registers that callers and callees may read; the host may read all. A call is not taken
 * to write any. The result is by block; release it with free(). */
LiveRegisters *find_live_registers(const Flow *flow, Registers visible);

#endif
