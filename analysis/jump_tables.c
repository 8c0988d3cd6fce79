/* Finds where a function's computed jumps can go, from the words of data that point into it. */
#include "flow_private.h"

#include <stdlib.h>

enum {
    TRACE_LIMIT = 256,    /* instructions searched for the one that names a table */
    TABLE_ALIGNMENT = 16, /* the most padding between a jump and its table */
    EDGES_PER_INSTRUCTION = 64,
};

static uint64_t entry_place(const TableEntry *entry)
{
    return (uint64_t)(uint32_t)entry->section << 32 | entry->address;
}

static int compare_entries(const void *left, const void *right)
{
    return ORDER(entry_place(left), entry_place(right));
}

/* A pointer to the function's start is a function pointer, and no case of a switch. */
static void collect_entries(JumpTables *tables, const Program *program, const Function *function)
{
    uint32_t last = program->instructions.items[function->first + function->count - 1].address;
    for (uint32_t i = program_first_pointer(program, function->section, function->address + 1);
         i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        if (pointer->target_section != function->section || pointer->target > last)
            break;
        uint32_t target = program_instruction_at(program, function, pointer->target);
        if (target != NO_INDEX)
            VECTOR_PUSH(tables->entries, (TableEntry){pointer->section, pointer->address, target, false});
    }
    sort_items(tables->entries.items, tables->entries.count, sizeof(TableEntry), compare_entries);
}

static uint32_t entry_at(const JumpTables *tables, int32_t section, uint32_t address)
{
    TableEntry key = {.section = section, .address = address};
    const TableEntry *entry =
        bsearch(&key, tables->entries.items, tables->entries.count, sizeof key, compare_entries);
    return entry ? (uint32_t)(entry - tables->entries.items) : NO_INDEX;
}

/* GCC puts a table straight after its jump. */
static uint32_t table_after(const JumpTables *tables, int32_t section, const Instruction *jump)
{
    uint32_t entry = NO_INDEX;
    for (uint32_t offset = 4; offset <= TABLE_ALIGNMENT && entry == NO_INDEX; offset += 4)
        entry = entry_at(tables, section, jump->address + offset);
    return entry;
}

static uint32_t table_named(const JumpTables *tables, const Program *program, Immediate address)
{
    if (address.section != SECTION_CONSTANT || !program->is_linked)
        return entry_at(tables, address.section, (uint32_t)address.value);
    /* A linked file no longer says which section a constant points into: try the outer two. */
    const TableEntry *entries = tables->entries.items;
    uint32_t entry = entry_at(tables, entries[0].section, (uint32_t)address.value);
    return entry != NO_INDEX
               ? entry
               : entry_at(tables, entries[tables->entries.count - 1].section, (uint32_t)address.value);
}

/* Follows the jump's register back to an instruction that names a table. */
static uint32_t table_traced(const JumpTables *tables, const Program *program, const Function *function,
                             uint32_t jump)
{
    const Instruction *instructions = program->instructions.items;
    bool feeds[REGISTER_COUNT + 1] = {0};
    feeds[operand_decode(OPERAND_RA, instructions[jump].word)] = true;
    for (uint32_t i = jump; i-- > function->first && jump - i <= TRACE_LIMIT;) {
        const Instruction *instruction = &instructions[i];
        if (instruction->writes == NO_REGISTER || !feeds[instruction->writes])
            continue;
        uint32_t entry = table_named(tables, program, instruction->immediate);
        if (entry != NO_INDEX)
            return entry;
        feeds[instruction->writes] = false;
        for (size_t r = 0; r < COUNT_OF(instruction->reads); r++)
            feeds[instruction->reads[r]] = true;
    }
    return NO_INDEX;
}

/* A jump whose table was not found may use any. Past a limit on the edges, it counts as unknown. */
static void measure_tables(JumpTables *tables, const Function *function)
{
    const TableEntry *entries = tables->entries.items;
    uint64_t edges_left = (uint64_t)function->count * EDGES_PER_INSTRUCTION + tables->entries.count;
    for (uint32_t i = 0; i < tables->jumps.count; i++) {
        TableJump *jump = &tables->jumps.items[i];
        bool any = jump->first_entry == NO_INDEX;
        uint32_t first = any ? 0 : jump->first_entry, end = any ? tables->entries.count : first + 1;
        while (end < tables->entries.count && end - first <= edges_left && !entries[end].starts_table &&
               entries[end].section == entries[first].section)
            end++;
        bool fits = end - first <= edges_left;
        edges_left = fits ? edges_left - (end - first) : 0;
        jump->first_entry = first;
        jump->end_entry = fits ? end : first;
    }
}

void jump_tables_find(JumpTables *tables, const Program *program, const Function *function)
{
    *tables = (JumpTables){0};
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        if (instruction_is_computed_jump(&program->instructions.items[i]))
            VECTOR_PUSH(tables->jumps, (TableJump){i, NO_INDEX, NO_INDEX});
    if (!tables->jumps.count)
        return;

    collect_entries(tables, program, function);
    for (uint32_t i = 0; i < tables->jumps.count && tables->entries.count; i++) {
        TableJump *jump = &tables->jumps.items[i];
        jump->first_entry = table_traced(tables, program, function, jump->instruction);
        if (jump->first_entry == NO_INDEX)
            jump->first_entry =
                table_after(tables, function->section, &program->instructions.items[jump->instruction]);
        if (jump->first_entry != NO_INDEX)
            tables->entries.items[jump->first_entry].starts_table = true;
    }
    measure_tables(tables, function);
}

void jump_tables_free(JumpTables *tables)
{
    free(tables->entries.items);
    free(tables->jumps.items);
}
