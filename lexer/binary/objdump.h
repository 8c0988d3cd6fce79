/* What the files that read objdump's disassembly share. */
#ifndef LEXER_BINARY_OBJDUMP_H
#define LEXER_BINARY_OBJDUMP_H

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

/* A relocation may name a label that is still to come. */
typedef struct {
    Relocation relocation;
    Span name;
} NamedRelocation;

/* One file of the dump. */
typedef struct {
    Image image;
    bool is_open;
    NameIndex symbols, sections; /* the first of each name */
    VECTOR(NamedRelocation) relocations;
    int32_t section;
    SourcePlace source;
    bool after_zeros;
    bool has_gaps;
} DumpedFile;

/* objdump_line.c */
DumpLine parse_dump_line(Span text);
bool span_is(Span span, const char *text);

/* objdump_targets.c */
uint32_t dumped_add_symbol(DumpedFile *file, Span name, int32_t section, uint32_t address);
/* Completes the image, once all lines of the file are read. */
void dumped_resolve(DumpedFile *file, const Decoder *decoder);

#endif
