/* An SPU ELF file while it is read. */
#ifndef LEXER_SPU_ELF_H
#define LEXER_SPU_ELF_H

#include <gelf.h>

#include "lexer/binary/binary.h"

/* The number of Sony's and IBM's processor, which not every elf.h has. */
enum { MACHINE_SPU = 23 };

typedef struct {
    Reading *reading;
    Image image; /* its sections have the file's own numbers, unless they stand for segments */
    Elf *elf;    /* over a copy of the file, which may be written to */
    /* What each symbol of the file stands for in a relocation. */
    VECTOR(Immediate) symbols;
} SpuElf;

/* Reads an SPU file whose headers have been measured, so that all they name lies within `bytes`. */
void read_spu_elf(Reading *reading, const char *path, Bytes bytes);

typedef void RelocationVisitor(SpuElf *file, Relocation relocation, void *context);
/* Visits the relocations of an SHT_RELA section; false if they are damaged. */
bool visit_relocations(SpuElf *file, Elf_Scn *section, RelocationVisitor *visit, void *context);

/* lines.c: gives the words their source lines, or adds a note on why not. */
void read_source_lines(SpuElf *file);

/* sequences.c: a linked line table may hold several sequences for one address, which libdw would shuffle
 * together. This puts each one's number in its addresses, above the bits that local store needs. */
void number_sequences(uint8_t *table, size_t size);

#endif
