/* The readers of everything but assembly, and what they share. */
#ifndef LEXER_BINARY_H
#define LEXER_BINARY_H

#include "bytes.h"
#include "lexer/image.h"

enum { MAX_IMAGES = 10000 };

/* One input being read. The images in a container share its limits. */
typedef struct {
    const ReadOptions *options;
    Diagnostics *diag;
    ProgramList *programs;
    Decoder decoder;
    uint32_t image_count;
    size_t code_size;
    bool is_past_limit;
} BinaryReader;

/* Each reader reports its errors, and appends the programs that it could read. */
void read_elf_file(BinaryReader *reader, const char *path, Bytes file);
void read_archive(BinaryReader *reader, const Input *input);
void read_objdump(BinaryReader *reader, const Input *input);
void read_raw_dump(BinaryReader *reader, const char *path, Bytes dump);

bool is_archive(Bytes file);
bool is_objdump_text(const Input *input);
/* Whether a file is binary rather than text. */
bool is_binary(Bytes file);
/* What a binary file without a header seems to be, for "this is ...". */
const char *describe_binary(Bytes file);

/* container.c: reads an SPU file, or those in a PPU file. Returns false, and reports nothing, if there is
 * none. */
bool read_spu_files(BinaryReader *reader, const char *path, Bytes file);

/* reader.c: these two report an input that passes its limits, and return false. */
bool reader_begin_image(BinaryReader *reader, Image *image, const char *path);
bool reader_count_code(BinaryReader *reader, const char *path, size_t size);
/* Fills the image's words from the bytes of its code sections. Returns false after an error. */
bool reader_load_code(BinaryReader *reader, Image *image);
/* Gives the words their operands from the relocations, and appends the program. Frees the image. */
void reader_finish_image(BinaryReader *reader, Image *image);

#endif
