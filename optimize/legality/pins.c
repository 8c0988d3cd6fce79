/* Ranges are only noted as they come and applied in one sweep, so many long ones cost no more than a few. */
#include "optimize/legality/rules.h"

static const Function *function_by_position(const Program *program, uint32_t position)
{
    return &program->functions.items[program->functions_by_address.items[position]];
}

void find_groups(ObstacleSearch *search)
{
    const Program *program = search->program;
    uint32_t count = program->functions.count;
    for (uint32_t first = 0, end = 1; first < count; end++) {
        const Function *next = end < count ? function_by_position(program, end) : NULL;
        if (next && next->section == function_by_position(program, first)->section &&
            !is_declared_at(program, next->section, next->address))
            continue;
        for (FunctionGroup group = {first, end}; first < end; first++)
            search->groups[first] = group;
    }
}

void apply_pinned_ranges(ObstacleSearch *search)
{
    PinnedRange open = {0};
    for (uint32_t position = 0; position < search->program->functions.count; position++) {
        if (search->ranges[position].end > open.end)
            open = search->ranges[position];
        search->line = open.line;
        if (position < open.end)
            pin_function(search, search->program->functions_by_address.items[position], open.reason);
    }
}

void pin_function(ObstacleSearch *search, uint32_t function, const char *reason)
{
    if (function != NO_INDEX && !search->reasons[function])
        search->reasons[function] = arena_printf(search->reason_arena, "%s (line %u)", reason, search->line);
}

static void pin_positions(ObstacleSearch *search, uint32_t first, uint32_t end, const char *reason)
{
    if (first < end && end > search->ranges[first].end)
        search->ranges[first] = (PinnedRange){end, search->line, reason};
}

void pin_between(ObstacleSearch *search, int32_t section, uint32_t a, uint32_t b, const char *reason)
{
    const Program *program = search->program;
    uint32_t low = MINIMUM(a, b), high = MAXIMUM(a, b);
    uint32_t holder = program_function_at(program, section, low & ~3U);
    if (holder != NO_INDEX)
        low = program->functions.items[holder].address;
    if (a != b)
        pin_positions(search, program_first_function(program, section, low),
                      program_first_function(program, section, high), reason);
}

void pin_group(ObstacleSearch *search, uint32_t function, const char *reason)
{
    const Function *member = &search->program->functions.items[function];
    FunctionGroup group =
        search->groups[program_first_function(search->program, member->section, member->address)];
    pin_positions(search, group.first, group.end, reason);
}

void pin_around(ObstacleSearch *search, Immediate address, const char *reason)
{
    uint32_t word = (uint32_t)address.value & ~3U;
    uint32_t function = program_function_at(search->program, address.section, word);
    if (function == NO_INDEX || is_declared_at(search->program, address.section, word))
        pin_between(search, address.section, 0, UINT32_MAX, reason);
    else
        pin_group(search, function, reason);
}
