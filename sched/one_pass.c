/* The listing's pass: every instruction once, in file order, each branch charged for its likely outcome. */
#include "sched/passes.h"
#include "sched/paths/forced.h"
#include "sched/paths/route.h"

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

static void total_function(Timing *timing, uint32_t f)
{
    const Function *function = &timing->program->functions.items[f];
    Totals *own = &timing->functions[f].totals, *all = &timing->totals;
    own->causes = causes_of(timing->program, &timing->slots[function->first], function->count);
    own->instructions = function->count;
    finish_totals(own);
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        all->causes.cycles[cause] += own->causes.cycles[cause];
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++)
        all->causes.dependency_by_unit[unit] += own->causes.dependency_by_unit[unit];
    all->instructions += function->count;
}

/* Each function starts with an idle pipeline, except on the classic machine, where the file is one line. */
void time_one_pass(const ProgramContext *whole)
{
    Timing *timing = whole->timing;
    const Program *program = whole->program;
    Pipeline pipeline;
    pipeline_init(&pipeline, timing->machine, 0, 0);
    Slot *previous = NULL;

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
            issue_likely(whole, &pipeline, i, slot);
            if (previous)
                slot_join(previous, slot);
            previous = slot;
        }
    }
    /* Only now is each pair known: a function's last instruction may pair with the next one's first. */
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (timing->functions[f].selected)
            total_function(timing, f);
    finish_totals(&timing->totals);
}
