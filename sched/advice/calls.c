/* Tries a loop with a callee inlined. */
#include <string.h>

#include "sched/advice/findings.h"

enum { LONGEST_INLINED = 200 };

const char *name_of_callee(const HotSpot *spot, uint32_t call)
{
    const Program *program = spot->flow->program;
    const Instruction *code = &spot->flow->instructions[call];
    const Function *callee = direct_callee(program, code);
    if (callee)
        return callee->display_name;
    bool is_named = code->opcode->kind == KIND_CALL && code->immediate.symbol != NO_INDEX &&
                    code->immediate.section == SECTION_EXTERNAL;
    return is_named ? program->symbols.items[code->immediate.symbol].name : NULL;
}

/* What the callee's commonest return loses in each call. */
static double cycles_of_return(const HotSpot *spot, const Function *callee, double calls)
{
    double most = 0;
    for (uint32_t i = callee->first; i < callee->first + callee->count; i++) {
        const Instruction *code = &spot->flow->instructions[i];
        const InstructionProfile *cost = &spot->base->profile->instructions[i];
        if (instruction_is_return(code))
            most = MAXIMUM(most, cost->cycles / calls);
    }
    return most;
}

/* Straight code takes the place of its call. Of other code only the call and the return are taken away. */
void try_inlining(const HotSpot *spot, Advice *advice, uint32_t call)
{
    const Flow *flow = spot->flow;
    const Profile *profile = spot->base->profile;
    const Function *callee = direct_callee(flow->program, &flow->instructions[call]);
    const char *name = name_of_callee(spot, call);
    double calls = callee ? profile->functions[callee - flow->program->functions.items].calls : 1;
    /* Names that start so are the compiler's own helpers. */
    if (!name || !strncmp(name, "__", 2) || calls <= 0 || callee == flow->function ||
        (callee && callee->count > LONGEST_INLINED))
        return;
    uint32_t b = flow_block_of(flow, call), at = call - flow->blocks[b].first, count = 0;
    uint32_t length = callee ? straight_length(flow->program, callee) : 0;
    bool is_straight = callee && length < callee->count &&
                       instruction_is_return(&flow->instructions[callee->first + length]);
    bool is_walked = spot->base->blocks[b].ops[at].hintless_callee;

    FunctionCopy copy = copy_open(spot->base);
    CopyOp *ops = ARENA_NEW(&copy.arena, CopyOp, length + 1);
    double saved = callee ? cycles_of_return(spot, callee, calls) : 0;
    for (uint32_t i = 0; callee && (is_straight || is_walked) && i < length; i++) {
        const Instruction *code = &flow->instructions[callee->first + i];
        saved += profile->instructions[callee->first + i].cycles / calls;
        if (code->opcode->unit != UNIT_HBR)
            ops[count++] = (CopyOp){*code, NO_INDEX, NO_INDEX, NO_INDEX, 0, NULL};
    }
    if (!is_straight && !is_walked) /* the callee's own hints still replace the loop's */
        ops[count++] = blank_op(OP_HBRR);
    copy_drop_hints(&copy, call);
    copy_splice(&copy, b, at, 1, ops, count);
    if (is_straight)
        copy_reorder(&copy, b, false);
    copy.saved_elsewhere = is_walked ? 0 : saved * runs_of_instruction(spot, call);
    const char *text = SAY(spot, "%sinline %s: in C, make it static inline where this loop can see it",
                           callee ? "" : "if it is short, ", name);
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_INLINE, .text = text});
}
