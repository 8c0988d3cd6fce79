/* Prints the sections, relocations and global symbols of a file, so that assembly can be compared with its
 * object. Each line starts with its section's name. */
#include <stdlib.h>

#include "lexer.h"

static const char *section_name(const Program *program, int32_t section)
{
    return section < 0 ? "(none)" : program->sections.items[section].name;
}

static void dump(const Program *program)
{
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        bool is_table = !section->is_allocated && section->name[0] && section->name[1] != 'd';
        if (!section->size || is_table)
            continue;
        printf("%s size %u align %u flags %d%d%d%d\n", section->name, section->size, section->alignment,
               section->is_code, section->is_allocated, section->is_writable, section->is_nobits);
        for (uint32_t at = 0; section->bytes && at < section->size; at++)
            if (section->bytes[at])
                printf("%s %u: %02x\n", section->name, at, section->bytes[at]);
    }
    for (uint32_t i = 0; i < program->relocations.count; i++) {
        const Relocation *relocation = &program->relocations.items[i];
        Immediate target = relocation->target;
        printf("%s %u: %s %s%+d\n", section_name(program, relocation->section), relocation->address,
               relocation_name(relocation->type),
               target.section == SECTION_EXTERNAL ? program->symbols.items[target.symbol].name
                                                  : section_name(program, target.section),
               target.value);
    }
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->is_weak || symbol->common_alignment ||
            (symbol->is_global && symbol->section != SECTION_EXTERNAL))
            printf("%s %u: %s size %u weak %d common %u\n", section_name(program, symbol->section),
                   symbol->address, symbol->name, symbol->size, symbol->is_weak, symbol->common_alignment);
    }
}

int main(int argc, char **argv)
{
    enum { MAX_SIZE = 16 * 1024 * 1024 };
    FILE *stream = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!stream)
        return EXIT_FAILURE;
    char *bytes = alloc_zeroed(MAX_SIZE + 1, 1);
    Input input = {.path = argv[1], .bytes = bytes, .size = fread(bytes, 1, MAX_SIZE, stream)};
    fclose(stream);
    ProgramList programs = {0};
    bool is_read = read_programs(&input, &(ReadOptions){.march = MARCH_CELLEDP},
                                 &(Diagnostics){.stream = stderr}, &programs);
    if (is_read)
        dump(&programs.items[0]);
    program_list_free(&programs);
    free(bytes);
    return is_read ? EXIT_SUCCESS : EXIT_FAILURE;
}
