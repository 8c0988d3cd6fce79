/* An image: sections of words with their symbols, as a reader finds them. One function makes a program
 * of it, so that code, data and functions are told apart in the same way for every kind of input. */
#ifndef LEXER_IMAGE_H
#define LEXER_IMAGE_H

#include "lexer.h"

typedef enum {
    WORD_IS_DATA,        /* from a data directive or a relocation: code only if execution runs into it */
    WORD_IS_INSTRUCTION, /* written as an instruction */
    WORD_IS_PADDING,     /* alignment's nop or lnop: code only if execution runs through it */
    WORD_IS_UNKNOWN,     /* from a binary */
    WORD_IS_ERROR,       /* from a statement that had an error: its function is skipped */
} WordKind;

/* The words of one code section; empty for any other. Word i is at the section's address + 4 i. */
typedef struct {
    /* Each has its address, word, line and source. The rest is set unless `opcode` is null. */
    VECTOR(Instruction) words;
    VECTOR(uint8_t) kinds; /* WordKind */
} CodeWords;

typedef struct {
    /* The reader fills in all but `labels`, `functions`, `functions_by_address` and `instructions`. */
    Program program;
    VECTOR(CodeWords) code; /* one for each of the program's sections */
    /* Of a linked file, the words of local store that its data sections fill; or null. */
    uint32_t *data;
    bool has_entry;
    uint32_t entry;
    bool lacks_symbol_types; /* any of its plain labels may be a global function */
} Image;

/* Finds the code and the functions, and appends the program; or reports why not. Frees the image. */
bool image_to_program(Image *image, const ReadOptions *options, Diagnostics *diag, ProgramList *programs);
void image_free(Image *image);

/* The assembler; as read_programs, for an input that is assembly. */
bool read_assembly(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs);

#endif
