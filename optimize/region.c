/* Divides a function into regions, and finds the live registers. */
#include "optimize/region.h"

#include <stdlib.h>

#include "flow.h"

static const double heaviest = 1e12;

static double weight_of(const Timing *timing, const LoopTiming *loop)
{
    double weight = 1;
    for (; loop && weight < heaviest;
         loop = loop->parent == NO_INDEX ? NULL : &timing->loops.items[loop->parent])
        weight *= (double)MAXIMUM(loop->trips, 2);
    return weight;
}

uint32_t body_region_at(const Body *body, Immediate address)
{
    if (address.section != body->function->section)
        return NO_INDEX;
    uint32_t index = program_instruction_at(body->program, body->function, (uint32_t)address.value);
    if (index == NO_INDEX)
        return NO_INDEX;
    uint32_t region = body->region_of[index - body->function->first];
    return body->regions[region].first == index ? region : NO_INDEX;
}

static void link_regions(Body *body)
{
    for (uint32_t i = 0; i < body->count; i++) {
        Region *region = &body->regions[i];
        const Instruction *last = region_last(body, region);
        bool runs_on = !opcode_ends_flow(last->opcode);
        bool is_direct = last->opcode->kind == KIND_JUMP || last->opcode->kind == KIND_COND;
        region->next = runs_on && i + 1 < body->count && !region[1].has_gap ? i + 1 : NO_INDEX;
        region->target = is_direct ? body_region_at(body, last->immediate) : NO_INDEX;
        region->leaves =
            (ends_region(last) && region->target == NO_INDEX) || (runs_on && region->next == NO_INDEX);
    }
}

void body_build(Body *body, const Timing *timing, uint32_t function, const bool *is_entered)
{
    const Program *program = timing->program;
    const Function *whole = &program->functions.items[function];
    *body = (Body){.program = program, .function = whole, .roots.program = program};
    body->region_of = ARENA_NEW(&body->arena, uint32_t, whole->count);
    Flow flow;
    flow_build(&flow, program, whole);
    VECTOR(Region) regions = {0};
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        const Instruction *instruction = &program->instructions.items[i];
        const Block *block = &flow.blocks[flow_block_of(&flow, i)];
        bool has_gap = regions.count && instruction[-1].address + 4 != instruction->address;
        if (!regions.count || block->first == i || is_entered[i] || has_gap || ends_region(instruction - 1) ||
            regions.items[regions.count - 1].count == MAX_REGION) {
            Region region = {.first = i, .has_gap = has_gap};
            region.is_entry = is_entered[i] || (block->first == i && block->is_entry);
            if (timing->loop_of[i] != NO_INDEX)
                region.loop = &timing->loops.items[timing->loop_of[i]];
            region.weight = weight_of(timing, region.loop);
            VECTOR_PUSH(regions, region);
        }
        regions.items[regions.count - 1].count++;
        regions.items[regions.count - 1].is_on_path |= timing->estimate.instructions[i].cycles > 0;
        body->region_of[i - whole->first] = regions.count - 1;
        registers_add(&body->mentioned, instruction->writes);
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            registers_add(&body->mentioned, instruction->reads[k]);
        body->reads_flags |= is_named(instruction, "fscrrd");
    }
    flow_free(&flow);
    body->regions = arena_copy(&body->arena, regions.items, regions.count, sizeof(Region));
    body->count = regions.count;
    free(regions.items);
    link_regions(body);
}

void body_free(Body *body)
{
    arena_free(&body->arena);
}

/* A call is not taken to write anything: what is read after it is live before it. */
static Registers live_before(const Body *body, const Region *region)
{
    Registers live = region->live_out;
    for (uint32_t i = region->first + region->count; i-- > region->first;) {
        const Instruction *instruction = &body->program->instructions.items[i];
        if (!ends_region(instruction))
            registers_drop(&live, instruction->writes);
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            registers_add(&live, instruction->reads[k]);
    }
    return live;
}

void body_find_live(Body *body, Registers visible)
{
    for (uint32_t i = 0; i < body->count; i++)
        body->regions[i].live_in = NO_REGISTERS;
    for (bool grew = true; grew;) {
        grew = false;
        for (Region *region = body->regions + body->count; region-- > body->regions;) {
            region->live_out = region->leaves ? visible : NO_REGISTERS;
            uint32_t successors[] = {region->next, region->target};
            for (size_t k = 0; k < COUNT_OF(successors); k++)
                if (successors[k] != NO_INDEX)
                    region->live_out =
                        registers_union(region->live_out, body->regions[successors[k]].live_in);
            Registers live = live_before(body, region);
            grew |= registers_count(live) > registers_count(region->live_in);
            region->live_in = live;
        }
    }
}
