/* Control flow through the computed jumps that have no table. */
#ifndef LABEL_JUMPS_H
#define LABEL_JUMPS_H

#include "flow.h"
#include "registers.h"

/* As flow_build_with, but a jump to a label that is selected among known ones has an edge to each, and one to
 * the address that a call left in any of `links` is a return. It takes callees to keep those registers. */
void flow_build_through_labels(Flow *flow, const Program *program, const Function *function, FlowCuts cuts,
                               const Registers *links);

#endif
