/* Assembly does not say what was volatile. But a loop that only loads and calculates, and ends on what it
 * reads from a fixed address, waits for that to change. The order of the accesses around it then matters. */
#include "optimize/legality/rules.h"

#include <stdlib.h>

typedef struct {
    Registers varying; /* they depend on an earlier iteration or a channel */
    Registers loaded;  /* they depend on memory */
} LoopValues;

/* Says whether the instruction works on memory that stays in place, and on nothing that varies. */
static bool follow(LoopValues *values, const Instruction *at)
{
    bool varies = at->opcode->kind == KIND_CHANNEL, is_loaded = at->opcode->kind == KIND_LOAD;
    for (size_t k = 0; k < COUNT_OF(at->reads); k++) {
        varies |= registers_have(&values->varying, at->reads[k]);
        is_loaded |= registers_have(&values->loaded, at->reads[k]);
    }
    (varies ? registers_add : registers_drop)(&values->varying, at->writes);
    (is_loaded ? registers_add : registers_drop)(&values->loaded, at->writes);
    return is_loaded && !varies;
}

static bool leaves_loop(const Flow *flow, uint32_t loop, const Block *block)
{
    for (uint32_t e = 0; e < block->edge_count; e++)
        if (!flow_loop_holds(flow, loop, block->edges[e].to))
            return true;
    return false;
}

/* The exit that waits, or null. */
static const Instruction *polling_exit(const Flow *flow, uint32_t index, const LiveRegisters *live)
{
    const Loop *loop = &flow->loops[index];
    const uint32_t *members = flow->members + loop->first_member;
    Registers unwritten = ALL_REGISTERS;
    for (uint32_t m = 0; m < loop->member_count; m++) {
        for (uint32_t i = flow->blocks[members[m]].first; i <= block_last(&flow->blocks[members[m]]); i++) {
            const Instruction *at = &flow->instructions[i];
            if (at->opcode->kind == KIND_STORE || instruction_calls_out(at) || instruction_may_block(at))
                return NULL;
            registers_drop(&unwritten, at->writes);
        }
    }
    LoopValues values = {registers_without(live[loop->header].in, unwritten), NO_REGISTERS};
    for (uint32_t m = 0; m < loop->member_count; m++) {
        const Block *block = &flow->blocks[members[m]];
        for (uint32_t i = block->first; i <= block_last(block); i++) {
            const Instruction *at = &flow->instructions[i];
            if (follow(&values, at) && opcode_is_branch(at->opcode) && leaves_loop(flow, index, block))
                return at;
        }
    }
    return NULL;
}

void pin_if_polling(ObstacleSearch *search, uint32_t function)
{
    Flow flow;
    flow_build(&flow, search->program, &search->program->functions.items[function]);
    LiveRegisters *live = flow.loop_count ? find_live_registers(&flow, (VisibleRegisters){0}) : NULL;
    for (uint32_t l = 0; l < flow.loop_count; l++) {
        const Instruction *exit = flow.loops[l].last_descendant == l ? polling_exit(&flow, l, live) : NULL;
        if (exit) {
            search->line = exit->line;
            pin_function(search, function, "it waits for memory to change");
        }
    }
    free(live);
    flow_free(&flow);
}
