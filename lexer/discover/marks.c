/* Decodes an image's words, and marks on them what its symbols and references say. */
#include "lexer/discover/discover.h"

#include <stdlib.h>

enum { STORE_WORDS = LOCAL_STORE_SIZE / 4 };

Spot survey_spot(const Survey *survey, int32_t section, uint32_t address)
{
    if (section < 0 || (uint32_t)section >= survey->strip_count)
        return (Spot){0};
    Strip *strip = &survey->strips[section];
    uint32_t offset = address - strip->address;
    return offset % 4 == 0 && offset / 4 < strip->count ? (Spot){strip, offset / 4} : (Spot){0};
}

/* Overlays share addresses, so the section that asks comes first. */
static int32_t section_holding(const Survey *survey, const Strip *from, uint32_t address)
{
    if ((address - from->address) / 4 < from->count)
        return from->section;
    return address < LOCAL_STORE_SIZE ? survey->section_map[address / 4] : SECTION_CONSTANT;
}

Spot survey_linked_spot(const Survey *survey, const Strip *from, uint32_t address)
{
    return survey_spot(survey, section_holding(survey, from, address), address);
}

Spot survey_target(const Survey *survey, const Instruction *instruction)
{
    if (!opcode_is_branch(instruction->opcode) || opcode_is_indirect(instruction->opcode))
        return (Spot){0};
    return survey_spot(survey, instruction->immediate.section, (uint32_t)instruction->immediate.value & ~3U);
}

/* Sums, along the addresses, how many sections cover each word and their numbers. */
static int32_t *map_sections(const Program *program)
{
    struct Cover {
        uint32_t count, sum;
    } *changes = alloc_zeroed(STORE_WORDS + 1, sizeof *changes), cover = {0};
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        uint64_t first = section->address / 4, end = ((uint64_t)section->address + section->size + 3) / 4;
        if (!section->size || first >= STORE_WORDS)
            continue;
        end = end < STORE_WORDS ? end : STORE_WORDS;
        changes[first] = (struct Cover){changes[first].count + 1, changes[first].sum + i};
        changes[end] = (struct Cover){changes[end].count - 1, changes[end].sum - i};
    }
    int32_t *map = alloc_zeroed(STORE_WORDS, sizeof *map);
    for (uint32_t i = 0; i < STORE_WORDS; i++) {
        cover = (struct Cover){cover.count + changes[i].count, cover.sum + changes[i].sum};
        map[i] = cover.count == 1 ? (int32_t)cover.sum : SECTION_CONSTANT;
    }
    free(changes);
    return map;
}

static bool has_operand(const Opcode *opcode, OperandKind kind)
{
    return opcode->operands[0] == kind || opcode->operands[1] == kind;
}

/* Addresses wrap round local store. */
static void place_linked_address(const Survey *survey, const Strip *strip, Instruction *instruction)
{
    bool is_relative = has_operand(instruction->opcode, OPERAND_REL18);
    if (!is_relative && !has_operand(instruction->opcode, OPERAND_ABS18))
        return;
    uint32_t address = (uint32_t)instruction->immediate.value;
    if (section_holding(survey, strip, address) != strip->section)
        address %= LOCAL_STORE_SIZE;
    instruction->immediate = (Immediate){(int32_t)address, section_holding(survey, strip, address), NO_INDEX};
}

static void decode_words(const Survey *survey, const Strip *strip, const Decoder *decoder)
{
    for (uint32_t i = 0; i < strip->count; i++) {
        Instruction *instruction = &strip->words[i];
        const Opcode *opcode = instruction->opcode;
        if (!opcode && strip->kinds[i] != WORD_IS_ERROR &&
            (opcode = decoder_find(decoder, instruction->word))) {
            instruction_set_word(instruction, opcode, instruction->word, strip->section);
            if (survey->program->is_linked)
                place_linked_address(survey, strip, instruction);
        }
        strip->is_plain[i] = opcode && !opcode_is_branch(opcode) && opcode->kind != KIND_STOP &&
                             !(opcode->flags & OPCODE_CELLEDP_ONLY) && instruction->immediate.section < 0 &&
                             !has_operand(opcode, OPERAND_U18);
    }
}

/* Marks a symbol's extent, but for what earlier symbols have covered, up to `*covered`. */
static void mark_extent(Spot spot, uint32_t size, uint16_t mark, uint32_t *covered)
{
    uint32_t words = size / 4 + (size % 4 != 0), left = spot.strip->count - spot.index;
    uint32_t end = spot.index + (words < left ? words : left);
    for (uint32_t i = spot.index > *covered ? spot.index : *covered; i < end; i++)
        spot.strip->marks[i] |= mark;
    if (end > *covered)
        *covered = end;
}

static void mark_symbols(const Survey *survey)
{
    const Program *program = survey->program;
    const Strip *strip = NULL;
    uint32_t sized_until = 0, object_until = 0;
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *symbol = &program->symbols.items[program->labels.items[i]];
        Spot spot = survey_spot(survey, symbol->section, symbol->address);
        if (!spot.strip || symbol->is_temporary)
            continue;
        if (spot.strip != strip)
            sized_until = object_until = 0;
        strip = spot.strip;
        strip->marks[spot.index] |= MARK_LABEL | (symbol->is_global ? MARK_GLOBAL : 0);
        if (symbol->type == SYMBOL_OBJECT) {
            mark_extent(spot, symbol->size ? symbol->size : 4, MARK_OBJECT, &object_until);
        } else if (symbol->type == SYMBOL_FUNCTION || symbol->size) {
            strip->marks[spot.index] |= MARK_DECLARED;
            mark_extent(spot, symbol->size, MARK_SIZED, &sized_until);
        }
    }
}

