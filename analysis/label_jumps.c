/* Follows the computed jumps of code that was written by hand: to a label that is selected among some whose
 * addresses the function takes, or back through a link register other than $0. */
#include "label_jumps.h"

#include <stdlib.h>

#include "ssa.h"

enum {
    MAX_SOURCES = 256, /* definitions that one jump's target may come through */
    EDGES_PER_INSTRUCTION = 16,
};

static uint32_t label_loaded(const Flow *flow, const Instruction *load)
{
    bool is_here = load->immediate.section == flow->function->section ||
                   (flow->program->is_linked && load->immediate.section == SECTION_CONSTANT);
    return instruction_is(load, OP_ILA) && is_here
               ? program_instruction_at(flow->program, flow->function, (uint32_t)load->immediate.value)
               : NO_INDEX;
}

/* How many of an instruction's first operands its result is one of. */
static uint32_t operands_passed(const Instruction *instruction)
{
    OpcodeId id = instruction->opcode->id;
    bool may_copy = id == OP_LR || id == OP_ORI || id == OP_AI || id == OP_ROTQBYI || id == OP_SHLQBYI;
    return id == OP_SELB ? 2
                         : may_copy && immediate_equal(instruction->immediate,
                                                       (Immediate){0, SECTION_CONSTANT, NO_INDEX});
}

static void add_once(IndexVector *set, uint32_t index)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == index)
            return;
    VECTOR_PUSH(*set, index);
}

static unsigned target_operand(const Instruction *jump)
{
    return jump->reads[0] != operand_decode(OPERAND_RA, jump->word);
}

/* Gives all the places that a jump's register may hold, NO_INDEX for a return address; or none. */
static void trace(Ssa *ssa, uint32_t jump, const Registers *links, IndexVector *targets)
{
    IndexVector sources = {0};
    VECTOR_PUSH(sources, ssa_operand(ssa, jump, target_operand(&ssa->flow->instructions[jump])));
    bool is_known = true;
    for (uint32_t s = 0; s < sources.count && is_known; s++) {
        Definition made = ssa_definition(ssa, sources.items[s]);
        const Instruction *instruction = ssa_instruction(ssa, sources.items[s]);
        uint32_t inputs = instruction ? operands_passed(instruction) : made.input_count;
        for (uint32_t k = 0; k < inputs; k++) {
            uint32_t input = ssa_input(ssa, made, k);
            if (input != NO_INDEX && sources.count <= MAX_SOURCES)
                add_once(&sources, input);
        }
        uint32_t label = instruction ? label_loaded(ssa->flow, instruction) : NO_INDEX;
        if (label != NO_INDEX || (made.kind == DEFINED_ON_ENTRY && registers_have(links, made.reg)))
            add_once(targets, label);
        else if (!inputs)
            is_known = false;
        is_known &= sources.count <= MAX_SOURCES;
    }
    targets->count = is_known ? targets->count : 0;
    free(sources.items);
}

static IndexVector unknown_jumps(const Flow *flow)
{
    IndexVector jumps = {0};
    for (const Block *block = flow->blocks; block < flow->blocks + flow->block_count; block++)
        if (block->has_unknown_target && instruction_is_computed_jump(&flow->instructions[block_last(block)]))
            VECTOR_PUSH(jumps, block_last(block));
    return jumps;
}

static void rebuild(Flow *flow, FlowCuts cuts, KnownJumps *jumps)
{
    const Program *program = flow->program;
    const Function *function = flow->function;
    known_jumps_sort(jumps);
    cuts.jumps = jumps;
    flow_free(flow);
    flow_build_with(flow, program, function, cuts);
}

static void restart(KnownJumps *jumps, const Flow *flow, const KnownJumps *given)
{
    jumps->count = 0;
    for (uint32_t j = known_jumps_from(given, flow->function->first);
         given && j < given->count &&
         given->items[j].instruction < flow->function->first + flow->function->count;
         j++)
        VECTOR_PUSH(*jumps, given->items[j]);
}

/* At first each such jump may go to any of the labels. The values in that flow then say to which. */
void flow_build_through_labels(Flow *flow, const Program *program, const Function *function, FlowCuts cuts,
                               const Registers *links)
{
    flow_build_with(flow, program, function, cuts);
    if (flow->unknown_branch == NO_INDEX)
        return;
    IndexVector unknown = unknown_jumps(flow), targets = {0};
    KnownJumps jumps = {0};
    restart(&jumps, flow, cuts.jumps);
    bool fits = true;
    for (uint32_t i = function->first; i < function->first + function->count && fits; i++) {
        uint32_t label = label_loaded(flow, &flow->instructions[i]);
        for (uint32_t u = 0; u < unknown.count && label != NO_INDEX; u++)
            VECTOR_PUSH(jumps, (KnownJump){unknown.items[u], label});
        fits = jumps.count / EDGES_PER_INSTRUCTION <= function->count;
    }
    if (fits && unknown.count) {
        rebuild(flow, cuts, &jumps);
        restart(&jumps, flow, cuts.jumps);
        Ssa ssa;
        ssa_init(&ssa, flow, (SsaOptions){.trusts_abi = true});
        for (uint32_t u = 0; u < unknown.count; u++) {
            const Instruction *jump = &flow->instructions[unknown.items[u]];
            targets.count = 0;
            trace(&ssa, unknown.items[u], links, &targets);
            if (!targets.count &&
                registers_have(links, jump->reads[target_operand(jump)])) /* it was saved meanwhile */
                VECTOR_PUSH(targets, NO_INDEX);
            for (uint32_t t = 0; t < targets.count; t++)
                VECTOR_PUSH(jumps, (KnownJump){unknown.items[u], targets.items[t]});
        }
        ssa_free(&ssa);
        rebuild(flow, cuts, &jumps);
    }
    free(unknown.items);
    free(targets.items);
    free(jumps.items);
}
