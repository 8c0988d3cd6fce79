/* Counting while the program runs, and making a Profile of the counts afterwards. */
#include "profiler.h"

#include <stdlib.h>
#include <string.h>

#include "timeline.h"

void profiler_init(Profiler *profiler, Execution *execution, const Program *program,
                   const uint32_t *section_offsets, const RunOptions *options)
{
    const RunStretch *stretch = &options->stretch;
    *profiler = (Profiler){
        .options = options,
        .execution = execution,
        .tallies = alloc_zeroed((size_t)program->instructions.count + STORE_WORDS, sizeof(InstructionTally)),
        .has_stretch = stretch->from.count || stretch->to.count,
        .is_counting = !stretch->from.count,
        .function = NO_INDEX,
        .instruction = NO_INDEX,
        .span_function = NO_INDEX,
    };
    execution->transfers.timeline =
        (Timeline){.is_recorded = options->timeline_limit, .limit = options->timeline_limit};
    execution->stretch_passes = profiler->is_counting;
    code_map_init(&profiler->code, program, section_offsets);
    for (uint32_t i = 0; i < stretch->from.count; i++)
        profiler->tallies[stretch->from.items[i]].opens_stretch = true;
    for (uint32_t i = 0; i < stretch->to.count; i++) {
        InstructionTally *tally = &profiler->tallies[stretch->to.items[i]];
        *(stretch->includes_to ? &tally->closes_stretch_after : &tally->closes_stretch) = true;
    }
}

void profiler_free(Profiler *profiler)
{
    code_map_free(&profiler->code);
    call_stack_free(&profiler->stack);
    pair_index_free(&profiler->edge_index);
    free(profiler->edges.items);
    free(profiler->tallies);
}

static void count_edge(Profiler *profiler, uint32_t from, uint32_t to)
{
    uint32_t *edge = &profiler->tallies[from].last_edge;
    if (!profiler->edges.count || profiler->edges.items[*edge].from != from ||
        profiler->edges.items[*edge].to != to)
        *edge = pair_index_enter(&profiler->edge_index, from, to);
    if (*edge == profiler->edges.count)
        VECTOR_PUSH(profiler->edges, (EdgeProfile){from, to, 0});
    profiler->edges.items[*edge].count++;
}

static void follow_stretch(Profiler *profiler, uint32_t instruction, bool is_in_line)
{
    const InstructionTally *next = &profiler->tallies[instruction], *last = profiler->last;
    /* A place after a loop's branch is reached when the loop is left. One after a return is reached by that.
     */
    bool is_past_end = last && last->closes_stretch_after && is_in_line;
    if (next->closes_stretch || is_past_end)
        profiler->is_counting = false;
    if (next->opens_stretch && !profiler->is_counting) {
        profiler->is_counting = true;
        profiler->execution->stretch_passes++;
    }
}

static void begin_span(Profiler *profiler, uint32_t function, int64_t now)
{
    Timeline *timeline = &profiler->execution->transfers.timeline;
    int64_t start = profiler->span_start;
    if (function == profiler->span_function)
        return;
    if (profiler->span_function != NO_INDEX && now > start)
        timeline_add(timeline, &timeline->spans,
                     (TimelineEvent){start, now, 1, (uint64_t)(now - start), 0, profiler->span_function,
                                     NO_INDEX, NO_INDEX});
    profiler->span_function = function;
    profiler->span_start = now;
}

void profiler_follow(Profiler *profiler, uint32_t instruction, Arrival *arrival)
{
    bool is_local_jump = false;
    if (arrival->kind != ARRIVAL_IN_LINE || arrival->function != profiler->function) {
        const Program *program = profiler->code.program;
        arrival->from = profiler->instruction;
        arrival->is_function_start = arrival->function < program->functions.count &&
                                     program->functions.items[arrival->function].first == instruction;
        is_local_jump = call_stack_follow(&profiler->stack, arrival, profiler->is_counting);
        if (is_local_jump && profiler->is_counting)
            count_edge(profiler, profiler->instruction, instruction);
        if (profiler->function == NO_INDEX)
            profiler->execution->entry = arrival->function;
        profiler->function = arrival->function;
    }
    if (profiler->has_stretch)
        follow_stretch(profiler, instruction, !is_local_jump);
    if (profiler->is_counting && profiler->stack.counted < profiler->stack.frames.count)
        call_stack_count(&profiler->stack);
    if (profiler->options->timeline_limit)
        begin_span(profiler, profiler->is_counting ? profiler->function : NO_INDEX, *profiler->cycle);
}

void profiler_trace(Profiler *profiler, const Slot *slot)
{
    Execution *execution = profiler->execution;
    uint64_t issue = (uint64_t)slot->issue;
    if (issue < profiler->options->trace_first || issue > profiler->options->trace_last)
        return;
    if (execution->trace.count == MAX_TRACE_STEPS) {
        execution->is_trace_cut = true;
        return;
    }
    if (execution->trace.count && profiler->last)
        slot_join(&execution->trace.items[execution->trace.count - 1].slot, slot);
    VECTOR_PUSH(execution->trace, (TraceStep){profiler->instruction, *slot});
}

