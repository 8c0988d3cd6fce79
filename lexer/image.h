/* An image: sections of words with their symbols, as a reader finds them. One function makes a program
 * of it, so that code, data and functions are told apart in the same way for every kind of input. */
#ifndef LEXER_IMAGE_H
#define LEXER_IMAGE_H

#include "lexer.h"
#include "name_index.h"

typedef enum {
    WORD_IS_DATA,        /* from a data directive or a relocation: code only if execution runs into it */
    WORD_IS_INSTRUCTION, /* written as an instruction */
    WORD_IS_PADDING,     /* alignment's nop or lnop: code only if execution runs through it */
    WORD_IS_UNKNOWN,     /* from a binary */
    WORD_IS_ERROR,       /* from a statement that had an error: its function is skipped */
} WordKind;

typedef VECTOR(Instruction) InstructionVector;

/* The words of one code section; empty for any other. Word i is at the section's address + 4 i. */
typedef struct {
    /* Each has its address, word, line and source. The rest is set unless `opcode` is null. */
    InstructionVector words;
    VECTOR(uint8_t) kinds; /* WordKind */
} CodeWords;

/* What `.file NUMBER "name"` says, for the debugging records that use the number. */
typedef struct {
    int64_t number;
    uint32_t index; /* into the program's source_files, or NO_INDEX */
} FileNumber;

typedef struct {
    /* The reader fills in all but `labels`, `functions`, `functions_by_address` and `instructions`. */
    Program program;
    VECTOR(CodeWords) code; /* one for each of the program's sections */
    NameIndex source_files; /* into the program's */
    VECTOR(FileNumber) file_numbers;
    bool has_stabs;          /* assembly with debugging directives in the stabs format */
    bool lacks_symbol_types; /* any of its plain labels may be a global function */
} Image;

/* image.c */
int32_t image_add_section(Image *image, Section section);
/* Appends a word of a binary to a code section. */
void image_add_word(Image *image, int32_t section, uint32_t word, SourcePlace source);
/* The index of a name in the program's source_files, which gains it if need be. */
uint32_t image_source_file(Image *image, const char *name, size_t length);
/* Adds a sentence to the program's notes. */
void image_note(Image *image, const char *format, ...) PRINTF_LIKE(2, 3);
void image_free(Image *image);
/* Sony's tools flag the section of their file identifier as executable. */
bool is_false_code_section(const char *name);

/* to_program.c: finds the code and the functions, and appends the program; or reports why not. Frees the
 * image. */
bool image_to_program(Image *image, const ReadOptions *options, Diagnostics *diag, ProgramList *programs);

/* The assembler; as read_programs, for an input that is assembly. */
bool read_assembly(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs);

#endif
