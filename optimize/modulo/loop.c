/* Chooses the loops to pipeline, and finds out what the user could allow for a better result. */
#include "optimize/modulo/loop.h"

#include <math.h>
#include <stdlib.h>

#include "optimize/hints/hints.h"
#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/modulo.h"
#include "text.h"

/* More loops than would fit in the local store once pipelined. */
enum { MAX_LOOPS = 2048 };
/* Finding out what would help a loop takes up to three more searches, and nobody reads that for thousands. */
enum { MAX_EXPLAINED = 64 };

/* A smaller gain from more room is not worth a remark. */
static const double least_mention = 0.02;

static const char *scratch_phrase(Plan *plan, Registers needed)
{
    unsigned count = registers_count(needed);
    return arena_printf(&plan->flow.arena, "%u %sscratch register%s", count,
                        registers_count(plan->scratch) ? "more " : "", plural(count));
}

/* Tries the loop with more freedom than the user gave. */
static void explain(Plan *plan, uint32_t region, SchedulingTask task, double cycles)
{
    Registers unused =
        plan->calls_host ? NO_REGISTERS : registers_without(LENDABLE_REGISTERS, plan->mentioned);
    Pipelining scratch = try_pipelining(plan, region, task, unused);
    Pipelining promise = {.cycles = INFINITY}, both = scratch;
    if (!task.no_alias && ops_count(&plan_piece(plan, region)->ops, KIND_STORE)) {
        SchedulingTask promised = task;
        promised.no_alias = true;
        promise = try_pipelining(plan, region, promised, NO_REGISTERS);
        both = try_pipelining(plan, region, promised, unused);
    }
    scratch.borrowed = registers_without(scratch.borrowed, plan->scratch);
    both.borrowed = registers_without(both.borrowed, plan->scratch);
    Arena *arena = &plan->flow.arena;
    const char *text = "";
    plan->notes[region].wants_registers = scratch.cycles < cycles && registers_count(scratch.borrowed);
    if (plan->notes[region].wants_registers)
        text = arena_printf(arena, "; needs %s for %.4g", scratch_phrase(plan, scratch.borrowed),
                            scratch.cycles);
    if (promise.cycles < cycles)
        text = arena_printf(arena, "%s; --no-alias would give %.4g", text, promise.cycles);
    if (both.cycles < fmin(cycles, fmin(scratch.cycles, promise.cycles)) && registers_count(both.borrowed))
        text = arena_printf(arena, "%s; --no-alias and %s would give %.4g", text,
                            scratch_phrase(plan, both.borrowed), both.cycles);
    int32_t least = *text ? 0 : least_interval(task, cycles);
    if (least > ceil(loop_bound(plan->program, plan->regions[region].loop)))
        text = arena_printf(arena, "; accesses that must keep their order need %d", least);
    plan->notes[region].held_back = *text ? text + 2 : NULL;
}

static const char *why_not_pipelined(Plan *plan, uint32_t index)
{
    const Region *region = &plan->regions[index];
    const LoopTiming *loop = region->loop;
    if (loop->has_calls || instruction_may_call_host(region->last))
        return "not pipelined: it makes a call";
    if (region->count > MAX_KERNEL)
        return "not pipelined: it has over 256 instructions";
    if (region->target != index || loop->has_other_paths || loop->problem)
        return "not pipelined: it has several blocks";
    if (loop->is_fallback)
        return "not pipelined: it runs only if pointers overlap";
    if (region->next == NO_INDEX)
        return "not pipelined: no code of its function follows it";
    for (uint32_t i = region->first; i < region->first + region->count; i++) {
        const Instruction *instruction = &plan->code[i];
        if (instruction_has(instruction, OPCODE_SPECIAL_REGISTER))
            return "not pipelined: it accesses a status register";
        if (is_barrier(instruction))
            return arena_printf(&plan->flow.arena, "not pipelined: no work may pass the %s in line %u",
                                instruction->opcode->mnemonic, instruction->line);
    }
    return NULL;
}

double loop_bound(const Program *program, const LoopTiming *loop)
{
    double odd = loop->bounds.cycles[BOUND_ODD];
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++)
        odd -= program->instructions.items[loop->steady.instructions[i]].opcode->unit == UNIT_HBR;
    return fmax(odd, fmax(loop->bounds.cycles[BOUND_EVEN], loop->bounds.cycles[BOUND_RECURRENCE]));
}

void pipeline_loop(Plan *plan, uint32_t region, uint32_t *loops_tried)
{
    const Region *whole = &plan->regions[region];
    if (!whole->is_header || whole->loop->has_inner_loops)
        return;
    RegionNotes *notes = &plan->notes[region];
    notes->held_back = why_not_pipelined(plan, region);
    if (!notes->held_back && ++*loops_tried > MAX_LOOPS)
        notes->held_back = "not pipelined: 2048 loops are tried at most; choose with --function";
    if (notes->held_back)
        return;
    Ops ops = plan_written_ops(plan, region);
    OverlapTest test = overlap_test_before(plan, region);
    SchedulingTask task = loop_task(plan, region, &ops, test.distances);
    Trial trial;
    Pipelining best = modulo_search(&trial, plan, region, task);
    if (plan->is_short_of_room) {
        notes->held_back = best.cycles > notes->roomy_cycles * (1 + least_mention)
                               ? arena_printf(&plan->flow.arena, "a larger --max-growth would give %.4g",
                                              notes->roomy_cycles)
                               : notes->roomy_remark;
    } else {
        if (*loops_tried <= MAX_EXPLAINED && best.cycles > loop_bound(plan->program, whole->loop))
            explain(plan, region, task, best.cycles);
        notes->roomy_cycles = best.cycles;
        notes->roomy_remark = notes->held_back;
    }
    trial_end(&trial, true);
    overlap_test_free(&test);
    free(ops.items);
    for (uint32_t id = plan_piece(plan, region)->next; plan_piece(plan, id)->region == region;
         id = plan_piece(plan, id)->next)
        if (plan_piece(plan, id)->role == ROLE_EPILOGUE)
            improve_hint(plan, window_around(plan, region), id);
}
