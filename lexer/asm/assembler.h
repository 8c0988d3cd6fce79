/* The assembler's state. The text goes through the rooms in this order:
 *
 *   input/        keeps the stack of files and expansions that are being read
 *   syntax/       scans and parses each statement, and encodes instructions
 *   macros/       expands macros and repetitions, and skips the false branches of .if
 *   directives/   runs all other directives
 *   expressions/  holds the symbols, and evaluates expressions over them
 *   layout/       collects the sections, gives them addresses, and makes the image
 *   record/       lists the statements, for those who write the text out again
 *
 * A room's state is declared in its own header. */
#ifndef LEXER_ASM_ASSEMBLER_H
#define LEXER_ASM_ASSEMBLER_H

#include "lexer/asm/syntax/current.h"
#include "lexer/image.h"

typedef struct Conditions Conditions;
typedef struct Layout Layout;
typedef struct Macros Macros;
typedef struct Record Record;
typedef struct SourceLines SourceLines;
typedef struct Symbols Symbols;

/* A message about a line of a body, kept so that a repetition shows it only once. */
typedef struct {
    const TextFile *file;
    uint32_t line, input_line;
    const char *format;
} ShownMessage;

struct Assembler {
    const ReadOptions *options;
    Image image;
    Arena scratch;     /* for what does not outlive the assembler */
    TextBuffer string; /* a buffer that any function may overwrite */
    bool is_stopped;   /* no more text is read */
    bool is_refused;   /* no program is made either */
    bool is_read;      /* the text has ended, so addresses now count from their sections' starts */

    Diagnostics *diag;
    uint32_t errors, warnings, searches;
    VECTOR(ShownMessage) shown;
    size_t expansion, table_memory; /* what has been charged to the limits */

    NameIndex keywords; /* an index into opcode_table, or OPCODE_COUNT plus an index into `directives` */
    VECTOR(Directive) directives; /* one for each name */
    CurrentStatement statement;
    /* The parser, for directives that find an expression in plain text, like %(n+1) in a macro call. */
    bool (*parse_number)(Assembler *as, Span text, int64_t *number);

    Sources *sources;
    Macros *macros;
    Conditions *conditions;
    Symbols *symbols;
    Layout *layout;
    SourceLines *lines;
    Record *record;
};

static inline Arena *asm_arena(Assembler *as)
{
    return &as->image.program.arena;
}

#endif
