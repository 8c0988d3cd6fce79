/* One line of objdump's disassembly, taken apart. */
#ifndef LEXER_OBJDUMP_LINE_H
#define LEXER_OBJDUMP_LINE_H

#include "lexer/asm/syntax/text.h"
#include "lexer/binary/binary.h"

typedef enum {
    DUMP_OTHER,      /* a blank line, source text, or a table that another option prints */
    DUMP_ARCHIVE,    /* In archive NAME: */
    DUMP_FILE,       /* NAME:     file format FORMAT */
    DUMP_SECTION,    /* Disassembly of section NAME: */
    DUMP_LABEL,      /* ADDRESS <NAME>: */
    DUMP_WORD,       /* ADDRESS: [BYTES] INSTRUCTION */
    DUMP_BAD_WORD,   /* ADDRESS: and then what is no instruction */
    DUMP_RELOCATION, /* ADDRESS: TYPE NAME+ADDEND */
    DUMP_ZEROS,      /* ... */
    DUMP_FUNCTION,   /* NAME(): */
    DUMP_SOURCE,     /* NAME:LINE */
} DumpKind;

typedef struct {
    DumpKind kind;
    Span name;
    Span rest; /* a file's format; or after a word or a relocation, the relocation that -w puts there */
    uint32_t address;
    uint32_t value; /* the word, the addend or the source line */
    RelocationType type;
    bool has_bytes;
} DumpLine;

DumpLine parse_dump_line(Span text);

bool span_is(Span span, const char *text);

#endif
