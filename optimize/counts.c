#include "optimize/counts.h"

#include <math.h>
#include <stdlib.h>

/* As finely as a mark can say it. */
static double as_marked(double probability)
{
    return round(probability * MARKED_CERTAINTY) / MARKED_CERTAINTY;
}

void guide_by_estimate(const Timing *timing, Guide *guides)
{
    const Profile *profile = &timing->estimate;
    const Program *program = timing->program;
    double *taken = alloc_zeroed(program->instructions.count, sizeof *taken);
    for (uint32_t e = 0; e < profile->edges.count; e++)
        taken[profile->edges.items[e].from] += profile->edges.items[e].count;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const Instruction *branch = &program->instructions.items[i];
        if (branch->opcode->kind != KIND_COND || guides[i].has_probability ||
            profile->instructions[i].count == 0 ||
            function_at_address(program, branch->immediate) != program_function_of(program, i))
            continue;
        guides[i].has_probability = true;
        guides[i].probability = as_marked(taken[i] / profile->instructions[i].count);
    }
    free(taken);
}

void guide_by_run(const Program *program, const Timing *run, Guide *guides)
{
    const Profile *profile = timing_profile(run);
    for (uint32_t l = 0; l < run->loops.count; l++)
        if (run->loops.items[l].header < program->instructions.count)
            guides[run->loops.items[l].header].passes = fmax(profile->loops[l].trips, 1);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        double count = profile->instructions[i].count;
        if (count > 0 && opcode_is_conditional(program->instructions.items[i].opcode)) {
            guides[i].has_way = true;
            guides[i].taken = profile->breakdowns[i].taken > count / 2;
            guides[i].has_probability = true;
            guides[i].probability = as_marked(profile->breakdowns[i].taken / count);
        }
    }
}

bool function_ran(const Function *function, const Timing *run)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        if (timing_profile(run)->instructions[i].count > 0)
            return true;
    return false;
}
