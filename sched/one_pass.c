/* The listing's pass: every instruction once, in file order, each branch charged for its likely outcome. */
#include "analysis.h"

void causes_add(Causes *causes, const Program *program, const Slot *slots, uint32_t count)
{
    uint64_t cycles[CAUSE_COUNT] = {0}, by_unit[UNIT_COUNT] = {0};
    for (const Slot *slot = slots; slot < slots + count; slot++) {
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            cycles[cause] += slot->cycles[cause];
        if (slot->producer != NO_INDEX)
            by_unit[program->instructions.items[slot->producer].opcode->unit] +=
                slot->cycles[CAUSE_DEPENDENCY];
    }
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        causes->cycles[cause] += (double)cycles[cause];
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        causes->dependency_by_unit[unit] += (double)by_unit[unit];
}

static void finish_totals(Totals *totals)
{
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        totals->cycles += (uint64_t)totals->causes.cycles[cause];
        totals->stall_cycles += cause >= FIRST_WAIT ? (uint64_t)totals->causes.cycles[cause] : 0;
    }
    if (!totals->cycles)
        return;
    totals->cycles_per_instruction = (double)totals->cycles / (double)totals->instructions;
    totals->dual_issue_rate = totals->causes.cycles[CAUSE_DUAL] / (double)totals->cycles;
}

static void total_function(Timing *timing, uint32_t index)
{
    const Function *function = &timing->program->functions.items[index];
    Totals *totals = &timing->functions[index].totals;
    causes_add(&totals->causes, timing->program, &timing->slots[function->first], function->count);
    totals->instructions = function->count;
    finish_totals(totals);

    timing->totals.instructions += function->count;
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        timing->totals.causes.cycles[cause] += totals->causes.cycles[cause];
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        timing->totals.causes.dependency_by_unit[unit] += totals->causes.dependency_by_unit[unit];
}

void time_one_pass(const Analysis *analysis)
{
    Timing *timing = analysis->timing;
    const Program *program = analysis->program;
    Pipeline pipeline;
    pipeline_init(&pipeline, timing->machine, 0, 0);
    Slot *previous = NULL;
    uint32_t untotalled = NO_INDEX; /* its last instruction may yet pair with the next function's first */
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        if (!timing->functions[f].selected)
            continue;
        if (timing->machine.classic)
            pipeline_enter_section(&pipeline, function->section);
        else
            pipeline_init(&pipeline, timing->machine, function->section, pipeline.cycle);
        timing->functions[f].start = pipeline.cycle;
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            Slot *slot = &timing->slots[i];
            const Instruction *instruction = &program->instructions.items[i];
            guess_issue(&pipeline, instruction, i, is_likely_taken(analysis, &pipeline, i),
                        guess_target(instruction), slot);
            if (previous)
                slot_join(previous, slot);
            previous = slot;
        }
        if (untotalled != NO_INDEX)
            total_function(timing, untotalled);
        untotalled = f;
    }
    if (untotalled != NO_INDEX)
        total_function(timing, untotalled);
    finish_totals(&timing->totals);
}
