/* An iteration as the values that its instructions hand on, in registers and through memory. */
#ifndef SCHED_CHAIN_LINKS_H
#define SCHED_CHAIN_LINKS_H

#include "sched/context.h"

/* A quadword that is stored and loaded again stands as a register that the loop does not use. */
typedef struct {
    uint32_t instruction; /* NO_INDEX: it only hands such a quadword on to the next iteration */
    uint8_t reads[3], writes;
    uint8_t latency;
    bool is_call;
} ChainLink;

typedef VECTOR(ChainLink) ChainLinks;

/* Only those that write something. Free its items. */
ChainLinks find_chain_links(const FunctionContext *context, const LoopTiming *loop);

#endif
