/* Works out which hint is active at each instruction along the control flow (rules H1 and H2). */
#include "sched/paths/hint_flow.h"

#include <string.h>

#include "sched/paths/forced.h"
#include "sched/paths/guess.h"

typedef struct {
    uint32_t event;
    bool varies; /* other ways here bring another hint */
} HintState;

bool is_hint_event(const FunctionContext *context, uint32_t index)
{
    const Instruction *instruction = &context->instructions[index];
    return instruction->opcode->kind == KIND_HINT || instruction->opcode->kind == KIND_SYNC ||
           instruction_is_call(instruction, context->flow.function->section);
}

static uint32_t hint_of_event(const FunctionContext *context, uint32_t event)
{
    return event != NO_INDEX && context->instructions[event].opcode->kind == KIND_HINT ? event : NO_INDEX;
}

void assume_flow_hint(const FunctionContext *context, Pipeline *pipeline, uint32_t instruction)
{
    const HintFlow *hints = &context->hints;
    uint32_t event = hints->event_before[instruction - context->first];
    uint32_t hint = hint_of_event(
        context, event != NO_INDEX ? event : hints->entry_event[flow_block_of(&context->flow, instruction)]);
    if (hint != NO_INDEX)
        pipeline_assume_hint(pipeline, hint, context->instructions[hint].hinted_branch,
                             guess_target(&context->instructions[hint]));
}

/* Two hints that name the same branch serve alike. */
static bool serve_alike(const FunctionContext *context, uint32_t a, uint32_t b)
{
    a = hint_of_event(context, a);
    b = hint_of_event(context, b);
    if (a == NO_INDEX || b == NO_INDEX)
        return a == b;
    return context->instructions[a].hinted_branch == context->instructions[b].hinted_branch;
}

/* Whether a block is entered from `source` by a forward edge. Blocks that the function's start cannot reach
 * rank before it, and do not count as a way into those that it can reach. */
static bool is_way_in(const FunctionContext *context, uint32_t source, uint32_t b)
{
    const Block *blocks = context->flow.blocks, *from = &blocks[source], *to = &blocks[b];
    return from->rank < to->rank && (from->rank >= blocks[0].rank || to->rank < blocks[0].rank) &&
           way_is_open(context, source, b);
}

/* A block is taken to be entered from the one that falls through into it, or else from the last that branches
 * forward to it. */
static uint32_t usual_source(const FunctionContext *context, uint32_t b)
{
    const Flow *flow = &context->flow;
    const Block *block = &flow->blocks[b];
    uint32_t usual = NO_INDEX;
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        uint32_t source = block->predecessors[p];
        const Block *from = &flow->blocks[source];
        if (!is_way_in(context, source, b))
            continue;
        if (from->edges[0].to == b && !from->edges[0].taken)
            return source;
        if (usual == NO_INDEX || from->rank > flow->blocks[usual].rank)
            usual = source;
    }
    return usual;
}

static HintState state_on_entry(FunctionContext *context, uint32_t b, const HintState *after,
                                bool latches_known)
{
    const Flow *flow = &context->flow;
    const Block *block = &flow->blocks[b];
    uint32_t usual = context->hints.usual_source[b];
    HintState state = usual == NO_INDEX ? (HintState){NO_INDEX, false} : after[usual];
    uint32_t from_latch = NO_INDEX;
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        HintState other = after[block->predecessors[p]];
        const Block *from = &flow->blocks[block->predecessors[p]];
        if (is_way_in(context, block->predecessors[p], b))
            state.varies |= other.varies || !serve_alike(context, other.event, state.event);
        else if (latches_known && from->rank >= block->rank && other.event != NO_INDEX &&
                 flow_loop_holds(flow, block->loop, flow_block_of(flow, other.event)))
            from_latch = other.event;
    }
    context->hints.entry_varies[b] = state.varies;
    /* Every iteration but the first starts with what the one before left. */
    if (from_latch != NO_INDEX)
        state = (HintState){from_latch, state.varies || !serve_alike(context, from_latch, state.event)};
    return state;
}

static void sweep(FunctionContext *context, HintState *after, bool latches_known)
{
    const Flow *flow = &context->flow;
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        HintState state = state_on_entry(context, b, after, latches_known);
        uint32_t last = block_last(&flow->blocks[b]);
        uint32_t own =
            is_hint_event(context, last) ? last : context->hints.event_before[last - context->first];
        context->hints.entry_event[b] = state.event;
        after[b] = own == NO_INDEX ? state : (HintState){own, false};
    }
}

static void find_events(FunctionContext *context, const Block *block)
{
    uint32_t event = NO_INDEX;
    for (uint32_t i = block->first, last = block_last(block); i <= last; i++) {
        context->hints.event_before[i - context->first] = event;
        if (!is_hint_event(context, i))
            continue;
        event = i;
        uint32_t branch = hint_of_event(context, i) == NO_INDEX
                              ? NO_INDEX
                              : program_instruction_at(context->flow.program, context->flow.function,
                                                       context->instructions[i].hinted_branch);
        if (branch != NO_INDEX)
            context->hints.named_by[branch - context->first] = i;
    }
}

void follow_hints(FunctionContext *context)
{
    Flow *flow = &context->flow;
    const Function *function = flow->function;
    HintFlow *hints = &context->hints;
    hints->event_before = ARENA_NEW(&flow->arena, uint32_t, function->count);
    hints->named_by = ARENA_NEW(&flow->arena, uint32_t, function->count);
    hints->entry_event = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    hints->usual_source = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    hints->entry_varies = ARENA_NEW(&flow->arena, bool, flow->block_count);

    memset(hints->named_by, 0xff, function->count * sizeof *hints->named_by);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        find_events(context, &flow->blocks[b]);
        hints->usual_source[b] = usual_source(context, b);
    }

    /* The second sweep knows what the first found at the end of each loop. */
    HintState *after = ARENA_NEW(&flow->arena, HintState, flow->block_count);
    sweep(context, after, false);
    if (flow->loop_count)
        sweep(context, after, true);
}
