/* Building an image. */
#include "lexer/image.h"

#include <stdlib.h>
#include <string.h>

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

uint32_t image_source_file(Image *image, const char *name, size_t length)
{
    Program *program = &image->program;
    uint32_t *index = name_index_enter(&image->source_files, &program->arena, name, length);
    if (*index == NO_INDEX) {
        *index = program->source_files.count;
        VECTOR_PUSH(program->source_files, arena_string(&program->arena, name, length));
    }
    return *index;
}

void image_note(Image *image, const char *format, ...)
{
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(image->program.notes, arena_string(&image->program.arena, note, strlen(note)));
}

void image_free(Image *image)
{
    for (uint32_t i = 0; i < image->code.count; i++) {
        free(image->code.items[i].words.items);
        free(image->code.items[i].kinds.items);
    }
    free(image->code.items);
    free(image->file_numbers.items);
    name_index_free(&image->source_files);
    program_free(&image->program);
    *image = (Image){0};
}

bool is_false_code_section(const char *name)
{
    return strcmp(name, ".SpuGUID") == 0;
}