static void mark(Spot spot, uint16_t marks)
{
    if (spot.strip)
        spot.strip->marks[spot.index] |= marks;
}

static void mark_pointers(const Survey *survey)
{
    for (uint32_t i = 0; i < survey->program->code_pointers.count; i++) {
        const CodePointer *pointer = &survey->program->code_pointers.items[i];
        mark(survey_spot(survey, pointer->section, pointer->address), MARK_OBJECT);
        mark(survey_spot(survey, pointer->target_section, pointer->target), MARK_POINTED_TO);
    }
}

static void mark_branch(const Survey *survey, const Strip *strip, const Instruction *instruction)
{
    Spot target = survey_target(survey, instruction);
    if (instruction_is_call(instruction, strip->section)) {
        mark(target, MARK_CALLED);
        return;
    }
    mark(target, opcode_is_conditional(instruction->opcode) ? MARK_COND_TARGET : MARK_JUMPED_TO);
    if (target.strip == strip && (uint32_t)instruction->immediate.value > instruction->address)
        mark(target, MARK_FROM_BEFORE);
}

static void mark_reference(const Survey *survey, const Strip *strip, const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    int32_t section = instruction->immediate.section;
    uint32_t address = (uint32_t)instruction->immediate.value;
    if (opcode_is_branch(opcode)) {
        mark_branch(survey, strip, instruction);
    } else if (section < 0) {
        if (survey->program->is_linked && has_operand(opcode, OPERAND_U18) && address)
            mark(survey_linked_spot(survey, strip, address), MARK_ADDRESSED);
    } else if (opcode->kind == KIND_LOAD || opcode->kind == KIND_STORE) {
        for (uint32_t word = address & ~3U, end = (address | 15) + 1; word != end; word += 4)
            mark(survey_spot(survey, section, word), MARK_LOADED);
    } else if (opcode->kind != KIND_HINT) {
        mark(survey_spot(survey, section, address), MARK_ADDRESSED);
    }
}

void survey_mark_references(Survey *survey, unsigned required)
{
    enum { REFERENCES = MARK_CALLED | MARK_BRANCHED_TO | MARK_FROM_BEFORE | MARK_ADDRESSED | MARK_LOADED };
    const Strip *end = survey->strips + survey->strip_count;
    for (const Strip *strip = survey->strips; strip < end; strip++)
        for (uint32_t i = 0; i < strip->count; i++)
            strip->marks[i] &= (uint16_t)~REFERENCES;
    for (const Strip *strip = survey->strips; strip < end; strip++)
        for (uint32_t i = 0; i < strip->count; i++)
            if (!strip->is_plain[i] && strip->words[i].opcode && (strip->marks[i] & required) == required &&
                (required || strip->kinds[i] != WORD_IS_DATA))
                mark_reference(survey, strip, &strip->words[i]);
}

/* Padding ends on a multiple of 8, and nobody aligns the end of a function before giving its size. */
static bool looks_like_padding(const Strip *strip, uint32_t index)
{
    const Instruction *instruction = &strip->words[index];
    unsigned next = strip->marks[index + 1];
    if (instruction->word != WORD_NOP && instruction->word != WORD_LNOP)
        return false;
    if (instruction->address % 8 == 0)
        return instruction->word == WORD_NOP && (next & MARK_FILLER) && !(next & MARK_WAY_IN);
    if ((strip->marks[index] & MARK_SIZED) && (next & (MARK_SIZED | MARK_DECLARED)) != MARK_SIZED)
        return false;
    return true;
}

static void mark_filler(const Strip *strip, uint32_t alignment)
{
    for (uint32_t i = strip->count; i-- > 0;)
        if (strip->kinds[i] == WORD_IS_PADDING ||
            (strip->kinds[i] == WORD_IS_UNKNOWN && alignment >= 8 && looks_like_padding(strip, i)))
            strip->marks[i] |= MARK_FILLER;
}

void survey_begin(Survey *survey, Image *image)
{
    Program *program = &image->program;
    *survey = (Survey){.image = image, .program = program, .strip_count = image->code.count};
    survey->strips = alloc_zeroed(survey->strip_count, sizeof(Strip));
    if (program->is_linked)
        survey->section_map = map_sections(program);
    Decoder decoder;
    decoder_init(&decoder);
    for (uint32_t i = 0; i < survey->strip_count; i++) {
        const CodeWords *code = &image->code.items[i];
        survey->strips[i] = (Strip){.words = code->words.items,
                                    .kinds = code->kinds.items,
                                    .marks = alloc_zeroed((size_t)code->words.count + 1, sizeof(uint16_t)),
                                    .is_plain = alloc_zeroed(code->words.count, sizeof(bool)),
                                    .count = code->words.count,
                                    .address = program->sections.items[i].address,
                                    .section = (int32_t)i};
        decode_words(survey, &survey->strips[i], &decoder);
    }
    mark_symbols(survey);
    mark_pointers(survey);
    survey_mark_references(survey, 0);
    for (uint32_t i = 0; i < survey->strip_count; i++)
        mark_filler(&survey->strips[i], program->sections.items[i].alignment);
}

void survey_free(Survey *survey)
{
    for (uint32_t i = 0; i < survey->strip_count; i++) {
        free(survey->strips[i].marks);
        free(survey->strips[i].is_plain);
    }
    free(survey->strips);
    free(survey->section_map);
    free(survey->pending.items);
}
