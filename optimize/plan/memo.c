#include "optimize/plan/memo.h"

#include <string.h>

enum { SLOTS_PER_INSTRUCTION = 32, FEWEST_SLOTS = 8192, MOST_SLOTS = 1 << 21 };

TimingMemo *memo_make(uint32_t instructions)
{
    size_t count = MINIMUM(FEWEST_SLOTS + (size_t)instructions * SLOTS_PER_INSTRUCTION, MOST_SLOTS);
    TimingMemo *memo = alloc_zeroed(1, sizeof *memo + count * sizeof(TimedCode));
    memo->count = count;
    return memo;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_number(uint64_t hash, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return mix(hash, bits);
}

/* Of an address outside the function, only its place in a line can matter. */
static uint32_t relative(const Function *function, uint32_t address)
{
    uint32_t offset = address - function->address;
    return offset <= 4 * function->count ? offset : ~(address % LINE_BYTES);
}

uint64_t memo_hash(const Program *program, const Guide *guides, uint64_t seed)
{
    const Function *function = program->functions.items;
    uint64_t hash = mix(mix(1, seed), function->address % LINE_BYTES);
    for (uint32_t i = 0; i < function->count; i++) {
        const Instruction *code = &program->instructions.items[i];
        uint32_t value = (uint32_t)code->immediate.value, registers = code->writes;
        for (size_t k = 0; k < COUNT_OF(code->reads); k++)
            registers = registers << 8 | code->reads[k];
        hash = mix(hash, (uint64_t)code->opcode->id << 32 | registers);
        hash =
            mix(hash, (uint64_t)(uint32_t)code->immediate.section << 32 |
                          (code->immediate.section == function->section ? relative(function, value) : value));
        if (code->opcode->kind == KIND_HINT && code->hinted_branch != NO_INDEX)
            hash = mix(hash, relative(function, code->hinted_branch));
        const Guide *guide = &guides[i];
        if (guide->passes > 0 || guide->has_way)
            hash = mix(mix_number(mix_number(hash, guide->passes), guide->probability),
                       2U * guide->has_probability + guide->taken);
    }
    for (uint32_t i = 0; i < program->code_pointers.count; i++)
        hash = mix(hash, relative(function, program->code_pointers.items[i].target));
    return hash;
}
