/* Lists the calls, and carries the estimates along them: callees' cycles up, and callers' counts down. */
#include "sched/passes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sched/profile/sums.h"

static void add_call(const FunctionContext *context, uint32_t index, const Immediate *target, double count)
{
    Timing *timing = context->timing;
    const Program *program = timing->program;
    Call call = {.instruction = index, .caller = context->index, .callee = NO_INDEX, .count = count};
    if (target) {
        call.callee = program_function_at(program, target->section, (uint32_t)target->value);
        if (call.callee != NO_INDEX)
            call.name = program->functions.items[call.callee].display_name;
        else if (target->symbol != NO_INDEX)
            call.name = program->symbols.items[target->symbol].name;
        else
            call.name = arena_printf(&timing->arena, "0x%x", (uint32_t)target->value);
    }
    if (call.callee == NO_INDEX)
        timing->estimate.functions[context->index].lower |=
            target ? LOWER_UNKNOWN_CALLEE : LOWER_INDIRECT_CALL;
    VECTOR_PUSH(timing->estimate.calls, call);
}

/* Leaving by a jump is a tail call, and so is running on into another function. */
static void add_exit(const FunctionContext *context, uint32_t index, const Edge *edge)
{
    const Instruction *last = &context->instructions[index];
    const Path *path = &context->call_path.path;
    const PathRun *end = &path->runs[path->run_count - 1];
    double count = context->call_path_leaves && end->last == index && end->taken == edge->taken;
    if (!edge->taken) {
        Immediate next = {(int32_t)last->address + 4, context->flow.function->section, NO_INDEX};
        uint32_t callee = program_function_at(context->timing->program, next.section, last->address + 4);
        if (callee != NO_INDEX && callee != context->index && !opcode_links(last->opcode) &&
            last->opcode->kind != KIND_STOP)
            add_call(context, index, &next, count);
    } else if (instruction_is_computed_jump(last)) {
        add_call(context, index, NULL, count);
    } else if (!opcode_is_indirect(last->opcode) && index != context->flow.unknown_branch) {
        add_call(context, index, &last->immediate, count);
    }
}

void list_calls(const FunctionContext *context)
{
    const Flow *flow = &context->flow;
    FunctionProfile *function = &context->timing->estimate.functions[context->index];
    function->first_call = context->timing->estimate.calls.count;
    for (const Block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        for (uint32_t i = block->first; i <= block_last(block); i++) {
            const Instruction *instruction = &context->instructions[i];
            if (instruction_is_call(instruction, flow->function->section))
                add_call(context, i, opcode_is_indirect(instruction->opcode) ? NULL : &instruction->immediate,
                         runs_per_call(context, i));
        }
        for (uint32_t e = 0; e < block->edge_count; e++)
            if (block->edges[e].to == NO_INDEX)
                add_exit(context, block_last(block), &block->edges[e]);
    }
    function->call_count = context->timing->estimate.calls.count - function->first_call;
}

typedef struct {
    bool is_called, is_seen, is_open;
    uint32_t next_call;
    Basis calls_basis;
    double selected_calls;                        /* how often the selected functions call it */
    double pass_cycles, pass_causes[CAUSE_COUNT]; /* of one pass through it, with its shares of its callees */
} Visit;

/* Appends the functions below `root`, callees first, and marks the calls that close a cycle. */
static void order_from(Timing *timing, uint32_t root, Visit *visits, IndexVector *stack, IndexVector *order)
{
    VECTOR_PUSH(*stack, root);
    while (stack->count) {
        uint32_t f = stack->items[stack->count - 1];
        visits[f].is_seen = visits[f].is_open = true;
        if (visits[f].next_call == timing->estimate.functions[f].call_count) {
            visits[f].is_open = false;
            VECTOR_PUSH(*order, f);
            stack->count--;
            continue;
        }
        Call *call =
            &timing->estimate.calls.items[timing->estimate.functions[f].first_call + visits[f].next_call++];
        if (call->callee == NO_INDEX)
            continue;
        call->is_recursive = visits[call->callee].is_open;
        if (!visits[call->callee].is_seen)
            VECTOR_PUSH(*stack, call->callee);
    }
}

static IndexVector order_callees_first(Timing *timing, Visit *visits)
{
    IndexVector stack = {0}, order = {0};
    for (uint32_t c = 0; c < timing->estimate.calls.count; c++)
        if (timing->estimate.calls.items[c].callee != NO_INDEX)
            visits[timing->estimate.calls.items[c].callee].is_called = true;
    for (int called_too = 0; called_too < 2; called_too++)
        for (uint32_t f = 0; f < timing->program->functions.count; f++)
            if (!visits[f].is_seen && (called_too || !visits[f].is_called))
                order_from(timing, f, visits, &stack, &order);
    free(stack.items);
    return order;
}

static double capped(double value, double limit, unsigned *lower)
{
    *lower |= value > limit ? LOWER_CAPPED : 0;
    return fmin(value, limit);
}

static void add_callees(Timing *timing, uint32_t f)
{
    FunctionProfile *estimate = &timing->estimate.functions[f];
    estimate->inclusive = estimate->self;
    estimate->inclusive_basis = estimate->self_basis;
    for (uint32_t c = estimate->first_call; c < estimate->first_call + estimate->call_count; c++) {
        const Call *call = &timing->estimate.calls.items[c];
        estimate->lower |= call->is_recursive ? LOWER_RECURSION : 0;
        if (call->callee == NO_INDEX || call->is_recursive)
            continue;
        const FunctionProfile *callee = &timing->estimate.functions[call->callee];
        estimate->lower |= callee->lower;
        estimate->inclusive += call->count * callee->inclusive;
        if (call->count > 0)
            estimate->inclusive_basis = basis_least_sure(estimate->inclusive_basis, callee->inclusive_basis);
    }
    estimate->inclusive = capped(estimate->inclusive, MAX_COUNT * MAX_COUNT, &estimate->lower);
}

