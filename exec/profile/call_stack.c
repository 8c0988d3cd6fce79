/* Tells calls, tail calls, returns and longjmp apart, and times each call. */
#include "call_stack.h"

#include <stdlib.h>

/* The smallest frame of the ABI is 32 bytes, so no compiled program comes near MAX_DEPTH. */
enum { MAX_DEPTH = LOCAL_STORE_SIZE / 16, MAX_CONTEXT_DEPTH = 128, MAX_CONTEXTS = 20000 };

static CallFrame *top(const CallStack *stack)
{
    return &stack->frames.items[stack->frames.count - 1];
}

/* Gives the cycles since the stack last changed to the context that was running. */
static void charge_context(CallStack *stack)
{
    if (stack->counted)
        stack->contexts.items[stack->frames.items[stack->counted - 1].context].self +=
            (double)(stack->totals.cycles - stack->charged);
    stack->charged = stack->totals.cycles;
}

/* Under recursion only the outermost frame adds its time, so that each cycle counts once. */
static void end_call(CallStack *stack, const CallFrame *frame)
{
    const RunTotals *now = &stack->totals, *start = &frame->start;
    if (frame->previous == NO_INDEX)
        stack->functions.items[frame->function].inclusive += now->cycles - start->cycles;
    if (frame->call == NO_INDEX || --stack->calls.items[frame->call].active)
        return;
    RunTotals *sum = &stack->calls.items[frame->call].totals;
    sum->instructions += now->instructions - start->instructions;
    sum->cycles += now->cycles - start->cycles;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        sum->causes[cause] += now->causes[cause] - start->causes[cause];
}

/* Gives the site of the last frame that it ends. */
static uint32_t pop_to(CallStack *stack, uint32_t depth)
{
    charge_context(stack);
    uint32_t site = NO_INDEX;
    for (; stack->frames.count > depth; stack->frames.count--) {
        const CallFrame *frame = top(stack);
        if (stack->counted == stack->frames.count) {
            end_call(stack, frame);
            stack->counted--;
        }
        stack->functions.items[frame->function].latest = frame->previous;
        site = frame->site;
    }
    return site;
}

static void push(CallStack *stack, const Arrival *arrival, uint32_t site, bool is_tail_call)
{
    if (stack->frames.count == MAX_DEPTH) {
        /* Calls that never return would pile up for ever. The new frame takes the place of the last. */
        stack->is_folded = true;
        site = pop_to(stack, MAX_DEPTH - 1);
    }
    uint32_t depth = stack->frames.count;
    FunctionTally *function = &stack->functions.items[arrival->function];
    CallFrame frame = {.function = arrival->function,
                       .site = site,
                       .return_address = is_tail_call ? top(stack)->return_address : arrival->return_address,
                       .stack_pointer = arrival->stack_pointer,
                       .base = is_tail_call ? top(stack)->base : depth,
                       .previous = function->latest};
    function->latest = depth;
    VECTOR_PUSH(stack->frames, frame);
}

static uint32_t count_call(CallStack *stack, uint32_t site, uint32_t caller, uint32_t callee,
                           bool is_recursive)
{
    uint32_t call = pair_index_enter(&stack->call_index, site, callee * 2 + is_recursive);
    if (call == stack->calls.count)
        VECTOR_PUSH(
            stack->calls,
            (CallTally){.site = site, .caller = caller, .callee = callee, .is_recursive = is_recursive});
    stack->calls.items[call].count++;
    return call;
}

static uint32_t enter_context(CallStack *stack, uint32_t parent, uint32_t function)
{
    uint32_t context = pair_index_enter(&stack->context_index, parent, function);
    if (context == stack->contexts.count)
        VECTOR_PUSH(stack->contexts, (CallContext){.parent = parent, .function = function});
    return context;
}

/* Past the limits a recursive call shares its outer call's context, and any other becomes a root. */
static uint32_t context_of(CallStack *stack, uint32_t depth)
{
    const CallFrame *frame = &stack->frames.items[depth];
    uint32_t parent = depth ? frame[-1].context : NO_INDEX;
    uint32_t context = pair_index_find(&stack->context_index, parent, frame->function);
    if (context != NO_INDEX)
        return context;
    bool is_full = stack->contexts.count >= MAX_CONTEXTS, is_recursive = frame->previous != NO_INDEX;
    if (!is_full && !(is_recursive && depth >= MAX_CONTEXT_DEPTH))
        return enter_context(stack, parent, frame->function);
    stack->is_folded = true;
    return is_recursive ? stack->frames.items[frame->previous].context
                        : enter_context(stack, NO_INDEX, frame->function);
}

void call_stack_count(CallStack *stack)
{
    for (; stack->counted < stack->frames.count; stack->counted++) {
        charge_context(stack);
        CallFrame *frame = &stack->frames.items[stack->counted];
        frame->start = stack->totals;
        frame->context = context_of(stack, stack->counted);
        stack->contexts.items[frame->context].calls++;
        stack->functions.items[frame->function].calls++;
        frame->call = NO_INDEX;
        if (stack->counted) {
            frame->call = count_call(stack, frame->site, frame[-1].function, frame->function,
                                     frame->previous != NO_INDEX);
            stack->calls.items[frame->call].active++;
        }
    }
}