/* A cycle is charged when the first of a pair issues, and only the second shows that it was shared. */
void profiler_share_cycle(Profiler *profiler, Cause shared)
{
    CallStack *stack = &profiler->stack;
    profiler->last->causes[profiler->last_cause]--;
    profiler->last->causes[shared]++;
    stack->totals.causes[profiler->last_cause]--;
    stack->totals.causes[shared]++;
    /* If a function began between the two, the cycle still lies before its call. */
    RunTotals *start = &stack->frames.items[stack->frames.count - 1].start;
    if (start->instructions == stack->totals.instructions)
        *start = stack->totals;
}

/* All but the wait for an operand. */
void profiler_charge_stalls(Profiler *profiler, InstructionTally *tally, const Slot *slot, uint64_t stalls)
{
    tally->missed += slot->cycles[CAUSE_BRANCH_MISS] != 0;
    if (slot->blocked)
        profiler_charge(profiler, tally, slot->blocked_by, slot->blocked);
    stalls -= slot->blocked;
    for (Cause cause = CAUSE_DEPENDENCY + 1; stalls; stalls -= slot->cycles[cause++])
        if (slot->cycles[cause])
            profiler_charge(profiler, tally, cause, slot->cycles[cause]);
}

static void fill_instruction(Profile *profile, uint32_t index, const InstructionTally *tally)
{
    Breakdown *breakdown = &profile->breakdowns[index];
    *breakdown = (Breakdown){.made_wait = (double)tally->made_wait,
                             .taken = (double)tally->taken,
                             .missed = (double)tally->missed};
    profile->instructions[index].count = (double)tally->count;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
        breakdown->causes[cause] = (double)tally->causes[cause];
        profile->instructions[index].cycles += breakdown->causes[cause];
    }
}

static int compare_calls(const void *first, const void *second)
{
    const Call *a = first, *b = second;
    if (a->instruction != b->instruction)
        return ORDER(a->instruction, b->instruction);
    return a->callee != b->callee ? ORDER(a->callee, b->callee) : ORDER(a->is_recursive, b->is_recursive);
}

static void fill_profile(Profiler *profiler, const Program *program, Profile *profile)
{
    const CodeMap *code = &profiler->code;
    profile_init(profile, program, true);
    for (uint32_t i = 0; i < program->instructions.count; i++)
        fill_instruction(profile, code_map_final_index(code, i), &profiler->tallies[i]);
    for (uint32_t i = 0; i < profiler->edges.count; i++) {
        EdgeProfile edge = profiler->edges.items[i];
        VECTOR_PUSH(profile->edges, (EdgeProfile){code_map_final_index(code, edge.from),
                                                  code_map_final_index(code, edge.to), edge.count});
    }
    call_stack_finish(&profiler->stack, profile);
    for (uint32_t i = 0; i < profile->calls.count; i++) {
        Call *call = &profile->calls.items[i];
        call->instruction = code_map_final_index(code, call->instruction);
        call->name = program->functions.items[call->callee].display_name;
    }
    sort_items(profile->calls.items, profile->calls.count, sizeof(Call), compare_calls);
}

static void renumber_backtrace(const CodeMap *code, Backtrace *backtrace)
{
    for (uint32_t i = 0; i < backtrace->count; i++)
        backtrace->instructions[i] = code_map_final_index(code, backtrace->instructions[i]);
}

void profiler_finish(Profiler *profiler)
{
    Execution *execution = profiler->execution;
    const CodeMap *code = &profiler->code;
    execution->program = code_map_extend(&profiler->code, &execution->arena);
    fill_profile(profiler, &execution->program, &execution->profile);

    const RunTotals *totals = &profiler->stack.totals;
    execution->instructions = totals->instructions;
    execution->cycles = totals->cycles;
    memcpy(execution->causes, totals->causes, sizeof execution->causes);

    renumber_backtrace(code, &execution->backtrace);
    for (uint32_t i = 0; i < execution->findings.count; i++) {
        Finding *finding = &execution->findings.items[i];
        renumber_backtrace(code, &finding->backtrace);
        finding->other = code_map_final_index(code, finding->other);
    }
    for (uint32_t i = 0; i < execution->transfers.commands.count; i++) {
        CommandProfile *command = &execution->transfers.commands.items[i];
        command->instruction = code_map_final_index(code, command->instruction);
        command->waiter = code_map_final_index(code, command->waiter);
    }
    begin_span(profiler, NO_INDEX, (int64_t)execution->whole_cycles);
    timeline_finish(&execution->transfers.timeline, code);
    for (uint32_t i = 0; i < execution->trace.count; i++) {
        TraceStep *step = &execution->trace.items[i];
        step->instruction = code_map_final_index(code, step->instruction);
        step->slot.producer = code_map_final_index(code, step->slot.producer);
        step->slot.hint = code_map_final_index(code, step->slot.hint);
    }
}
