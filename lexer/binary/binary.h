/* The readers of everything but assembly, and what they share. */
#ifndef LEXER_BINARY_H
#define LEXER_BINARY_H

#include "lexer/image.h"

enum { MAX_IMAGES = 10000 };

/* One input being read. A container's images share its limits. */
typedef struct {
    const ReadOptions *options;
    Diagnostics *diag;
    ProgramList *programs;
    Decoder decoder;
    uint32_t image_count;
    size_t word_count;
    bool is_past_limit;
} Reading;

typedef struct {
    const uint8_t *start;
    size_t size;
} Bytes;

static inline uint32_t load_big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline void store_big_endian(uint8_t *bytes, uint32_t value)
{
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* Each reader reports its errors, and appends the programs that it could read. */
void read_elf_file(Reading *reading, const char *path, Bytes file);
void read_archive(Reading *reading, const char *path, Bytes file);
void read_objdump(Reading *reading, const Input *input);
bool is_objdump_text(const Input *input);

/* build.c: each of the first two says whether the input is still within its limits, and reports if not. */
bool image_begin(Reading *reading, Image *image, const char *path);
bool reading_take_words(Reading *reading, const char *path, size_t count);
int32_t image_add_section(Image *image, Section section);
void image_add_word(Image *image, int32_t section, uint32_t word, SourcePlace source);
/* Sony's tools flag their file identifier as executable. */
bool is_false_code_section(const char *name);

/* Gives an instruction its operand, or marks a word as data and records a pointer to code. */
void image_relocate(Image *image, const Decoder *decoder, Relocation relocation);
/* A symbol of the image, plus a number. */
Immediate image_symbol_plus(const Image *image, uint32_t symbol, uint32_t addend);

/* Numbers by name; null is an empty table. The names must outlive it. */
typedef struct NameEntry *NameTable;
uint32_t names_find(NameTable table, const char *name, size_t length);
void names_add(NameTable *table, Arena *arena, const char *name, uint32_t number);
void names_free(NameTable *table);
/* The index of a name in the program's source_files, which gains it if need be. */
uint32_t image_source_file(Image *image, NameTable *files, const char *name, size_t length);

#endif