/* A jump to the return address. In a recursive function a switch may go there too, but with its frame still
 * held. */
static bool is_return(const CallFrame *frame, const Arrival *arrival)
{
    if (arrival->address != frame->return_address || !frame->base)
        return false;
    return arrival->function != frame->function ||
           (arrival->kind == ARRIVAL_INDIRECT_JUMP && arrival->stack_pointer >= frame->stack_pointer);
}

/* For longjmp or an exception, the depth of the frame that goes on; otherwise NO_INDEX. It is a jump through
 * a register into the middle of an active function. Of several frames, the stack pointer tells which. */
static uint32_t unwinding_target(const CallStack *stack, const Arrival *arrival)
{
    const CallFrame *frames = stack->frames.items;
    uint32_t depth = stack->functions.items[arrival->function].latest;
    if (arrival->kind != ARRIVAL_INDIRECT_JUMP || arrival->is_function_start || depth == NO_INDEX)
        return NO_INDEX;
    if (depth == stack->frames.count - 1 && arrival->stack_pointer <= frames[depth].stack_pointer)
        return NO_INDEX;
    while (frames[depth].previous != NO_INDEX && frames[depth].stack_pointer <= arrival->stack_pointer &&
           frames[frames[depth].previous].stack_pointer > frames[depth].stack_pointer)
        depth = frames[depth].previous;
    return depth;
}

/* Functions that jump to one another in a circle share their frames, or the stack would grow without end. */
static void tail_call(CallStack *stack, const Arrival *arrival, uint32_t site, bool is_counting)
{
    FunctionTally *callee = &stack->functions.items[arrival->function];
    if (callee->latest == NO_INDEX || callee->latest < top(stack)->base) {
        push(stack, arrival, site, true);
        return;
    }
    if (is_counting && arrival->is_function_start) {
        count_call(stack, site, top(stack)->function, arrival->function, true);
        callee->calls++;
    }
    pop_to(stack, callee->latest + 1);
}

bool call_stack_follow(CallStack *stack, const Arrival *arrival, bool is_counting)
{
    while (stack->functions.count <= arrival->function)
        VECTOR_PUSH(stack->functions, (FunctionTally){.latest = NO_INDEX});
    if (arrival->kind == ARRIVAL_CALL) {
        push(stack, arrival, arrival->from, false);
        return false;
    }
    uint32_t site = arrival->from, target;
    if (is_return(top(stack), arrival))
        site = pop_to(stack, top(stack)->base);
    else if ((target = unwinding_target(stack, arrival)) != NO_INDEX)
        pop_to(stack, target + 1);
    else if (arrival->function == top(stack)->function)
        return true;
    if (arrival->function != top(stack)->function)
        tail_call(stack, arrival, site, is_counting);
    return false;
}

Backtrace call_stack_backtrace(const CallStack *stack, uint32_t instruction, Arena *arena)
{
    uint32_t depth = stack->frames.count, count = MINIMUM(depth, (uint32_t)MAX_BACKTRACE);
    Backtrace backtrace = {ARENA_NEW(arena, uint32_t, count), count, depth - count};
    for (uint32_t i = 0; i < count; i++)
        backtrace.instructions[i] = i ? stack->frames.items[i + 1 < count ? depth - i : 1].site : instruction;
    return backtrace;
}

void call_stack_finish(CallStack *stack, Profile *profile)
{
    pop_to(stack, 0);
    for (uint32_t f = 0; f < stack->functions.count; f++) {
        profile->functions[f].calls = (double)stack->functions.items[f].calls;
        profile->functions[f].total_inclusive = (double)stack->functions.items[f].inclusive;
    }
    for (uint32_t i = 0; i < stack->calls.count; i++) {
        const CallTally *tally = &stack->calls.items[i];
        Call call = {.instruction = tally->site,
                     .caller = tally->caller,
                     .callee = tally->callee,
                     .is_recursive = tally->is_recursive,
                     .total_count = (double)tally->count,
                     .total_cycles = (double)tally->totals.cycles,
                     .total_instructions = (double)tally->totals.instructions};
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            call.causes[cause] = (double)tally->totals.causes[cause];
        VECTOR_PUSH(profile->calls, call);
    }
    for (uint32_t i = stack->contexts.count; i-- > 0;) {
        CallContext *context = &stack->contexts.items[i];
        context->inclusive += context->self;
        if (context->parent != NO_INDEX)
            stack->contexts.items[context->parent].inclusive += context->inclusive;
    }
    for (uint32_t i = 0; i < stack->contexts.count; i++)
        VECTOR_PUSH(profile->contexts, stack->contexts.items[i]);
}

void call_stack_free(CallStack *stack)
{
    free(stack->frames.items);
    free(stack->functions.items);
    free(stack->calls.items);
    free(stack->contexts.items);
    pair_index_free(&stack->call_index);
    pair_index_free(&stack->context_index);
}
