/* What the readers of DWARF's tables share. */
#ifndef LEXER_DEBUG_DWARF_READER_H
#define LEXER_DEBUG_DWARF_READER_H

#include "bytes.h"
#include "lexer/image.h"

/* The last section of this name that is not empty, or null. Type units stand before the main unit. */
const Section *find_debug_section(const Program *program, const char *name);

/* sequences.c: adds `spacing` to the addresses of a line table once for each sequence before them. */
void separate_sequences(uint8_t *table, size_t size, uint32_t spacing);

typedef struct {
    const char *name;
    Bytes bytes;
} NamedBytes;

/* sections_as_elf.c: makes a file of just these sections in `arena`, and opens it. */
struct Elf *open_elf_of_sections(Arena *arena, const NamedBytes *sections, size_t count);

#if WITH_LIBDW

#include <elfutils/libdw.h>

typedef struct {
    Image *image;
    Program *program;
    Arena scratch;
    IndexVector code_sections;
    /* By section, the address that DWARF gives its first word. libdw applies no relocations, and all sections
     * of an object start at 0, so there each code section is given a range of addresses of its own. */
    uint32_t *bases;
    uint32_t address_limit; /* a power of 2 above every address of code */
    size_t word_count;
    Dwarf *line_tables; /* null if there are none */
} DwarfReader;

/* dwarf_reader.c */
void dwarf_reader_begin(DwarfReader *reader, Image *image);
void dwarf_reader_end(DwarfReader *reader);
/* libdw's view of the line tables, or of the tree of entries; null if it cannot be read. */
Dwarf *open_line_tables(DwarfReader *reader);
Dwarf *open_entries(DwarfReader *reader);
void close_dwarf(Dwarf *dwarf);
/* The code section of an object in whose range an address lies, or NO_INDEX. */
uint32_t object_section_at(const DwarfReader *reader, uint64_t address);
/* Sets `first` to the first of a section's words from `start` up to `end`, and gives their number. */
uint32_t words_between(const DwarfReader *reader, uint32_t section, uint64_t start, uint64_t end,
                       Instruction **first);
/* An entry of a line table's files, as an index into the program's source files; or NO_INDEX. */
uint32_t source_file_of(const DwarfReader *reader, Dwarf_Files *files, size_t number);

/* lines.c and inlining.c: each says whether it could read all. */
bool read_line_tables(DwarfReader *reader);
bool read_entries(DwarfReader *reader);

/* signature.c: null if the entry of a function does not tell its parameters. */
const Signature *read_signature(Arena *arena, Dwarf_Die *function);
/* An entry's name, copied and clipped; or `otherwise`. */
const char *entry_name(Arena *arena, Dwarf_Die *entry, const char *otherwise);

#endif
#endif
