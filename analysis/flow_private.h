/* The steps of building a Flow that have files of their own. */
#ifndef ANALYSIS_FLOW_PRIVATE_H
#define ANALYSIS_FLOW_PRIVATE_H

#include "flow.h"

typedef struct {
    int32_t section;
    uint32_t address;
    uint32_t target; /* an instruction of the function */
    bool starts_table;
} TableEntry;

typedef struct {
    uint32_t instruction;
    uint32_t first_entry, end_entry; /* equal if its targets are not known */
} TableJump;

typedef struct {
    VECTOR(TableEntry) entries; /* by section and address */
    VECTOR(TableJump) jumps;    /* every indirect jump that is no return, in order */
} JumpTables;

void jump_tables_find(JumpTables *tables, const Program *program, const Function *function);
void jump_tables_free(JumpTables *tables);

/* Fills in the order, the back edges and the loops, once the edges are there. */
void flow_find_loops(Flow *flow);
/* Needs the order and the loops. */
void flow_find_dominators(Flow *flow);

#endif
