/* Decodes an image's words, and finds a word by its address. */
#include <stdlib.h>

#include "lexer/discover/discover.h"

enum { STORE_WORDS = LOCAL_STORE_SIZE / 4 };

WordRef word_at(const Discovery *discovery, int32_t section, uint32_t address)
{
    if (section < 0 || (uint32_t)section >= discovery->section_count)
        return (WordRef){0};
    SectionWords *code = &discovery->sections[section];
    uint32_t offset = address - code->address;
    return offset % 4 == 0 && offset / 4 < code->count ? (WordRef){code, offset / 4} : (WordRef){0};
}

/* Overlays share addresses, so the section that asks comes first. */
int32_t section_holding(const Discovery *discovery, const SectionWords *from, uint32_t address)
{
    if ((address - from->address) / 4 < from->count)
        return from->section;
    return address < LOCAL_STORE_SIZE ? discovery->section_map[address / 4] : SECTION_CONSTANT;
}

WordRef branch_target_word(const Discovery *discovery, const Instruction *instruction)
{
    if (!opcode_is_branch(instruction->opcode) || opcode_is_indirect(instruction->opcode))
        return (WordRef){0};
    return word_at(discovery, instruction->immediate.section, (uint32_t)instruction->immediate.value & ~3U);
}

void mark_word(WordRef word, unsigned marks)
{
    if (word.code)
        word.code->marks[word.index] |= (uint16_t)marks;
}

/* Each section is added at its start and taken away at its end, so that many overlays cost no more than one.
 * Where the running count of sections is 1, the running sum of their numbers is that section. */
static int32_t *map_sections(const Program *program)
{
    struct Cover {
        uint32_t count, sum;
    } *changes = alloc_zeroed(STORE_WORDS + 1, sizeof *changes), cover = {0};
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        uint64_t first = section->address / 4;
        uint64_t end = MINIMUM(((uint64_t)section->address + section->size + 3) / 4, STORE_WORDS);
        if (!section->is_allocated || !section->size || first >= STORE_WORDS)
            continue;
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

/* Gives a linked file's address operand its section. Addresses wrap round the local store. */
static void place_address_operand(const Discovery *discovery, const SectionWords *code,
                                  Instruction *instruction)
{
    if (!has_leading_operand(instruction->opcode, OPERAND_REL18) &&
        !has_leading_operand(instruction->opcode, OPERAND_ABS18))
        return;
    uint32_t address = (uint32_t)instruction->immediate.value;
    if (section_holding(discovery, code, address) != code->section)
        address %= LOCAL_STORE_SIZE;
    instruction->immediate =
        (Immediate){(int32_t)address, section_holding(discovery, code, address), NO_INDEX};
}

static void decode_words(const Discovery *discovery, const SectionWords *code, const Decoder *decoder)
{
    for (uint32_t i = 0; i < code->count; i++) {
        Instruction *word = &code->words[i];
        const Opcode *opcode =
            is_written_code(code, i) || word->opcode ? NULL : decoder_find(decoder, word->word);
        if (!opcode)
            continue;
        instruction_set_word(word, opcode, word->word, code->section);
        if (discovery->program->is_linked)
            place_address_operand(discovery, code, word);
    }
}

void discovery_begin(Discovery *discovery, Image *image)
{
    Program *program = &image->program;
    *discovery = (Discovery){.image = image,
                             .program = program,
                             .sections = alloc_zeroed(image->code.count, sizeof(SectionWords)),
                             .section_count = image->code.count,
                             .section_map = program->is_linked ? map_sections(program) : NULL};
    Decoder decoder;
    decoder_init(&decoder);
    for (uint32_t i = 0; i < discovery->section_count; i++) {
        const CodeWords *code = &image->code.items[i];
        discovery->sections[i] =
            (SectionWords){.words = code->words.items,
                           .kinds = code->kinds.items,
                           .marks = alloc_zeroed((size_t)code->words.count + 1, sizeof(uint16_t)),
                           .count = code->words.count,
                           .address = program->sections.items[i].address,
                           .section = (int32_t)i};
        decode_words(discovery, &discovery->sections[i], &decoder);
    }
}

void discovery_end(Discovery *discovery)
{
    for (uint32_t i = 0; i < discovery->section_count; i++)
        free(discovery->sections[i].marks);
    free(discovery->sections);
    free(discovery->section_map);
}
