/* The steps that all readers of binaries share: keeping to the limits, and giving code its operands. */
#include "lexer/binary/binary.h"

bool reader_begin_image(BinaryReader *reader, Image *image, const char *path)
{
    *image = (Image){0};
    if (++reader->image_count > MAX_IMAGES) {
        diag_error(reader->diag, path, "more than the limit of %d SPU files in one input", MAX_IMAGES);
        reader->is_past_limit = true;
        return false;
    }
    image->program.path = arena_string(&image->program.arena, path, strlen(path));
    return true;
}

bool reader_count_code(BinaryReader *reader, const char *path, size_t size)
{
    reader->code_size += size;
    if (reader->code_size <= MAX_SECTION_SIZE)
        return true;
    diag_error(reader->diag, path, "more than the limit of %d MiB of code sections in one input",
               MAX_SECTION_SIZE >> 20);
    reader->is_past_limit = true;
    return false;
}

bool reader_load_code(BinaryReader *reader, Image *image)
{
    const Program *program = &image->program;
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        if (!section->is_code || !section->bytes || (program->is_linked && !section->is_allocated))
            continue;
        if (section->address % 4 || section->address > INT32_MAX - section->size) {
            diag_error(reader->diag, program->path,
                       "damaged SPU ELF file: its code is at an impossible address");
            return false;
        }
        if (!reader_count_code(reader, program->path, section->size))
            return false;
        VECTOR_RESERVE(image->code.items[i].words, section->size / 4);
        for (uint32_t offset = 0; offset + 4 <= section->size; offset += 4)
            image_add_word(image, (int32_t)i, load_big_endian(section->bytes + offset), (SourcePlace){0});
    }
    return true;
}

/* A relocation of a whole word shows that the word is data. Any other gives an instruction its operand. */
static void relocate_word(Image *image, const Decoder *decoder, const Relocation *relocation)
{
    CodeWords *code = &image->code.items[relocation->section];
    uint32_t index = (relocation->address - image->program.sections.items[relocation->section].address) / 4;
    RelocationType type = relocation->type;
    if (index >= code->words.count || !relocation_size(type))
        return;
    if (relocation_is_of_data(type)) {
        code->kinds.items[index] = WORD_IS_DATA;
        return;
    }
    Instruction *instruction = &code->words.items[index];
    const Opcode *opcode = decoder_find(decoder, instruction->word);
    if (!opcode)
        return;
    /* A hint may have two relocations, and the second must not undo the first. */
    if (!instruction->opcode)
        instruction_set_word(instruction, opcode, instruction->word, relocation->section);
    relocation_set_operand(relocation, instruction);
}

/* Debugging and unwinding tables name code too, but nothing jumps through them. */
static bool is_code_pointer(const Program *program, const Relocation *relocation)
{
    const Section *holder = &program->sections.items[relocation->section];
    return relocation->type == RELOCATION_ADDR32 && relocation->target.section >= 0 &&
           program->sections.items[relocation->target.section].is_code &&
           (holder->is_code || (holder->is_allocated && strcmp(holder->name, ".eh_frame") != 0));
}

void reader_finish_image(BinaryReader *reader, Image *image)
{
    Program *program = &image->program;
    for (uint32_t i = 0; i < program->relocations.count; i++) {
        const Relocation *relocation = &program->relocations.items[i];
        relocate_word(image, &reader->decoder, relocation);
        if (is_code_pointer(program, relocation))
            VECTOR_PUSH(program->code_pointers,
                        (CodePointer){relocation->section, relocation->target.section, relocation->address,
                                      (uint32_t)relocation->target.value});
    }
    image_to_program(image, reader->options, reader->diag, reader->programs);
}
