#include "optimize/counts.h"

#include <math.h>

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
