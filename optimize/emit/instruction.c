/* An operand keeps the user's text unless its register or offset has changed, or the text would mean
 * something else in the new place. */
#include "optimize/emit/emitter.h"

#include <string.h>

/* After `n = n+16` in the middle of a block, `n` means one thing above that line and another below. */
static bool names_changing_symbol(const Emitter *emitter, const WrittenOperand *operand)
{
    const Mention *mentions = emitter->program->mentions.items;
    for (uint32_t m = operand->first_mention; m < operand->first_mention + operand->mention_count; m++)
        for (uint32_t i = 0; mentions[m].name && i < emitter->changing.count; i++)
            if (!strcmp(mentions[m].name, emitter->changing.items[i]))
                return true;
    return false;
}

static const Statement *statement_of(const Emitter *emitter, const Op *op)
{
    return &emitter->index->statements[emitter->index->statement_of[op->origin]];
}

static uint32_t with_register(uint32_t word, OperandKind kind, uint8_t r)
{
    return kind == OPERAND_NONE ? word : (word & ~operand_mask(kind)) | operand_encode(kind, r);
}

static Instruction edited(const Instruction *original, const Op *op)
{
    Instruction now = *original;
    now.word = with_register(now.word, now.opcode->writes, op->code.writes);
    for (size_t k = 0; k < COUNT_OF(now.reads); k++)
        now.word = with_register(now.word, now.opcode->reads[k], op->code.reads[k]);
    if (instruction_accesses_memory(original))
        now.immediate = op->code.immediate;
    return now;
}

/* `position` counts the operands that are written; a short form leaves the opcode's first one out. */
static void emit_operand(Emitter *emitter, const Op *op, uint32_t position)
{
    const Program *program = emitter->program;
    const Statement *statement = statement_of(emitter, op);
    const WrittenOperand *operand = &program->written_operands.items[statement->first_operand + position];
    const Instruction *original = &program->instructions.items[op->origin], now = edited(original, op);
    const uint8_t *kinds = original->opcode->operands;
    bool is_short = statement->operand_count < MAX_OPERANDS && kinds[statement->operand_count];
    OperandKind kind = kinds[position + is_short];
    bool has_changed = operand_is_register(kind) ? (now.word ^ original->word) & operand_mask(kind)
                                                 : now.immediate.value != original->immediate.value;
    char spelling[DISASSEMBLY_SIZE];
    if (has_changed || names_changing_symbol(emitter, operand))
        fwrite(spelling, 1, program_spell_operand(program, statement->section, &now, kind, spelling),
               emitter->out);
    else
        fwrite(statement->text + operand->start, 1, operand->length, emitter->out);
}

void emit_instruction_text(Emitter *emitter, const Op *op, const char *target)
{
    const Program *program = emitter->program;
    const Statement *statement = statement_of(emitter, op);
    uint32_t copied = 0;
    if (op->code.opcode != program->instructions.items[op->origin].opcode) {
        fputs(op->code.opcode->mnemonic, emitter->out);
        copied = statement->head_length;
    }
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const WrittenOperand *operand = &program->written_operands.items[statement->first_operand + i];
        fwrite(statement->text + copied, 1, operand->start - copied, emitter->out);
        if (target && i + 1 == statement->operand_count)
            fputs(target, emitter->out);
        else
            emit_operand(emitter, op, i);
        copied = operand->start + operand->length;
    }
    fwrite(statement->text + copied, 1, MAXIMUM(statement->length, copied) - copied, emitter->out);
}

void emit_last_operand(Emitter *emitter, const Op *op)
{
    emit_operand(emitter, op, statement_of(emitter, op)->operand_count - 1);
}

void emit_made_instruction(Emitter *emitter, int32_t section, const Op *op)
{
    char text[DISASSEMBLY_SIZE];
    Instruction code = edited(&op->code, op);
    fwrite(text, 1, program_disassemble(emitter->program, section, &code, text), emitter->out);
}