static void count_calls(Timing *timing, uint32_t f, Visit *visits)
{
    FunctionProfile *estimate = &timing->estimate.functions[f];
    estimate->is_root = estimate->calls == 0;
    estimate->calls = capped(estimate->calls + estimate->is_root, MAX_COUNT, &estimate->lower);
    for (uint32_t c = estimate->first_call; c < estimate->first_call + estimate->call_count; c++) {
        Call *call = &timing->estimate.calls.items[c];
        call->total_count = call->count * estimate->calls;
        if (call->callee == NO_INDEX || call->is_recursive || call->count == 0)
            continue;
        FunctionProfile *callee = &timing->estimate.functions[call->callee];
        callee->calls += call->total_count;
        call->total_cycles = call->total_count * callee->inclusive;

        uint32_t loop = timing->loop_of[call->instruction];
        Basis basis = loop == NO_INDEX ? BASIS_NONE : timing->loops.items[loop].count_basis;
        visits[call->callee].calls_basis = basis_least_sure(visits[call->callee].calls_basis,
                                                            basis_least_sure(basis, visits[f].calls_basis));
    }
}

/* Turns the figures for one call of each function into those for the whole program. */
static void scale_by_calls(Timing *timing, const Visit *visits)
{
    const Program *program = timing->program;
    Profile *profile = &timing->estimate;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *code = &program->functions.items[f];
        FunctionProfile *estimate = &profile->functions[f];
        estimate->total_inclusive = estimate->inclusive * estimate->calls;
        estimate->calls_basis = visits[f].calls_basis;
        estimate->total_basis = basis_least_sure(estimate->inclusive_basis, estimate->calls_basis);
        for (uint32_t i = code->first; i < code->first + code->count; i++) {
            profile->instructions[i].count *= estimate->calls;
            profile->instructions[i].cycles *= estimate->calls;
        }
        if (!timing->functions[f].selected)
            continue;
        profile->lower |= estimate->lower;
        profile->basis =
            basis_least_sure(profile->basis, basis_least_sure(estimate->self_basis, estimate->calls_basis));
    }
    for (uint32_t e = 0; e < profile->edges.count; e++) {
        EdgeProfile *edge = &profile->edges.items[e];
        edge->count *= profile->functions[program_function_of(program, edge->from)].calls;
    }
}

/* A loop's cycles rest on its own count, those of the loops inside it, and its function's. */
static void find_loop_bases(Timing *timing)
{
    Profile *profile = &timing->estimate;
    for (uint32_t l = timing->loops.count; l--;) {
        const LoopTiming *loop = &timing->loops.items[l];
        Basis own = basis_least_sure(loop->count_basis, profile->functions[loop->function].calls_basis);
        Basis basis = profile->loops[l].basis = basis_least_sure(profile->loops[l].basis, own);
        if (loop->parent != NO_INDEX)
            profile->loops[loop->parent].basis = basis_least_sure(profile->loops[loop->parent].basis, basis);
    }
}

static bool shares_pass(const Timing *timing, const Call *call)
{
    return call->total_count > 0 && !call->is_recursive && call->callee != NO_INDEX &&
           timing->functions[call->caller].selected && timing->functions[call->callee].selected;
}

/* Shares each function's one pass among its calls, so that they add up to it. `order` has callees first. */
static void share_passes(Timing *timing, const IndexVector *order, Visit *visits)
{
    Profile *profile = &timing->estimate;
    for (uint32_t c = 0; c < profile->calls.count; c++)
        if (shares_pass(timing, &profile->calls.items[c]))
            visits[profile->calls.items[c].callee].selected_calls += profile->calls.items[c].total_count;
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t f = order->items[i];
        visits[f].pass_cycles = (double)timing->functions[f].totals.cycles;
        memcpy(visits[f].pass_causes, timing->functions[f].totals.causes.cycles,
               sizeof visits[f].pass_causes);
        for (uint32_t c = 0; c < profile->functions[f].call_count; c++) {
            Call *call = &profile->calls.items[profile->functions[f].first_call + c];
            if (!shares_pass(timing, call))
                continue;
            const Visit *callee = &visits[call->callee];
            double share = call->total_count / callee->selected_calls;
            visits[f].pass_cycles += call->pass_cycles = callee->pass_cycles * share;
            for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
                visits[f].pass_causes[cause] += call->causes[cause] = callee->pass_causes[cause] * share;
        }
    }
}

void estimate_program(Timing *timing)
{
    Visit *visits = alloc_zeroed(timing->program->functions.count, sizeof *visits);
    IndexVector order = order_callees_first(timing, visits);
    for (uint32_t i = 0; i < order.count; i++)
        add_callees(timing, order.items[i]);
    for (uint32_t i = order.count; i--;)
        count_calls(timing, order.items[i], visits);
    scale_by_calls(timing, visits);
    profile_sum(&timing->estimate, timing);
    find_loop_bases(timing);
    share_passes(timing, &order, visits);
    free(order.items);
    free(visits);
}
