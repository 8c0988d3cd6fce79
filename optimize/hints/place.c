/* Where a hint may stand, and how it is put in and taken out. */
#include "optimize/hints/hints.h"

bool can_be_hinted(const Op *branch)
{
    return branch && branch->code.opcode->kind != KIND_IRET &&
           branch->code.opcode->kind != KIND_COND_CALL_IND;
}

Op hint_for(const Plan *plan, uint32_t piece)
{
    const Instruction *branch = &branch_of(plan_piece(plan, piece))->code;
    bool is_indirect = opcode_is_indirect(branch->opcode);
    bool is_absolute = instruction_is(branch, OP_BRA) || instruction_is(branch, OP_BRASL);
    Op hint = op_make(is_indirect ? OP_HBR : is_absolute ? OP_HBRA : OP_HBRR);
    hint.code.reads[0] = is_indirect ? target_register(branch) : NO_REGISTER;
    hint.piece = piece;
    return hint;
}

bool hint_is_free(const Ops *ops, uint32_t at)
{
    return at && ops_can_pair(ops, at - 1) && !opcode_pipe(ops->items[at - 1].code.opcode);
}

void pad_lead(Plan *plan, HintPosition hint, uint32_t piece)
{
    uint32_t lead = 0;
    /* The first pass counts the words. The second gives partners to single ops, which costs no cycle. */
    for (int pass = 0; pass < 2; pass++) {
        for (HintPosition position = {hint.piece, hint.at + 1}; lead < HINT_LEAD; position.at++) {
            while (position.at == plan_piece(plan, position.piece)->ops.count && position.piece != piece)
                position = (HintPosition){plan_piece(plan, position.piece)->next, 0};
            Ops *ops = &plan_piece(plan, position.piece)->ops;
            if (position.at == ops->count)
                break;
            Op *op = &ops->items[position.at];
            bool can_pad = !op->padded && ops_can_pair(ops, position.at);
            op->padded |= pass && can_pad;
            lead += pass ? can_pad : 1U + op->padded;
        }
    }
    Ops *ops = &plan_piece(plan, piece)->ops;
    Op filler = op_make(OP_NOP);
    filler.padded = true;
    for (; lead < HINT_LEAD; lead += 2)
        ops_insert(ops, piece == hint.piece ? hint.at + 1 : 0, filler);
}

Op *put_hint(Plan *plan, HintPosition position, uint32_t piece)
{
    Op hint = hint_for(plan, piece);
    Ops *ops = &plan_piece(plan, position.piece)->ops;
    if (hint_is_free(ops, position.at)) {
        ops->items[position.at - 1].pairs = true;
        ops->items[position.at - 1].padded = false;
    }
    ops_insert(ops, position.at, hint);
    return &ops->items[position.at];
}

void remove_hints(Plan *plan, Window window, uint32_t piece)
{
    FOR_EACH_PIECE (id, plan, window) {
        Ops *ops = &plan_piece(plan, id)->ops;
        /* Padding in the branch's own piece was for the hint's lead, unless it spaces channel accesses. */
        bool drops_padding = id == piece && !ops_count(ops, KIND_CHANNEL);
        for (uint32_t i = ops->count; i--;) {
            Op *op = &ops->items[i];
            op->padded &= !drops_padding;
            bool is_filler = drops_padding && opcode_is_nop(op->code.opcode) && !op->pairs;
            if (!is_filler && !is_hint_for(op, piece))
                continue;
            if (i)
                op[-1].pairs = false;
            ops_remove(ops, i, 1);
        }
    }
}

HintRange hint_range_across_barriers(const Plan *plan, uint32_t id, uint32_t piece)
{
    const Ops *ops = &plan_piece(plan, id)->ops;
    uint8_t target = hint_for(plan, piece).code.reads[0];
    HintRange range = {0, ops->count, false};
    if (ops->count && ends_region(&ops->items[ops->count - 1].code))
        range.last -= ops_is_single(ops, ops->count - 1) ? 1 : 2;
    for (uint32_t i = 0; i < ops->count; i++) {
        const Instruction *code = &ops->items[i].code;
        bool is_own_branch = id == piece && i + 1 == ops->count;
        bool is_cleared = code->opcode->kind == KIND_SYNC || instruction_calls_out(code) ||
                          code->opcode->kind == KIND_JUMP_IND;
        bool is_stale = target != NO_REGISTER && (code->writes == target || opcode_ends_flow(code->opcode));
        if (!is_own_branch && (is_cleared || is_stale))
            range = (HintRange){i + 1 + ops->items[i].pairs, range.last, true};
    }
    return range;
}

HintRange hint_range_between_barriers(const Ops *ops, HintRange range, uint32_t barriers)
{
    for (uint32_t i = ops->count; i--;) {
        if (!is_barrier(&ops->items[i].code))
            continue;
        if (!barriers--)
            return (HintRange){MAXIMUM(range.first, i + 1), range.last, true};
        range.last = MINIMUM(range.last, i);
    }
    return range;
}

HintRange hint_range(const Plan *plan, uint32_t id, uint32_t piece)
{
    return hint_range_between_barriers(&plan_piece(plan, id)->ops,
                                       hint_range_across_barriers(plan, id, piece), 0);
}
