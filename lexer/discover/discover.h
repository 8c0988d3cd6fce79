/* The passes of image_to_program, and the marks that they leave on each word of code.
 *
 * They go by what an object file keeps (named symbols, words, relocations), and never by temporary labels,
 * so that an assembly file and its object come out the same. docs/input.md states the rules. */
#ifndef LEXER_SURVEY_H
#define LEXER_SURVEY_H

#include "lexer/image.h"

enum {
    /* From the symbols. */
    MARK_LABEL = 1 << 0,
    MARK_GLOBAL = 1 << 1,
    MARK_DECLARED = 1 << 2, /* a symbol with a function's type or with a size, or the entry point */
    MARK_SIZED = 1 << 3,    /* within such a symbol's size */
    MARK_OBJECT = 1 << 4,   /* within a data symbol, or an entry of a table */
    /* From what refers to it. */
    MARK_CALLED = 1 << 5,
    MARK_JUMPED_TO = 1 << 6,
    MARK_COND_TARGET = 1 << 7,
    MARK_FROM_BEFORE = 1 << 8, /* a branch that is no call comes to it from a lower address */
    MARK_ADDRESSED = 1 << 9,   /* an instruction takes its address */
    MARK_LOADED = 1 << 10,     /* a load or store names its quadword */
    MARK_POINTED_TO = 1 << 11, /* a word of data holds its address */
    /* What was concluded. */
    MARK_FILLER = 1 << 12, /* padding, or in a binary what looks like it */
    MARK_CODE = 1 << 13,
    MARK_RUN_INTO = 1 << 14,
    MARK_START = 1 << 15, /* of a function */

    MARK_BRANCHED_TO = MARK_JUMPED_TO | MARK_COND_TARGET,
    MARK_WAY_IN = MARK_LABEL | MARK_DECLARED | MARK_CALLED | MARK_BRANCHED_TO | MARK_POINTED_TO,
};

/* The words of one section. */
typedef struct {
    Instruction *words;
    const uint8_t *kinds;
    uint16_t *marks; /* one more than there are words */
    /* The word runs on, names no address and suits any machine. Most do, and later passes need not load them.
     */
    bool *is_plain;
    uint32_t count, address;
    int32_t section;
} Strip;

typedef struct {
    Strip *strip; /* null if the address is that of no word in a code section */
    uint32_t index;
} Spot;

typedef struct {
    Image *image;
    Program *program;
    Strip *strips; /* one for each section */
    uint32_t strip_count;
    /* Of a linked file, the section that holds each word of local store: SECTION_CONSTANT for none or
     * several. */
    int32_t *section_map;
    VECTOR(Spot) pending;
    /* What is left out of the code though it may run, with the first of each. */
    uint32_t invalid_count, guessed_count;
    Spot first_invalid, first_guessed;
} Survey;

/* marks.c: decodes the words, and marks what the symbols and references say. */
void survey_begin(Survey *survey, Image *image);
void survey_free(Survey *survey);
/* Marks the references anew, of only the words that have all the marks in `required`. */
void survey_mark_references(Survey *survey, unsigned required);
Spot survey_spot(const Survey *survey, int32_t section, uint32_t address);
/* The word at an address of a linked file, as code in `from` sees it. */
Spot survey_linked_spot(const Survey *survey, const Strip *from, uint32_t address);
/* Where a direct branch goes. */
Spot survey_target(const Survey *survey, const Instruction *instruction);

/* tables.c: marks the jump tables that no relocation shows, and adds their code pointers. */
void survey_find_tables(Survey *survey);

/* reach.c: sets MARK_CODE and MARK_RUN_INTO. */
void survey_find_code(Survey *survey);

/* functions.c: sets MARK_START. */
void survey_find_functions(Survey *survey);

/* A jump to a computed address, other than a return. */
static inline bool is_computed_jump(const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    return opcode && (opcode->kind == KIND_JUMP_IND || opcode->kind == KIND_COND_IND) &&
           operand_decode(OPERAND_RA, instruction->word) != LINK_REGISTER;
}

#endif
