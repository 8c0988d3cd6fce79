/* Holds functions and loops to the cycles that the user allows them. */
#include <stdlib.h>

#include "compare.h"
#include "named_place.h"
#include "portable.h"
#include "text.h"

typedef struct {
    Diagnostics *diag;
    const Budget *budget;
    bool matched;
} BudgetVerdict;

static Location locate(const Program *program, uint32_t instruction)
{
    return (Location){.path = program->path,
                      .line = program_shown_line(program, &program->instructions.items[instruction])};
}

static void judge_function(BudgetVerdict *verdict, const Timing *timing, uint32_t index)
{
    const Function *function = &timing->program->functions.items[index];
    if (timing->run && timing->run->functions[index].instructions == 0)
        return;
    double cycles = timing->run ? profile_cycles_per_call(timing->run, index)
                                : (double)timing->functions[index].totals.cycles;
    verdict->matched = true;
    if (cycles > verdict->budget->cycles)
        diag_report(verdict->diag, SEVERITY_ERROR, locate(timing->program, function->first),
                    "%.200s takes %.12g cycle%s %s, over its budget of %.15g", function->display_name, cycles,
                    plural(cycles), timing->run ? "per call in the run" : "in one pass",
                    verdict->budget->cycles);
}

static void judge_loop_in_run(BudgetVerdict *verdict, const Timing *timing, const LoopTiming *loop)
{
    const LoopProfile *run = &timing->run->loops[loop - timing->loops.items];
    double cycles = run->per_iteration / loop->unrolled;
    verdict->matched |= run->iterations > 0;
    if (cycles > verdict->budget->cycles)
        diag_report(
            verdict->diag, SEVERITY_ERROR, locate(timing->program, loop->header),
            "loop %.100s in %.200s takes %.6g cycle%s per iteration in the run, over its budget of %.15g",
            loop->name, timing->program->functions.items[loop->function].display_name, cycles, plural(cycles),
            verdict->budget->cycles);
}

static void judge_loop(BudgetVerdict *verdict, const Timing *timing, const LoopTiming *loop,
                       bool is_named_alone)
{
    if (timing->run) {
        judge_loop_in_run(verdict, timing, loop);
        return;
    }
    Location where = locate(timing->program, loop->header);
    const char *function = timing->program->functions.items[loop->function].display_name;
    verdict->matched = true;
    if (loop->is_fallback && !is_named_alone) {
        diag_report(verdict->diag, SEVERITY_NOTE, where,
                    "loop %.100s in %.200s runs only if pointers overlap, and is not held to the budget",
                    loop->name, function);
    } else if (loop->problem) {
        diag_report(verdict->diag, SEVERITY_ERROR, where,
                    "the budget of loop %.100s in %.100s cannot be judged: %s", loop->name, function,
                    loop->problem);
    } else if (loop_iteration_cycles(loop) > verdict->budget->cycles) {
        diag_report(verdict->diag, SEVERITY_ERROR, where,
                    "loop %.100s in %.200s takes %.10g cycles per iteration%s, over its budget of %.15g",
                    loop->name, function, loop_iteration_cycles(loop),
                    loop->has_inner_loops ? " with its inner loops once" : "", verdict->budget->cycles);
    } else if (loop->has_calls || loop->may_block) {
        diag_report(verdict->diag, SEVERITY_NOTE, where,
                    "loop %.100s in %.200s keeps its budget, not counting %s", loop->name, function,
                    loop->has_calls ? "its callees" : "the time that it blocks on a channel");
    }
}

static void judge_loops(BudgetVerdict *verdict, const Timing *timing, const FunctionTiming *function)
{
    for (uint32_t i = function->first_loop; i < function->first_loop + function->loop_count; i++)
        judge_loop(verdict, timing, &timing->loops.items[i], false);
}

static void judge_place(BudgetVerdict *verdict, const Timing *timing)
{
    IndexVector loops = {0};
    timing_find_loops(timing, verdict->budget->name, &loops);
    for (uint32_t i = 0; i < loops.count; i++) {
        const LoopTiming *loop = &timing->loops.items[loops.items[i]];
        if (timing->functions[loop->function].selected)
            judge_loop(verdict, timing, loop, loops.count == 1);
    }
    free(loops.items);
}

static void judge_run(BudgetVerdict *verdict, const Timing *timing)
{
    double cycles = timing->run->whole.cycles;
    verdict->matched = true;
    if (cycles > verdict->budget->cycles)
        diag_error(verdict->diag, timing->program->path,
                   "the run takes %.0f cycle%s, over its budget of %.15g", cycles, plural(cycles),
                   verdict->budget->cycles);
}

static void judge_input(BudgetVerdict *verdict, const Timing *timing)
{
    const Program *program = timing->program;
    const Budget *budget = verdict->budget;
    if (budget->kind == BUDGET_RUN) {
        if (timing->run)
            judge_run(verdict, timing);
        return;
    }
    bool names_function = false;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (!timing->functions[i].selected || !function_matches(&program->functions.items[i], budget->name))
            continue;
        names_function = true;
        if (budget->kind == BUDGET_LOOP)
            judge_loops(verdict, timing, &timing->functions[i]);
        else
            judge_function(verdict, timing, i);
    }
    if (budget->kind == BUDGET_LOOP && !names_function)
        judge_place(verdict, timing);
    for (uint32_t i = 0; i < program->skipped.count; i++)
        if (glob_matches(budget->name, program->skipped.items[i].name)) {
            verdict->matched = true;
            diag_error(verdict->diag, program->path,
                       "the budget of %.200s cannot be judged, since it was skipped",
                       program->skipped.items[i].name);
        }
}

void report_budgets(Diagnostics *diag, const Timing *timings, size_t count, const Budget *budgets,
                    size_t budget_count)
{
    for (size_t b = 0; b < budget_count; b++) {
        BudgetVerdict verdict = {diag, &budgets[b], false};
        for (size_t i = 0; i < count; i++)
            judge_input(&verdict, &timings[i]);
        if (!verdict.matched)
            diag_error(diag, NULL, "the budget for '%.200s' matches no %s%s", budgets[b].name,
                       budgets[b].kind == BUDGET_LOOP ? "loop" : "function",
                       count && timings->run ? " that ran" : "");
    }
}
