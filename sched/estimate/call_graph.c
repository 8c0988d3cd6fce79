/* Lists the calls, and orders the functions by them. */
#include "sched/estimate/call_graph.h"

#include <stdlib.h>

#include "sched/passes.h"

enum {
    LEAST_EXIT_READINGS = 200000, /* enough for hundreds of triangular nests */
    MAX_INDIRECT_CALLEES = 16,    /* with more functions to choose from, an indirect call is not followed */
    MAX_SHARED_CALLS = 1 << 16,   /* nor are any more, once they have so many possible callees in all */
};

static bool matches_any(const Function *function, const char *const *globs, uint32_t count)
{
    for (uint32_t g = 0; g < count; g++)
        if (function_matches(function, globs[g]))
            return true;
    return false;
}

void call_graph_init(CallGraph *graph, const ProgramContext *whole)
{
    const TimingOptions *options = whole->options;
    *graph = (CallGraph){.nodes = alloc_zeroed(whole->program->functions.count, sizeof(CallNode)),
                         .writes = alloc_zeroed(whole->program->functions.count, sizeof(Registers)),
                         .exit_readings_left =
                             LEAST_EXIT_READINGS + 2 * (int64_t)whole->program->instructions.count};
    for (uint32_t f = 0; f < whole->program->functions.count; f++) {
        const Function *function = &whole->program->functions.items[f];
        graph->nodes[f].first_invocation = NO_INDEX;
        graph->is_whole_program |= function_starts_program(whole->program, function);
        if (matches_any(function, options->folded.items, options->folded.count))
            graph->nodes[f].shown = SHOWN_IN_CALLERS;
        if (matches_any(function, options->left_out.items, options->left_out.count))
            graph->nodes[f].shown = SHOWN_NOWHERE;
    }
    graph->is_whole_program &= !options->functions.count && options->omits_dead_functions;
    find_pointed_at(graph, whole->program);
}

void call_graph_free(CallGraph *graph)
{
    free(graph->nodes);
    free(graph->writes);
    free(graph->promoted);
    free(graph->sites.items);
    free(graph->pointed_at.items);
    free(graph->order.items);
    free(graph->invocations.items);
    free(graph->links.items);
}

/* Listing */

static void add_call(const FunctionContext *context, Call call, CallSite site)
{
    call.caller = context->index;
    if (call.callee != NO_INDEX)
        call.name = context->timing->program->functions.items[call.callee].display_name;
    VECTOR_PUSH(context->timing->estimate.calls, call);
    VECTOR_PUSH(context->whole->calls->sites, site);
}

static void add_direct_call(const FunctionContext *context, uint32_t index, Immediate target, uint32_t edge)
{
    Timing *timing = context->timing;
    Call call = {.instruction = index, .callee = function_at_address(timing->program, target)};
    if (call.callee == NO_INDEX) {
        timing->estimate.functions[context->index].lower |= LOWER_UNKNOWN_CALLEE;
        call.name = target.symbol != NO_INDEX ? timing->program->symbols.items[target.symbol].name
                                              : arena_printf(&timing->arena, "0x%x", (uint32_t)target.value);
    }
    add_call(context, call, (CallSite){edge, false, 1});
}

/* It goes to each of the targets that the user named outside this function, equally often. */
static void add_named_calls(const FunctionContext *context, uint32_t index, uint32_t edge)
{
    const KnownJumps *jumps = &context->whole->jumps;
    VECTOR(uint32_t) callees = {0};
    for (uint32_t j = known_jumps_from(jumps, index);
         j < jumps->count && jumps->items[j].instruction == index; j++) {
        uint32_t callee = program_function_of(context->timing->program, jumps->items[j].target);
        if (callee != context->index || edge == NO_INDEX)
            VECTOR_PUSH(callees, callee);
    }
    for (uint32_t c = 0; c < callees.count; c++)
        add_call(context, (Call){.instruction = index, .callee = callees.items[c]},
                 (CallSite){edge, callees.count > 1, 1.0 / callees.count});
    free(callees.items);
}

/* Otherwise it goes to each function whose address is taken. */
static void add_indirect_call(const FunctionContext *context, uint32_t index, uint32_t edge)
{
    if (known_jumps_have(&context->whole->jumps, index)) {
        add_named_calls(context, index, edge);
        return;
    }
    CallGraph *graph = context->whole->calls;
    context->timing->estimate.functions[context->index].lower |= LOWER_INDIRECT_CALL;
    uint32_t callees = graph->pointed_at.count - graph->nodes[context->index].is_pointed_at;
    graph->shared_calls += callees;
    if (!callees || callees > MAX_INDIRECT_CALLEES || graph->shared_calls > MAX_SHARED_CALLS) {
        add_call(context, (Call){.instruction = index, .callee = NO_INDEX}, (CallSite){edge, false, 1});
        return;
    }
    for (uint32_t c = 0; c < graph->pointed_at.count; c++)
        if (graph->pointed_at.items[c] != context->index)
            add_call(context, (Call){.instruction = index, .callee = graph->pointed_at.items[c]},
                     (CallSite){edge, true, 1.0 / callees});
}

