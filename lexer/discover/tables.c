/* Finds the jump tables that no relocation shows: all those of a linked file, and in an object those whose
 * entries are distances from the table's start. Some instruction must take the table's address. */
#include "lexer/discover/discover.h"

#include <stdlib.h>

#include "bytes.h"

/* Words among the code, read as a jump table. */
typedef struct {
    SectionWords *code;
    uint32_t first, count;
    uint32_t base;     /* added to each entry: 0, or the table's address */
    uint64_t distance; /* the sum of the distances from the table to its targets */
} TableGuess;

static WordRef entry_target(const Discovery *discovery, const TableGuess *table, uint32_t index)
{
    const SectionWords *code = table->code;
    uint32_t word = code->words[index].word;
    if (!word || (code->kinds[index] != WORD_IS_DATA && code->kinds[index] != WORD_IS_UNKNOWN))
        return (WordRef){0};
    WordRef target = word_at(discovery, code->section, table->base + word);
    bool is_in_table = target.index >= table->first && target.index <= index;
    if (!target.code || is_in_table || !code->words[target.index].opcode ||
        code->kinds[target.index] == WORD_IS_DATA)
        return (WordRef){0};
    return target;
}

/* A table ends at the first word that is no address of code, or at the first of its own targets. */
static TableGuess measure_table(const Discovery *discovery, SectionWords *code, uint32_t first, uint32_t base)
{
    TableGuess table = {.code = code, .first = first, .base = base};
    uint32_t end = code->count;
    for (uint32_t i = first; i < end; i++) {
        WordRef target = entry_target(discovery, &table, i);
        if (!target.code || (code->marks[i] & (MARK_DECLARED | MARK_CALLED | MARK_BRANCHED_TO)))
            break;
        if (target.index > i && target.index < end)
            end = target.index;
        table.distance += (uint64_t)labs((long)target.index - (long)first);
        table.count++;
    }
    return table;
}

/* The entries are addresses or distances. The reading that explains more words wins, and then the one whose
 * targets are nearer. */
static TableGuess read_table(const Discovery *discovery, SectionWords *code, uint32_t first,
                             bool may_be_relative)
{
    TableGuess absolute = {0}, relative = {0};
    if (discovery->program->is_linked)
        absolute = measure_table(discovery, code, first, 0);
    if (may_be_relative)
        relative = measure_table(discovery, code, first, code->words[first].address);
    if (absolute.count != relative.count)
        return absolute.count > relative.count ? absolute : relative;
    return absolute.distance <= relative.distance ? absolute : relative;
}

static void add_table(const Discovery *discovery, const TableGuess *table)
{
    const SectionWords *code = table->code;
    for (uint32_t i = table->first; i < table->first + table->count; i++) {
        uint32_t target = entry_target(discovery, table, i).index;
        code->marks[i] |= MARK_OBJECT;
        code->marks[target] |= MARK_POINTED_TO;
        VECTOR_PUSH(
            discovery->program->code_pointers,
            (CodePointer){code->section, code->section, code->words[i].address, code->words[target].address});
    }
}

static bool falls_through(const Instruction *word)
{
    return word && word->opcode && !opcode_ends_flow(word->opcode) && word->opcode->kind != KIND_STOP;
}

static void find_in_section(const Discovery *discovery, SectionWords *code)
{
    const Instruction *before = NULL; /* the last word that is no padding; null after a table */
    for (uint32_t i = 0; i < code->count; i++) {
        unsigned marks = code->marks[i];
        if (marks & MARK_PADDING)
            continue;
        bool is_named = marks & (MARK_ADDRESSED | MARK_LOADED);
        /* In an object, a word that is already known as data has a relocation or is in a data symbol. */
        if (is_named && !falls_through(before) && (discovery->program->is_linked || !(marks & MARK_OBJECT))) {
            TableGuess table = read_table(discovery, code, i, before && word_is_computed_jump(before));
            if (table.count) {
                add_table(discovery, &table);
                i += table.count - 1;
                before = NULL;
                continue;
            }
        }
        before = &code->words[i];
    }
}

/* The word at an address in a linked file's data, or 0. */
static uint32_t data_word(const Discovery *discovery, uint32_t address)
{
    if (discovery->section_map[address / 4] < 0)
        return 0;
    const Section *section = &discovery->program->sections.items[discovery->section_map[address / 4]];
    uint32_t offset = address - section->address;
    bool is_data = !section->is_code && section->bytes && (uint64_t)offset + 4 <= section->size;
    return is_data ? load_big_endian(section->bytes + offset) : 0;
}

/* `is_taken` has a flag for each word of the local store, so that no entry is added twice. */
static void add_data_table(const Discovery *discovery, const SectionWords *code, uint32_t address,
                           bool *is_taken)
{
    for (; address % 4 == 0 && address < LOCAL_STORE_SIZE && !is_taken[address / 4]; address += 4) {
        uint32_t entry = data_word(discovery, address);
        WordRef target = word_at(discovery, code->section, entry);
        if (!entry || !target.code || !code->words[target.index].opcode)
            return;
        is_taken[address / 4] = true;
        mark_word(target, MARK_POINTED_TO);
        VECTOR_PUSH(discovery->program->code_pointers,
                    (CodePointer){discovery->section_map[address / 4], code->section, address, entry});
    }
}

/* A table in a data section is named by an ila or a load, shortly before its jump in the same function. */
static void find_in_data(const Discovery *discovery, const SectionWords *code, bool *is_taken)
{
    enum { MOST_WORDS_BEFORE = 256 };
    uint32_t jump = NO_INDEX;
    for (uint32_t i = code->count; i-- > 0;) {
        const Instruction *instruction = &code->words[i];
        if (word_is_computed_jump(instruction))
            jump = i;
        else if (jump - i <= MOST_WORDS_BEFORE && instruction->opcode &&
                 (instruction_is(instruction, OP_ILA) ||
                  (instruction->opcode->kind == KIND_LOAD && instruction->immediate.section >= 0)))
            add_data_table(discovery, code, (uint32_t)instruction->immediate.value, is_taken);
        if (code->marks[i] & MARK_DECLARED)
            jump = NO_INDEX;
    }
}

void find_unrelocated_tables(Discovery *discovery)
{
    bool *is_taken = discovery->program->is_linked ? alloc_zeroed(LOCAL_STORE_SIZE / 4, sizeof(bool)) : NULL;
    for (uint32_t i = 0; i < discovery->section_count; i++) {
        find_in_section(discovery, &discovery->sections[i]);
        if (is_taken)
            find_in_data(discovery, &discovery->sections[i], is_taken);
    }
    free(is_taken);
}
