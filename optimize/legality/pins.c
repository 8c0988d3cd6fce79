/* Ranges are only noted as they come and applied in one sweep, so many long ones cost no more than a few. */
#include "optimize/legality/pins.h"

#include <stdlib.h>

typedef struct PinnedRange {
    uint32_t end;
    Obstacle obstacle;
} PinnedRange;

typedef struct FunctionGroup {
    uint32_t first, end;
} FunctionGroup;

static const Function *function_by_position(const Program *program, uint32_t position)
{
    return &program->functions.items[program->functions_by_address.items[position]];
}

static bool is_declared(const Program *program, int32_t section, uint32_t address)
{
    const Symbol *label = program_label_at(program, section, address);
    return label && (label->is_global || label->type == SYMBOL_FUNCTION);
}

void pins_start(Pins *pins, const Program *program, Obstacle *obstacles)
{
    uint32_t count = program->functions.count;
    *pins = (Pins){program, obstacles, alloc_zeroed(count, sizeof(PinnedRange)),
                   alloc_zeroed(count, sizeof(FunctionGroup))};
    for (uint32_t first = 0, end = 1; first < count; end++) {
        const Function *next = end < count ? function_by_position(program, end) : NULL;
        if (next && next->section == function_by_position(program, first)->section &&
            !is_declared(program, next->section, next->address))
            continue;
        for (FunctionGroup group = {first, end}; first < end; first++)
            pins->groups[first] = group;
    }
}

void pins_finish(Pins *pins)
{
    PinnedRange open = {0};
    for (uint32_t position = 0; position < pins->program->functions.count; position++) {
        if (pins->ranges[position].end > open.end)
            open = pins->ranges[position];
        if (position < open.end)
            pin_function(pins, pins->program->functions_by_address.items[position], open.obstacle);
    }
    free(pins->ranges);
    free(pins->groups);
}

void pin_function(Pins *pins, uint32_t function, Obstacle obstacle)
{
    if (function != NO_INDEX && !pins->obstacles[function].reason)
        pins->obstacles[function] = obstacle;
}

static void pin_positions(Pins *pins, uint32_t first, uint32_t end, Obstacle obstacle)
{
    if (first < end && end > pins->ranges[first].end)
        pins->ranges[first] = (PinnedRange){end, obstacle};
}

void pin_between(Pins *pins, int32_t section, uint32_t a, uint32_t b, Obstacle obstacle)
{
    const Program *program = pins->program;
    uint32_t low = MINIMUM(a, b), high = MAXIMUM(a, b);
    uint32_t holder = program_function_at(program, section, low & ~3U);
    if (holder != NO_INDEX)
        low = program->functions.items[holder].address;
    if (a != b)
        pin_positions(pins, program_first_function(program, section, low),
                      program_first_function(program, section, high), obstacle);
}

void pin_group(Pins *pins, uint32_t function, Obstacle obstacle)
{
    const Function *member = &pins->program->functions.items[function];
    FunctionGroup group =
        pins->groups[program_first_function(pins->program, member->section, member->address)];
    pin_positions(pins, group.first, group.end, obstacle);
}

void pin_around(Pins *pins, Immediate address, Obstacle obstacle)
{
    uint32_t word = (uint32_t)address.value & ~3U;
    uint32_t function = program_function_at(pins->program, address.section, word);
    if (function == NO_INDEX || is_declared(pins->program, address.section, word))
        pin_between(pins, address.section, 0, UINT32_MAX, obstacle);
    else
        pin_group(pins, function, obstacle);
}
