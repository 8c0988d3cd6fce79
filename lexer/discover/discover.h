/* Discovery: which words are code, and where functions begin. docs/input.md states the rules.
 *
 * Each pass leaves marks on the words for those after it. They use only what an object file keeps (named
 * symbols, words and relocations), so an assembly file and its object come out the same. */
#ifndef LEXER_DISCOVER_H
#define LEXER_DISCOVER_H

#include "lexer/image.h"

enum {
    /* From the symbols. */
    MARK_LABEL = 1 << 0,
    MARK_GLOBAL = 1 << 1,
    MARK_DECLARED = 1 << 2, /* a symbol with a function's type or a size, the entry point, or a stub */
    MARK_SIZED = 1 << 3,    /* within such a symbol's size */
    MARK_OBJECT = 1 << 4,   /* within a data symbol, or an entry of a table */
    /* From what refers to the word. */
    MARK_CALLED = 1 << 5,
    MARK_JUMPED_TO = 1 << 6,
    MARK_COND_TARGET = 1 << 7,
    MARK_FORWARD_TARGET = 1 << 8, /* a branch that is no call comes to it from a lower address */
    MARK_ADDRESSED = 1 << 9,      /* an instruction takes its address */
    MARK_LOADED = 1 << 10,        /* a load or store names its quadword */
    MARK_POINTED_TO = 1 << 11,    /* a word of data holds its address */
    /* The conclusions. */
    MARK_PADDING = 1 << 12, /* in a binary: it looks like padding */
    MARK_CODE = 1 << 13,
    MARK_FALLEN_INTO = 1 << 14, /* execution falls through to it from the word before */
    MARK_FUNCTION_START = 1 << 15,

    MARK_BRANCHED_TO = MARK_JUMPED_TO | MARK_COND_TARGET,
    /* Execution may come to the word other than by falling through. */
    MARK_ENTRY = MARK_LABEL | MARK_DECLARED | MARK_CALLED | MARK_BRANCHED_TO | MARK_POINTED_TO,
};

/* The words of one section, with their marks. A section of data has none. */
typedef struct {
    Instruction *words;
    const uint8_t *kinds; /* WordKind */
    uint16_t *marks;      /* one more than there are words */
    uint32_t count, address;
    int32_t section;
} SectionWords;

/* A word of a code section. `code` is null if there is no such word. */
typedef struct {
    SectionWords *code;
    uint32_t index;
} WordRef;

typedef struct {
    Image *image;
    Program *program;
    SectionWords *sections;
    uint32_t section_count;
    /* The section of each word of a linked file's local store; SECTION_CONSTANT for none or several. */
    int32_t *section_map;
    /* Words that are left out of the code though they may run, and the first of each kind. */
    uint32_t invalid_count, guessed_count;
    WordRef first_invalid, first_guessed;
} Discovery;

/* optimizer_marks.c: fills the program's loop_marks, and flags the marked branches. It changes symbols, so it
 * comes before program_index_labels. */
void read_optimizer_marks(Image *image);

/* words.c: decodes the words, and finds them by address. */
void discovery_begin(Discovery *discovery, Image *image);
void discovery_end(Discovery *discovery);
WordRef word_at(const Discovery *discovery, int32_t section, uint32_t address);
/* The section that an address of a linked file means to code in `from`, or SECTION_CONSTANT. */
int32_t section_holding(const Discovery *discovery, const SectionWords *from, uint32_t address);
/* Where a direct branch goes. */
WordRef branch_target_word(const Discovery *discovery, const Instruction *instruction);
void mark_word(WordRef word, unsigned marks);

/* overlays.c: turns each branch and hint that names one of the linker's overlay stubs to the real callee. */
void follow_overlay_stubs(Discovery *discovery);

/* marks.c: marks what the symbols and the references say. */
void mark_words(Discovery *discovery);
/* Marks the references again, now that it is known which words are code. */
void mark_references_of_code(Discovery *discovery);

/* tables.c: marks the jump tables that no relocation shows, and adds their code pointers. */
void find_unrelocated_tables(Discovery *discovery);

/* reach.c: sets MARK_CODE and MARK_FALLEN_INTO. */
void find_code(Discovery *discovery);

/* functions.c: sets MARK_FUNCTION_START. */
void find_function_starts(Discovery *discovery);

/* collect.c: fills the program's functions and instructions. Returns false if an error leaves no program. */
bool collect_functions(Discovery *discovery, const ReadOptions *options, Diagnostics *diag);

/* demangle.c */
bool is_mangled(const char *name);
/* The name itself if it is not mangled, is too long when demangled, or the build has no libiberty. */
const char *demangle(Arena *arena, const char *name);

static inline bool is_written_code(const SectionWords *code, uint32_t index)
{
    return code->kinds[index] == WORD_IS_INSTRUCTION || code->kinds[index] == WORD_IS_ERROR;
}

/* The word need not be an instruction. */
static inline bool word_is_computed_jump(const Instruction *word)
{
    return word->opcode && instruction_is_computed_jump(word);
}

static inline bool has_leading_operand(const Opcode *opcode, OperandKind kind)
{
    return opcode->operands[0] == kind || opcode->operands[1] == kind;
}

#endif
