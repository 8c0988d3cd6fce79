/* Works out which hint is active at each instruction along the control flow (rules H1 and H2). */
#include "sched/analysis.h"

#include <string.h>

typedef struct {
    uint32_t event;
    bool varies;
} HintState;

bool is_hint_event(const Subject *subject, uint32_t index)
{
    const Instruction *instruction = &subject->instructions[index];
    return instruction->opcode->kind == KIND_HINT || instruction->opcode->kind == KIND_SYNC ||
           instruction_is_call(instruction, subject->flow.function->section);
}

static uint32_t hint_of_event(const Subject *subject, uint32_t event)
{
    return event != NO_INDEX && subject->instructions[event].opcode->kind == KIND_HINT ? event : NO_INDEX;
}

void assume_flow_hint(const Subject *subject, Pipeline *pipeline, uint32_t instruction)
{
    uint32_t hint = hint_of_event(subject, subject->hints.event_before[instruction - subject->first]);
    if (hint != NO_INDEX)
        pipeline_assume_hint(pipeline, hint, subject->instructions[hint].hinted_branch,
                             guess_target(&subject->instructions[hint]));
}

/* Two hints that name the same branch serve alike. */
static bool serve_alike(const Subject *subject, uint32_t a, uint32_t b)
{
    a = hint_of_event(subject, a);
    b = hint_of_event(subject, b);
    if (a == NO_INDEX || b == NO_INDEX)
        return a == b;
    return subject->instructions[a].hinted_branch == subject->instructions[b].hinted_branch;
}

/* Code that the function's start cannot reach ranks before it, and says nothing of how the rest is entered.
 */
static bool is_way_in(const Subject *subject, uint32_t source, uint32_t b)
{
    const Block *blocks = subject->flow.blocks, *from = &blocks[source], *to = &blocks[b];
    return from->rank < to->rank && (from->rank >= blocks[0].rank || to->rank < blocks[0].rank) &&
           way_is_open(subject, source, b);
}

/* The block that runs on into it, or else the last of those that branch forward to it. */
static uint32_t usual_source(const Subject *subject, uint32_t b)
{
    const Flow *flow = &subject->flow;
    const Block *block = &flow->blocks[b];
    uint32_t usual = NO_INDEX;
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        uint32_t source = block->predecessors[p];
        const Block *from = &flow->blocks[source];
        if (!is_way_in(subject, source, b))
            continue;
        if (from->edges[0].to == b && !from->edges[0].taken)
            return source;
        if (usual == NO_INDEX || from->rank > flow->blocks[usual].rank)
            usual = source;
    }
    return usual;
}

static HintState state_on_entry(Subject *subject, uint32_t b, const HintState *after, bool latches_known)
{
    const Flow *flow = &subject->flow;
    const Block *block = &flow->blocks[b];
    uint32_t usual = subject->hints.usual_source[b];
    HintState state = usual == NO_INDEX ? (HintState){NO_INDEX, false} : after[usual];
    uint32_t from_latch = NO_INDEX;
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        HintState other = after[block->predecessors[p]];
        const Block *from = &flow->blocks[block->predecessors[p]];
        if (is_way_in(subject, block->predecessors[p], b))
            state.varies |= other.varies || !serve_alike(subject, other.event, state.event);
        else if (latches_known && from->rank >= block->rank && other.event != NO_INDEX &&
                 flow_loop_holds(flow, block->loop, flow_block_of(flow, other.event)))
            from_latch = other.event;
    }
    subject->hints.entry_varies[b] = state.varies;
    /* Every iteration but the first starts with what the one before left. */
    if (from_latch != NO_INDEX)
        state = (HintState){from_latch, state.varies || !serve_alike(subject, from_latch, state.event)};
    return state;
}

static void sweep(Subject *subject, HintState *after, bool latches_known)
{
    const Flow *flow = &subject->flow;
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        HintState state = state_on_entry(subject, b, after, latches_known);
        for (uint32_t i = flow->blocks[b].first; i <= block_last(&flow->blocks[b]); i++) {
            subject->hints.event_before[i - subject->first] = state.event;
            if (is_hint_event(subject, i))
                state = (HintState){i, false};
        }
        after[b] = state;
    }
}

void follow_hints(Subject *subject)
{
    Flow *flow = &subject->flow;
    const Function *function = flow->function;
    HintFlow *hints = &subject->hints;
    hints->event_before = ARENA_NEW(&flow->arena, uint32_t, function->count);
    hints->named_by = ARENA_NEW(&flow->arena, uint32_t, function->count);
    hints->usual_source = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    hints->entry_varies = ARENA_NEW(&flow->arena, bool, flow->block_count);

    memset(hints->named_by, 0xff, function->count * sizeof *hints->named_by);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        if (subject->instructions[i].opcode->kind != KIND_HINT)
            continue;
        uint32_t branch =
            program_instruction_at(flow->program, function, subject->instructions[i].hinted_branch);
        if (branch != NO_INDEX)
            hints->named_by[branch - function->first] = i;
    }
    for (uint32_t b = 0; b < flow->block_count; b++)
        hints->usual_source[b] = usual_source(subject, b);

    HintState *after = ARENA_NEW(&flow->arena, HintState, flow->block_count);
    sweep(subject, after, false);
    if (flow->loop_count)
        sweep(subject, after, true);
}
