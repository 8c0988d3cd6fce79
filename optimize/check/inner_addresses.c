/* Covers jump tables, the address that position-independent code takes of itself, and exceptions. */
#include "optimize/check/proofs.h"

#include <stdlib.h>
#include <string.h>

/* The relocations show that a table has moved whole. All else in a gap is dropped, so it must be padding. */
static bool is_droppable_gap(const Program *program, int32_t section, const Instruction *before)
{
    const uint8_t *bytes = program->sections.items[section].bytes;
    for (uint32_t at = before->address + 4; at < before[1].address; at += 4) {
        uint32_t word = 0;
        for (uint32_t i = 0; i < 4; i++)
            word = word << 8 | bytes[at + i];
        if (!opcode_ends_flow(before->opcode) ||
            (!program_table_word(program, section, at) && word != WORD_NOP && word != WORD_LNOP))
            return false;
    }
    return true;
}

/* Elsewhere, addresses that differ by nops count as the same. One that is subtracted from a link may not. */
static bool misses_link(const Program *program, const Function *function, const Instruction *at)
{
    if ((opcode_is_branch(at->opcode) && !opcode_links(at->opcode)) || at->opcode->kind == KIND_HINT ||
        at->immediate.section != function->section)
        return false;
    uint32_t target = program_instruction_at(program, function, (uint32_t)at->immediate.value), i = target;
    if (target == NO_INDEX)
        return false;
    const Instruction *code = program->instructions.items;
    while (i > function->first && opcode_is_nop(code[i - 1].opcode))
        i--;
    return i < target && i > function->first && opcode_links(code[i - 1].opcode) &&
           (at == &code[i - 1] || !instruction_is_call(&code[i - 1], function->section));
}

const char *check_inner_addresses(const AddressMap *map, uint32_t function)
{
    const Function *old = &map->before->functions.items[function],
                   *new = &map->after->functions.items[function];
    for (uint32_t i = old->first; i + 1 < old->first + old->count; i++)
        if (!is_droppable_gap(map->before, old->section, &map->before->instructions.items[i]))
            return "data lies between its instructions";
    for (uint32_t i = new->first; i < new->first + new->count; i++)
        if (misses_link(map->after, new, &map->after->instructions.items[i]))
            return "it takes another address of itself";
    return NULL;
}

/* Exceptions */

static const Statement *next_in_table(const Program *program, uint32_t *position)
{
    while (*position < program->statements.count) {
        const Statement *at = &program->statements.items[(*position)++];
        if (at->section >= 0 && section_lists_handlers(&program->sections.items[at->section]) &&
            at->kind != STATEMENT_CONTROL && at->directive != DIRECTIVE_SECTION)
            return at;
    }
    return NULL;
}

/* By instruction, and for the end: how many calls come before it in the file. */
static uint32_t *count_calls(const Program *program)
{
    uint32_t *calls = alloc_zeroed(program->instructions.count + 1, sizeof *calls);
    for (uint32_t i = 0; i < program->instructions.count; i++)
        calls[i + 1] = calls[i] + opcode_links(program->instructions.items[i].opcode);
    return calls;
}

typedef struct {
    const AddressMap *map;
    uint32_t *old_calls, *new_calls;
    const char **faults;
} HandlerCheck;

static uint32_t calls_before(const Program *program, const uint32_t *calls, uint32_t index, Immediate address)
{
    const Function *function = &program->functions.items[index];
    uint32_t at = program_instruction_at(program, function, (uint32_t)address.value);
    if (at == NO_INDEX)
        at = function->first + function->count;
    return calls[at] - calls[function->first];
}

/* A proof keeps the calls in their order, so a range holds the same calls if as many lie before each end. */
static bool has_followed(const HandlerCheck *check, const Mention *old, const Mention *new)
{
    const AddressMap *map = check->map;
    if (old->value.section < 0 || !map->before->sections.items[old->value.section].is_code)
        return true;
    uint32_t f = function_at_address(map->before, old->value);
    if (f == NO_INDEX || !map->claims[f].count)
        return same_address(map, old->value, new->value);
    if (mention_bounds_calls(old) ? calls_before(map->before, check->old_calls, f, old->value) !=
                                        calls_before(map->after, check->new_calls, f, new->value)
                                  : !same_address(map, old->value, new->value))
        check->faults[f] = "its table of exceptions would change";
    return true;
}

static bool same_statement(const HandlerCheck *check, const Statement *old, const Statement *new)
{
    const Program *before = check->map->before, *after = check->map->after;
    if (old->length != new->length || memcmp(old->text, new->text, old->length) != 0 ||
        old->operand_count != new->operand_count)
        return false;
    for (uint32_t i = 0; i < old->operand_count; i++) {
        const WrittenOperand *a = &before->written_operands.items[old->first_operand + i],
                             *b = &after->written_operands.items[new->first_operand + i];
        for (uint32_t m = 0; m < a->mention_count; m++)
            if (a->mention_count != b->mention_count ||
                !has_followed(check, &before->mentions.items[a->first_mention + m],
                              &after->mentions.items[b->first_mention + m]))
                return false;
    }
    return true;
}

bool check_exception_tables(const AddressMap *map, const char **faults)
{
    HandlerCheck check = {map, count_calls(map->before), count_calls(map->after), faults};
    uint32_t i = 0, j = 0;
    const Statement *before, *after;
    do {
        before = next_in_table(map->before, &i);
        after = next_in_table(map->after, &j);
    } while (before && after && same_statement(&check, before, after));
    free(check.old_calls);
    free(check.new_calls);
    return !before && !after;
}
