/* Building an image, for the readers of ELF and of objdump's text alike. */
#include "lexer/binary/binary.h"

#include <string.h>
#include <uthash.h>

bool image_begin(Reading *reading, Image *image, const char *path)
{
    *image = (Image){0};
    if (++reading->image_count > MAX_IMAGES) {
        diag_error(reading->diag, path, "more than the limit of %d SPU files in one input", MAX_IMAGES);
        reading->is_past_limit = true;
        return false;
    }
    image->program.path = arena_string(&image->program.arena, path, strlen(path));
    return true;
}

bool reading_take_words(Reading *reading, const char *path, size_t count)
{
    reading->word_count += count;
    if (reading->word_count <= MAX_SECTION_SIZE / 4)
        return true;
    diag_error(reading->diag, path, "more than the limit of %d MiB of code sections in one input",
               MAX_SECTION_SIZE >> 20);
    reading->is_past_limit = true;
    return false;
}

int32_t image_add_section(Image *image, Section section)
{
    VECTOR_PUSH(image->program.sections, section);
    VECTOR_PUSH(image->code, (CodeWords){0});
    return (int32_t)image->code.count - 1;
}

void image_add_word(Image *image, int32_t section, uint32_t word, SourcePlace source)
{
    CodeWords *code = &image->code.items[section];
    uint32_t address = image->program.sections.items[section].address + 4 * code->words.count;
    VECTOR_PUSH(code->words, (Instruction){.address = address, .word = word, .source = source});
    VECTOR_PUSH(code->kinds, WORD_IS_UNKNOWN);
}

bool is_false_code_section(const char *name)
{
    return strcmp(name, ".SpuGUID") == 0;
}

Immediate image_symbol_plus(const Image *image, uint32_t symbol, uint32_t addend)
{
    const Symbol *entry = &image->program.symbols.items[symbol];
    return (Immediate){(int32_t)(entry->address + addend), entry->section, symbol};
}

static void relocate_instruction(Instruction *instruction, Relocation relocation)
{
    Immediate target = relocation.target;
    if (relocation.type == RELOCATION_REL9 || relocation.type == RELOCATION_REL9I) {
        if (target.section == relocation.section)
            instruction->hinted_branch = (uint32_t)target.value;
        return;
    }
    bool is_high = relocation.type == RELOCATION_ADDR16_HI, is_low = relocation.type == RELOCATION_ADDR16_LO;
    if (target.section != SECTION_CONSTANT)
        instruction->flags |= (is_high ? INSTRUCTION_HIGH_HALF : 0) | (is_low ? INSTRUCTION_LOW_HALF : 0);
    else if (is_high || is_low)
        target.value = (int32_t)((uint32_t)target.value >> (is_high ? 16 : 0) & 0xffff);
    instruction->immediate = target;
}

void image_relocate(Image *image, const Decoder *decoder, Relocation relocation)
{
    Program *program = &image->program;
    Immediate target = relocation.target;
    RelocationType type = relocation.type;
    if (type == RELOCATION_ADDR32 && target.section >= 0 && program->sections.items[target.section].is_code)
        VECTOR_PUSH(program->code_pointers, (CodePointer){relocation.section, target.section,
                                                          relocation.address, (uint32_t)target.value});

    CodeWords *code = &image->code.items[relocation.section];
    uint32_t index = (relocation.address - program->sections.items[relocation.section].address) / 4;
    if (index >= code->words.count || type == RELOCATION_NONE || type >= RELOCATION_ADD_PIC)
        return;
    if (type == RELOCATION_ADDR32 || type == RELOCATION_REL32 || type >= RELOCATION_PPU32) {
        code->kinds.items[index] = WORD_IS_DATA;
        return;
    }
    Instruction *instruction = &code->words.items[index];
    const Opcode *opcode = decoder_find(decoder, instruction->word);
    if (!opcode)
        return;
    /* A hint may have two relocations. */
    if (!instruction->opcode)
        instruction_set_word(instruction, opcode, instruction->word, relocation.section);
    relocate_instruction(instruction, relocation);
}

struct NameEntry {
    uint32_t number;
    UT_hash_handle hh;
};

uint32_t names_find(NameTable table, const char *name, size_t length)
{
    struct NameEntry *entry;
    HASH_FIND(hh, table, name, (unsigned)length, entry);
    return entry ? entry->number : NO_INDEX;
}

void names_add(NameTable *table, Arena *arena, const char *name, uint32_t number)
{
    struct NameEntry *entry = ARENA_NEW(arena, struct NameEntry, 1);
    unsigned length = (unsigned)strlen(name);
    entry->number = number;
    HASH_ADD_KEYPTR(hh, *table, name, length, entry);
}

void names_free(NameTable *table)
{
    HASH_CLEAR(hh, *table);
}

uint32_t image_source_file(Image *image, NameTable *files, const char *name, size_t length)
{
    Program *program = &image->program;
    uint32_t index = names_find(*files, name, length);
    if (index != NO_INDEX)
        return index;
    const char *copy = arena_string(&program->arena, name, length);
    names_add(files, &program->arena, copy, program->source_files.count);
    VECTOR_PUSH(program->source_files, copy);
    return program->source_files.count - 1;
}
