/* Source lines, from .file and .loc. */
#ifndef LEXER_ASM_DIRECTIVES_LINES_H
#define LEXER_ASM_DIRECTIVES_LINES_H

#include "lexer/asm/layout/layout.h"

/* A .loc that takes effect where it stands, not at the next instruction. */
typedef struct {
    Place place;
    SourcePlace source;
} LineRow;

typedef struct {
    int64_t number;
    uint32_t name; /* among the program's source files; NO_INDEX until .file gives it */
    Site first_use;
} NumberedFile;

/* Until lines_assign runs, a SourcePlace's file is an index into `files`. */
struct SourceLines {
    VECTOR(NumberedFile) files;
    uint32_t latest_file;
    NameIndex files_by_number;
    VECTOR(LineRow) rows;
};

/* Gives every word of code its source line. */
void lines_assign(Assembler *as);
void lines_free(SourceLines *lines);

#endif
