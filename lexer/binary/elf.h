/* The ELF format. elf.c is the one file that calls libelf. */
#ifndef LEXER_BINARY_ELF_H
#define LEXER_BINARY_ELF_H

#include "lexer/bytes.h"
#include "lexer/image.h"

typedef enum { ELF_FOR_SPU, ELF_FOR_PPU, ELF_FOR_OTHER } ElfProcessor;

/* What the start of an ELF file says. */
typedef struct {
    ElfProcessor processor;
    unsigned machine;
    const char *machine_name; /* null if the file ends before it names one */
    uint64_t size;            /* that the file needs for all that its headers describe */
} ElfSummary;

bool is_elf_file(Bytes file);
ElfSummary summarize_elf_file(Bytes file);
/* Whether these bytes, in the middle of another file, are the header of an SPU file. */
bool starts_spu_file(Bytes rest);

/* Gives the image the sections, segments, symbols and relocations of an SPU file, which must be as long as
 * its summary says. Returns null, or what is damaged. */
const char *load_spu_file(Image *image, Bytes bytes);

typedef struct {
    const char *name;
    Bytes bytes;
} NamedBytes;

/* Makes a file of just these sections in `arena`, and opens it, for libdw. */
struct Elf *open_elf_of_sections(Arena *arena, const NamedBytes *sections, size_t count);
void close_elf_of_sections(struct Elf *elf);

#endif