/* Leaving by a jump is a tail call, and so is running on into another function. */
static void add_exit(const FunctionContext *context, const Block *block, uint32_t e)
{
    uint32_t index = block_last(block), edge = block->first_edge + e;
    const Instruction *last = &context->instructions[index];
    if (block->edges[e].is_return)
        return;
    if (!block->edges[e].taken) {
        Immediate next = {(int32_t)last->address + 4, context->flow.function->section, NO_INDEX};
        uint32_t callee = program_function_at(context->timing->program, next.section, last->address + 4);
        if (callee != NO_INDEX && callee != context->index && !opcode_links(last->opcode) &&
            last->opcode->kind != KIND_STOP)
            add_direct_call(context, index, next, edge);
    } else if (instruction_is_computed_jump(last)) {
        add_indirect_call(context, index, edge);
    } else if (!opcode_is_indirect(last->opcode) && index != context->flow.unknown_branch) {
        add_direct_call(context, index, last->immediate, edge);
    }
}

/* A direct branch out of the function, to code that comes straight back. */
static bool is_detour(const FunctionContext *context, const Block *block, uint32_t e)
{
    return block->edges[e].taken && !opcode_is_indirect(context->instructions[block_last(block)].opcode) &&
           known_jumps_have(&context->whole->jumps, block_last(block));
}

/* The registers of a function. It starts by overwriting those in `overwritten`. */
typedef struct {
    Registers read, written, loaded, overwritten;
} RegisterSurvey;

static RegisterSurvey survey_instructions(const FunctionContext *context)
{
    CallNode *node = &context->whole->calls->nodes[context->index];
    const Instruction *first = &context->instructions[context->first];
    RegisterSurvey survey = {0};
    bool is_at_start = true, may_block = false;
    for (const Instruction *at = first; at < first + context->flow.function->count; at++) {
        survey.read = registers_union(survey.read, registers_read_by(at));
        registers_add(&survey.written, at->writes);
        if (at->opcode->kind == KIND_LOAD)
            registers_add(&survey.loaded, at->writes);
        is_at_start &= !opcode_is_branch(at->opcode);
        if (is_at_start && !registers_have(&survey.read, at->writes))
            registers_add(&survey.overwritten, at->writes);
        node->makes_addresses |= instruction_is(at, OP_ILA) || instruction_is(at, OP_IOHL);
        may_block |= instruction_may_block(at);
    }
    context->timing->estimate.functions[context->index].lower |= may_block ? LOWER_BLOCKING_CHANNEL : 0;
    return survey;
}

/* Leftovers in other registers must not tell calls apart. */
static void find_read_arguments(const FunctionContext *context, const RegisterSurvey *survey, CallNode *node)
{
    const Flow *flow = &context->flow;
    node->kept_arguments = (uint8_t) ~(survey->overwritten.bits[0] >> FIRST_ARGUMENT_REGISTER);
    node->read_arguments = (uint8_t)(survey->read.bits[0] >> FIRST_ARGUMENT_REGISTER) & node->kept_arguments;
    if (flow->block_count > 1 || flow->loop_count ||
        (context->timing->estimate.functions[context->index].lower & LOWER_INDIRECT_CALL))
        node->wanted_arguments = node->read_arguments;
}

/* Code that was written by hand often leaves most registers alone, and need not keep to the ABI. A register
 * that the ABI preserves counts as restored if the function loads it, or never comes back. */
static Registers find_own_writes(const Flow *flow, RegisterSurvey survey)
{
    bool comes_back = false;
    for (const Block *block = flow->blocks; block < flow->blocks + flow->block_count; block++)
        for (uint32_t e = 0; e < block->edge_count; e++)
            comes_back |= block->edges[e].to == NO_INDEX && block->edges[e].taken;
    if (!comes_back)
        return VOLATILE_REGISTERS;
    registers_drop(&survey.written, STACK_REGISTER);
    return registers_without(survey.written, registers_without(survey.loaded, VOLATILE_REGISTERS));
}

