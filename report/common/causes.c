/* Puts cycles by cause into words. */
#include "causes.h"

#include "table.h"
#include "text.h"

const char *describe_causes(Arena *arena, const double cycles[CAUSE_COUNT], Cause first)
{
    const char *text = "";
    for (Cause cause = first; cause < CAUSE_COUNT; cause++)
        if (cycles[cause] > 0)
            text = arena_printf(arena, "%s%s%s %s", text, *text ? ", " : "", cause_name(cause),
                                figure(cycles[cause]).text);
    return text;
}

Cause worst_stall(const double cycles[CAUSE_COUNT])
{
    Cause worst = (Cause)FIRST_WAIT;
    for (Cause cause = worst; cause < CAUSE_COUNT; cause++)
        if (cycles[cause] > cycles[worst])
            worst = cause;
    return worst;
}

const char *describe_runs(Arena *arena, const Program *program, const Profile *run, uint32_t instruction)
{
    InstructionProfile cost = run->instructions[instruction];
    const Breakdown *breakdown = &run->breakdowns[instruction];
    if (cost.count == 0)
        return "never ran";
    const char *text = arena_printf(arena, "ran %.0f time%s, %.0f cycle%s", cost.count, plural(cost.count),
                                    cost.cycles, plural(cost.cycles));
    const char *stalls = describe_causes(arena, breakdown->causes, (Cause)FIRST_WAIT);
    if (*stalls)
        text = arena_printf(arena, "%s (%s)", text, stalls);
    if (opcode_is_branch(program->instructions.items[instruction].opcode))
        text = arena_printf(arena, "%s; taken %.0f, missed %.0f", text, breakdown->taken, breakdown->missed);
    return text;
}
