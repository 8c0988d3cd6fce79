/* Judges the optimizer's output by means that the optimizer does not use itself. */
#ifndef TESTS_FUZZ_REWRITE_ORACLE_H
#define TESTS_FUZZ_REWRITE_ORACLE_H

#include <string.h>

#include "run.h"

static inline bool oracle_same_sections(const Program *before, const Program *after)
{
    bool same = before->sections.count == after->sections.count;
    for (uint32_t i = 0; same && i < before->sections.count; i++) {
        const Section *old = &before->sections.items[i], *new = &after->sections.items[i];
        same = old->alignment == new->alignment;
        if (same && !old->is_code && !section_describes_code(old))
            same = old->size == new->size && !old->bytes == !new->bytes &&
                   (!old->bytes || !memcmp(old->bytes, new->bytes, old->size));
    }
    return same;
}

/* A rewrite may repeat an instruction, but it drops only nops and hints. */
static inline bool oracle_keeps_opcodes(const Program *before, const Program *after)
{
    int64_t lost[OPCODE_COUNT] = {0};
    for (uint32_t i = 0; i < before->instructions.count; i++)
        lost[before->instructions.items[i].opcode->id]++;
    for (uint32_t i = 0; i < after->instructions.count; i++)
        lost[after->instructions.items[i].opcode->id]--;
    for (size_t id = 0; id < OPCODE_COUNT; id++)
        if (lost[id] > 0 && !opcode_is_nop(&opcode_table[id]) && opcode_table[id].unit != UNIT_HBR)
            return false;
    return true;
}

/* Code that only calculates in registers cannot see its own address, its bytes or the time. */
static inline bool oracle_can_run(const Program *program)
{
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const Instruction *at = &program->instructions.items[i];
        OpcodeKind kind = at->opcode->kind;
        bool is_control = kind == KIND_JUMP || kind == KIND_COND || at->opcode->unit == UNIT_HBR ||
                          (kind == KIND_JUMP_IND && at->reads[0] == LINK_REGISTER);
        bool calculates = kind == KIND_PLAIN && at->immediate.section == SECTION_CONSTANT &&
                          !instruction_has(at, OPCODE_SPECIAL_REGISTER) && at->writes != LINK_REGISTER &&
                          !memchr(at->reads, LINK_REGISTER, sizeof at->reads);
        if (!is_control && !calculates)
            return false;
    }
    return program->functions.count;
}

static inline bool oracle_returns(const Program *program, uint64_t max_cycles, uint32_t result[4])
{
    const char *arguments[] = {"3", "5", "17", "1000"};
    RunOptions options = {.function = program->functions.items[0].name,
                          .arguments = {arguments, COUNT_OF(arguments), COUNT_OF(arguments)},
                          .max_cycles = max_cycles};
    Execution execution;
    bool returns = run_program(&execution, program, MARCH_CELL, &options, &(Diagnostics){0}) == RUN_DONE &&
                   execution.end == END_RETURNED;
    if (returns)
        memcpy(result, execution.result, sizeof execution.result);
    execution_free(&execution);
    return returns;
}

/* Returns what is wrong with the rewritten program, or null. */
static inline const char *rewrite_fault(const Program *before, const Program *after)
{
    enum { MAX_CYCLES = 20000 };
    uint32_t expected[4], found[4];
    if (!oracle_same_sections(before, after))
        return "a section differs";
    if (!oracle_keeps_opcodes(before, after))
        return "an instruction is lost";
    if (oracle_can_run(before) && oracle_returns(before, MAX_CYCLES, expected) &&
        (!oracle_returns(after, UINT64_C(100) * MAX_CYCLES, found) ||
         memcmp(expected, found, sizeof found) != 0))
        return "the result differs";
    return NULL;
}

#endif
