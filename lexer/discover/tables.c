/* Finds the jump tables that no relocation shows: those of a linked file, and those that hold distances
 * from their own start. An instruction names a table, and one among the code follows a jump. */
#include "lexer/discover/discover.h"

#include <stdlib.h>

typedef struct {
    Strip *strip;
    uint32_t first, count;
    uint32_t base;     /* what an entry is added to */
    uint64_t distance; /* of all its targets from it */
} Table;

static Spot entry_target(const Survey *survey, const Table *table, uint32_t index)
{
    const Strip *strip = table->strip;
    uint32_t word = strip->words[index].word;
    if (!word || (strip->kinds[index] != WORD_IS_DATA && strip->kinds[index] != WORD_IS_UNKNOWN))
        return (Spot){0};
    Spot target = survey_spot(survey, strip->section, table->base + word);
    bool is_in_table = target.index >= table->first && target.index <= index;
    if (!target.strip || is_in_table || !strip->words[target.index].opcode ||
        strip->kinds[target.index] == WORD_IS_DATA)
        return (Spot){0};
    return target;
}

static Table measure_table(const Survey *survey, Strip *strip, uint32_t first, uint32_t base)
{
    Table table = {.strip = strip, .first = first, .base = base};
    uint32_t end = strip->count;
    for (uint32_t i = first; i < end; i++) {
        Spot target = entry_target(survey, &table, i);
        if (!target.strip || (strip->marks[i] & (MARK_DECLARED | MARK_CALLED | MARK_BRANCHED_TO)))
            break;
        if (target.index > i && target.index < end)
            end = target.index;
        table.distance += (uint64_t)labs((long)target.index - (long)first);
        table.count++;
    }
    return table;
}

/* Where both readings fit, the right one has its targets nearer by. */
static Table read_table(const Survey *survey, Strip *strip, uint32_t first, bool may_be_relative)
{
    Table absolute = {0}, relative = {0};
    if (survey->program->is_linked)
        absolute = measure_table(survey, strip, first, 0);
    if (may_be_relative)
        relative = measure_table(survey, strip, first, strip->words[first].address);
    if (absolute.count != relative.count)
        return absolute.count > relative.count ? absolute : relative;
    return absolute.distance <= relative.distance ? absolute : relative;
}

static void add_table(const Survey *survey, const Table *table)
{
    const Strip *strip = table->strip;
    for (uint32_t i = table->first; i < table->first + table->count; i++) {
        uint32_t target = entry_target(survey, table, i).index;
        strip->marks[i] |= MARK_OBJECT;
        strip->marks[target] |= MARK_POINTED_TO;
        VECTOR_PUSH(survey->program->code_pointers,
                    (CodePointer){strip->section, strip->section, strip->words[i].address,
                                  strip->words[target].address});
    }
}

static void find_in_strip(const Survey *survey, Strip *strip)
{
    bool runs_on = false, after_computed_jump = false;
    for (uint32_t i = 0; i < strip->count; i++) {
        const Instruction *instruction = &strip->words[i];
        unsigned marks = strip->marks[i];
        if (marks & MARK_FILLER)
            continue;
        bool is_named = marks & (MARK_ADDRESSED | MARK_LOADED);
        /* Data that a symbol or a relocation has explained is left as it is, unless the file is linked. */
        if (!runs_on && is_named && (survey->program->is_linked || !(marks & MARK_OBJECT))) {
            Table table = read_table(survey, strip, i, after_computed_jump);
            if (table.count) {
                add_table(survey, &table);
                i += table.count - 1;
                after_computed_jump = false;
                continue;
            }
        }
        if (strip->is_plain[i]) {
            runs_on = true;
            after_computed_jump = false;
            continue;
        }
        const Opcode *opcode = instruction->opcode;
        runs_on = opcode && !opcode_ends_flow(opcode) && opcode->kind != KIND_STOP;
        after_computed_jump = is_computed_jump(instruction);
    }
}

/* Each entry is cleared once it is taken, so that none is taken twice. */
static void take_data_table(const Survey *survey, const Strip *strip, uint32_t address)
{
    for (; address % 4 == 0 && address < LOCAL_STORE_SIZE; address += 4) {
        uint32_t *entry = &survey->image->data[address / 4];
        Spot target = survey_spot(survey, strip->section, *entry);
        if (!*entry || !target.strip || !strip->words[target.index].opcode ||
            survey->section_map[address / 4] < 0)
            return;
        strip->marks[target.index] |= MARK_POINTED_TO;
        VECTOR_PUSH(survey->program->code_pointers,
                    (CodePointer){survey->section_map[address / 4], strip->section, address, *entry});
        *entry = 0;
    }
}

/* A table among the data is named not long before the jump that uses it. */
static void find_in_data(const Survey *survey, const Strip *strip)
{
    enum { MOST_WORDS_BEFORE = 256 };
    uint32_t jump = NO_INDEX;
    for (uint32_t i = strip->count; i-- > 0;) {
        const Instruction *instruction = &strip->words[i];
        if (is_computed_jump(instruction))
            jump = i;
        else if (jump - i <= MOST_WORDS_BEFORE && instruction->opcode &&
                 (instruction->opcode->operands[1] == OPERAND_U18 ||
                  (instruction->opcode->kind == KIND_LOAD && instruction->immediate.section >= 0)))
            take_data_table(survey, strip, (uint32_t)instruction->immediate.value);
        if (strip->marks[i] & MARK_DECLARED)
            jump = NO_INDEX;
    }
}

void survey_find_tables(Survey *survey)
{
    for (uint32_t i = 0; i < survey->strip_count; i++) {
        find_in_strip(survey, &survey->strips[i]);
        if (survey->image->data)
            find_in_data(survey, &survey->strips[i]);
    }
}
