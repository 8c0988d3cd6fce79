/* Decodes a word of the local store, binds it to its registers, and finds it in the program. */
#include "state.h"

static void end_invalid(Interpreter *interpreter, uint32_t word, const Opcode *opcode)
{
    Spu *spu = interpreter->spu;
    const char *place = layout_describe_address(interpreter->layout, spu->pc, &spu->execution->arena);
    if (opcode)
        SPU_END(spu, END_INVALID_INSTRUCTION,
                "'%s' at %s is an instruction of celledp only; use --march=celledp", opcode->mnemonic, place);
    else
        SPU_END(spu, END_INVALID_INSTRUCTION,
                "execution went on to the word 0x%08x at %s, which is no instruction", word, place);
}

bool decode_word(Interpreter *interpreter, DecodedWord *decoded, uint32_t word)
{
    Spu *spu = interpreter->spu;
    March march = interpreter->pipeline.machine.march;
    const Opcode *opcode = decoder_find(&interpreter->decoder, word);
    if (!opcode || (opcode->flags & OPCODE_CELLEDP_ONLY && march != MARCH_CELLEDP)) {
        end_invalid(interpreter, word, opcode);
        return false;
    }
    Instruction *instruction = &decoded->instruction;
    *instruction = (Instruction){.address = spu->pc};
    instruction_set_word(instruction, opcode, word, 0);
    instruction->hinted_branch &= CODE_MASK;
    const UndefinedUse *uses = interpreter->layout->undefined_uses;
    if (uses && uses[spu->pc / 4].target && uses[spu->pc / 4].word == word)
        instruction->immediate.value = (int32_t)uses[spu->pc / 4].target;
    operation_bind(&decoded->operation, instruction, march, spu->registers, &spu->fpscr);

    CodeMap *code = &interpreter->profiler->code;
    if (code->instruction_at[spu->pc / 4] == NO_INDEX) {
        bool goes_on =
            interpreter->arrival.kind == ARRIVAL_IN_LINE || interpreter->arrival.kind == ARRIVAL_JUMP;
        code_map_add(code, instruction, goes_on ? interpreter->profiler->function : NO_INDEX);
    }
    decoded->index = code->instruction_at[spu->pc / 4];
    decoded->function = code->function_at[spu->pc / 4];
    const Program *program = code->program;
    if (decoded->index < program->instructions.count &&
        (program->instructions.items[decoded->index].word ^ word) >> (32 - opcode->opcode_bits))
        spu_note(spu, "The program replaced instructions of its own. Their cycles are shown beside those "
                      "that the file has there.");
    return true;
}
