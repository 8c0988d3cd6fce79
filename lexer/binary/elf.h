/* The ELF format. */
#ifndef LEXER_BINARY_ELF_H
#define LEXER_BINARY_ELF_H

#include "bytes.h"
#include "lexer/image.h"

/* Not every system's elf.h has these two. */
enum { MACHINE_SPU = 23, SEGMENT_IS_OVERLAY = 1 << 27 };

typedef enum { ELF_FOR_SPU, ELF_FOR_PPU, ELF_FOR_OTHER } ElfProcessor;

/* What the start of an ELF file says. */
typedef struct {
    ElfProcessor processor;
    unsigned machine;
    const char *machine_name; /* null if the file ends before it names one */
    uint64_t size;            /* that the file needs for all that its headers describe */
} ElfSummary;

/* elf_summary.c */
bool is_elf_file(Bytes file);
bool is_32_bit_big_endian(Bytes file);
ElfSummary summarize_elf_file(Bytes file);
/* Whether these bytes, in the middle of another file, are the header of an SPU file. */
bool starts_spu_file(Bytes rest);

/* elf.c: gives the image the sections, segments, symbols and relocations of an SPU file, which must be as
 * long as its summary says. Returns null, or what is damaged. */
const char *load_spu_file(Image *image, Bytes bytes);

#endif
