/* Works out what the code in objdump's text refers to, and whether its file was linked. */
#include "lexer/binary/objdump.h"

uint32_t dumped_add_symbol(DumpedFile *file, Span name, int32_t section, uint32_t address)
{
    Program *program = &file->image.program;
    Symbol symbol = {
        .name = span_copy(&file->image.program.arena, name), .section = section, .address = address};
    symbol.is_temporary = strncmp(symbol.name, ".L", 2) == 0;
    uint32_t *first = name_index_enter(&file->symbols, &program->arena, symbol.name, strlen(symbol.name));
    *first = MINIMUM(*first, program->symbols.count);
    VECTOR_PUSH(program->symbols, symbol);
    return program->symbols.count - 1;
}

static Immediate resolve(DumpedFile *file, Span name, uint32_t addend)
{
    if (span_is(name, "*ABS*"))
        return (Immediate){(int32_t)addend, SECTION_CONSTANT, NO_INDEX};
    uint32_t section = name_index_find(file->sections, name.start, span_length(name));
    if (section != NO_INDEX)
        return (Immediate){(int32_t)addend, (int32_t)section, NO_INDEX};
    uint32_t symbol = name_index_find(file->symbols, name.start, span_length(name));
    if (symbol == NO_INDEX)
        symbol = dumped_add_symbol(file, name, SECTION_EXTERNAL, 0);
    const Symbol *entry = &file->image.program.symbols.items[symbol];
    return (Immediate){(int32_t)(entry->address + addend), entry->section, symbol};
}

/* Before linking, a relative operand is 0, so the instruction seems to name its own address. Gives the opcode
 * of such a word, or null. */
static const Opcode *awaits_linker(const Decoder *decoder, uint32_t word)
{
    const Opcode *opcode = decoder_find(decoder, word);
    bool is_relative =
        opcode && (opcode->operands[0] == OPERAND_REL18 || opcode->operands[1] == OPERAND_REL18);
    return is_relative && !(word & operand_mask(OPERAND_REL18)) ? opcode : NULL;
}

/* The text does not say whether the file is linked. Signs of an object are that all sections start at 0, and
 * that a call awaits the linker. A jump to itself proves less, since a linked file may have one. */
static bool looks_linked(const DumpedFile *file, const Decoder *decoder)
{
    const Image *image = &file->image;
    bool is_placed = false, has_open_operand = false;
    for (uint32_t i = 0; i < image->code.count; i++) {
        const CodeWords *code = &image->code.items[i];
        is_placed |= image->program.sections.items[i].address != 0;
        for (uint32_t j = 0; j < code->words.count; j++) {
            const Opcode *opcode = awaits_linker(decoder, code->words.items[j].word);
            if (opcode && opcode->kind == KIND_CALL)
                return false;
            has_open_operand |= opcode != NULL;
        }
    }
    return is_placed || (image->code.count == 1 && !has_open_operand);
}

/* Without -r, the targets that await the linker are not known. Left at 0, they would pass for loops. */
static void leave_targets_open(DumpedFile *file, const Decoder *decoder)
{
    Image *image = &file->image;
    for (uint32_t i = 0; i < image->code.count; i++) {
        for (uint32_t j = 0; j < image->code.items[i].words.count; j++) {
            const Instruction *word = &image->code.items[i].words.items[j];
            if (!awaits_linker(decoder, word->word))
                continue;
            Immediate target = resolve(file, span_of("?"), 0);
            VECTOR_PUSH(image->program.relocations,
                        (Relocation){RELOCATION_REL16, (int32_t)i, word->address, target});
        }
    }
    if (image->program.relocations.count)
        image_note(image, "Some targets await the linker and are shown as ?, so loops and calls "
                          "may be missed: give objdump -r, or time the object itself.");
}

static void fill_section_bytes(Image *image)
{
    for (uint32_t i = 0; i < image->code.count; i++) {
        const CodeWords *code = &image->code.items[i];
        uint8_t *bytes = arena_alloc(&image->program.arena, code->words.count, 4);
        for (size_t j = 0; j < code->words.count; j++)
            store_big_endian(bytes + 4 * j, code->words.items[j].word);
        image->program.sections.items[i].bytes = bytes;
    }
}

void dumped_resolve(DumpedFile *file, const Decoder *decoder)
{
    Image *image = &file->image;
    for (uint32_t i = 0; i < file->relocations.count; i++) {
        NamedRelocation named = file->relocations.items[i];
        named.relocation.target = resolve(file, named.name, (uint32_t)named.relocation.target.value);
        VECTOR_PUSH(image->program.relocations, named.relocation);
    }
    if (!file->relocations.count) {
        image->program.is_linked = looks_linked(file, decoder);
        if (!image->program.is_linked)
            leave_targets_open(file, decoder);
    }
    fill_section_bytes(image);
    if (file->has_gaps)
        image_note(image, "The text leaves out some addresses, and their code is not counted.");
}
