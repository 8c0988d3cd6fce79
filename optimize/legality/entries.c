/* Labels inside a function whose addresses are values: the cases of a switch, the targets of a computed goto,
 * and the landing pads of exceptions. A rewrite keeps each as a place where any code may come in. An address
 * counts as a target only if its own function can jump to a computed one, or only hints use it. */
#include "optimize/legality/rules.h"

/* Bounds the search for the readers of an address. */
enum { LONGEST_SEARCHED = 4096 };

bool is_in_jump_table(const ObstacleSearch *search, Immediate address)
{
    const Program *program = search->program;
    const Relocation *word = program_table_word(program, address.section, (uint32_t)address.value);
    if (!word)
        return false;
    uint32_t f = program_function_at(program, address.section, (uint32_t)word->target.value);
    uint32_t position = program_first_function(program, address.section, (uint32_t)address.value);
    return f != NO_INDEX && search->has_computed_jump[f] && position &&
           program->functions_by_address.items[position - 1] == f;
}

static bool feeds_only_hints(const Program *program, const Function *function, const Instruction *taker)
{
    const Instruction *first = &program->instructions.items[function->first], *end = first + function->count;
    if (!taker || taker < first || taker >= end || function->count > LONGEST_SEARCHED)
        return false;
    bool is_read = false;
    for (const Instruction *at = first; at < end; at++) {
        bool reads = instruction_reads(at, taker->writes);
        if (instruction_calls_out(at) || (reads && at->opcode->kind != KIND_HINT))
            return false;
        is_read |= reads;
    }
    return is_read;
}

bool admit_inner_address(ObstacleSearch *search, Immediate address, const Instruction *taker)
{
    const Program *program = search->program;
    uint32_t target = instruction_at_address(program, address);
    if (target == NO_INDEX)
        return is_in_jump_table(search, address);
    uint32_t f = program_function_of(program, target);
    bool is_target =
        search->has_computed_jump[f] || feeds_only_hints(program, &program->functions.items[f], taker);
    search->is_entered[target] |= is_target;
    return is_target;
}

void admit_handlers(ObstacleSearch *search, const Statement *statement)
{
    const Program *program = search->program;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const WrittenOperand *operand = &program->written_operands.items[statement->first_operand + i];
        for (uint32_t m = 0; m < operand->mention_count; m++) {
            const Mention *label = &program->mentions.items[operand->first_mention + m];
            uint32_t target = instruction_at_address(program, label->value);
            if (target != NO_INDEX && !mention_bounds_calls(label) &&
                function_holding(program, target)->first != target)
                search->is_entered[target] = true;
        }
    }
}