void list_calls(const FunctionContext *context)
{
    const Flow *flow = &context->flow;
    FunctionProfile *function = &context->timing->estimate.functions[context->index];
    function->first_call = context->timing->estimate.calls.count;
    for (const Block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        for (uint32_t i = block->first; i <= block_last(block); i++) {
            const Instruction *instruction = &context->instructions[i];
            if (!instruction_is_call(instruction, flow->function->section))
                continue;
            if (opcode_is_indirect(instruction->opcode))
                add_indirect_call(context, i, NO_INDEX);
            else
                add_direct_call(context, i, instruction->immediate, NO_INDEX);
        }
        for (uint32_t e = 0; e < block->edge_count; e++)
            if (block->edges[e].to == NO_INDEX || is_detour(context, block, e))
                add_exit(context, block, e);
    }
    function->call_count = context->timing->estimate.calls.count - function->first_call;
    RegisterSurvey survey = survey_instructions(context);
    context->whole->calls->writes[context->index] = find_own_writes(flow, survey);
    if (!context->whole->is_joined[context->index])
        find_read_arguments(context, &survey, &context->whole->calls->nodes[context->index]);
}

/* Ordering */

typedef struct {
    bool is_called, is_seen, is_open;
    uint32_t next_call;
} Visit;

static void finish(const Timing *timing, CallGraph *graph, uint32_t f)
{
    const FunctionProfile *function = &timing->estimate.functions[f];
    unsigned nesting = timing->functions[f].loop_count > 0;
    for (uint32_t c = function->first_call; c < function->first_call + function->call_count; c++) {
        const Call *call = &timing->estimate.calls.items[c];
        bool is_known = call->callee != NO_INDEX && !call->is_recursive && !graph->sites.items[c].is_guess;
        graph->writes[f] =
            registers_union(graph->writes[f], is_known ? graph->writes[call->callee] : VOLATILE_REGISTERS);
        if (call->callee == NO_INDEX)
            continue;
        unsigned below =
            graph->nodes[call->callee].nesting + (unsigned)(timing->loop_of[call->instruction] != NO_INDEX);
        nesting = MAXIMUM(nesting, below);
        /* It may pass on what it never reads. */
        uint8_t wanted = graph->nodes[call->callee].wanted_arguments;
        if (wanted)
            graph->nodes[f].wanted_arguments |=
                graph->nodes[f].read_arguments | (wanted & graph->nodes[f].kept_arguments);
        graph->nodes[f].calls_itself |= call->callee == f;
        graph->nodes[call->callee].has_unseen_calls |= call->is_recursive && call->callee != f;
    }
    graph->nodes[f].nesting = (uint8_t)MINIMUM(nesting, UINT8_MAX);
    VECTOR_PUSH(graph->order, f);
}

/* Appends the functions below `root`, callees first, and marks the calls that close a cycle. */
static void order_from(const ProgramContext *whole, uint32_t root, Visit *visits, IndexVector *stack)
{
    Profile *estimate = &whole->timing->estimate;
    VECTOR_PUSH(*stack, root);
    while (stack->count) {
        uint32_t f = stack->items[stack->count - 1];
        visits[f].is_seen = visits[f].is_open = true;
        if (visits[f].next_call == estimate->functions[f].call_count) {
            visits[f].is_open = false;
            finish(whole->timing, whole->calls, f);
            stack->count--;
            continue;
        }
        Call *call = &estimate->calls.items[estimate->functions[f].first_call + visits[f].next_call++];
        if (call->callee == NO_INDEX)
            continue;
        call->is_recursive = visits[call->callee].is_open;
        if (!visits[call->callee].is_seen)
            VECTOR_PUSH(*stack, call->callee);
    }
}

void order_functions(const ProgramContext *whole)
{
    const Profile *estimate = &whole->timing->estimate;
    Visit *visits = alloc_zeroed(whole->program->functions.count, sizeof *visits);
    IndexVector stack = {0};
    for (uint32_t c = 0; c < estimate->calls.count; c++)
        if (estimate->calls.items[c].callee != NO_INDEX)
            visits[estimate->calls.items[c].callee].is_called = true;
    for (int called_too = 0; called_too < 2; called_too++)
        for (uint32_t f = 0; f < whole->program->functions.count; f++)
            if (!visits[f].is_seen && (called_too || !visits[f].is_called))
                order_from(whole, f, visits, &stack);
    /* Another file may call through a pointer, unless this one is linked. */
    CallGraph *graph = whole->calls;
    if (graph->pointed_at.count > MAX_INDIRECT_CALLEES || graph->shared_calls > MAX_SHARED_CALLS ||
        (!graph->shared_calls && !whole->program->is_linked))
        for (uint32_t p = 0; p < graph->pointed_at.count; p++)
            graph->nodes[graph->pointed_at.items[p]].has_unseen_calls = true;
    free(stack.items);
    free(visits);
}
