/* One instruction at its address, the same whether it was assembled or decoded. */
#ifndef INSTRUCTION_H
#define INSTRUCTION_H

#include "alloc.h"
#include "opcode.h"

enum { SECTION_CONSTANT = -1, SECTION_EXTERNAL = -2 };
enum { LOCAL_STORE_SIZE = 256 * 1024, QUADWORD_BYTES = 16 };

/* An operand that is not a register. A relative operand holds the address that it names, not the distance. */
typedef struct {
    /* A number; or an address in `section`; or, if external, what is added to `symbol`. */
    int32_t value;
    /* An index into the program's sections, SECTION_CONSTANT or SECTION_EXTERNAL. A branch or hint target
     * that lies in a section has that section, in a linked file too. */
    int32_t section;
    /* The symbol it was written with, or NO_INDEX. Always set if external. */
    uint32_t symbol;
} Immediate;

/* A line of the C source, from .loc or DWARF. */
typedef struct {
    uint32_t file; /* an index into the program's source_files */
    uint32_t line; /* 0: unknown */
} SourcePlace;

/* A call that the compiler replaced by the body of the function. */
typedef struct InlinedCall {
    const char *callee;              /* the name of the inlined function */
    SourcePlace source;              /* of the call; always known */
    const struct InlinedCall *outer; /* if that place was itself inlined; null for the outermost */
} InlinedCall;

/* Where an instruction's own text stands, if a macro, a repetition or an included file made it. */
typedef struct {
    const char *path; /* the same pointer as the program's path if the body is in the input file */
    uint32_t line;
} BodyLine;

enum {
    INSTRUCTION_PADDING = 1,   /* made by an alignment directive */
    INSTRUCTION_EXPANDED = 2,  /* made by a macro, a repetition or an included file */
    INSTRUCTION_FROM_DATA = 4, /* a word of data that execution runs into */
    INSTRUCTION_HIGH_HALF = 8, /* its immediate is an address@h */
    INSTRUCTION_LOW_HALF = 16, /* its immediate is an address@l */
    /* The optimizer noted which way this branch went on the timed path of the original. */
    INSTRUCTION_MARKED_TAKEN = 32,
    INSTRUCTION_MARKED_NOT_TAKEN = 64,
    INSTRUCTION_TESTS_OVERLAP = 128, /* the optimizer's branch to a loop's copy for overlapping pointers */
    /* Its symbol is weak or names a mergeable constant, so the linker may move it from its neighbours. */
    INSTRUCTION_LOOSE_SYMBOL = 256,
};

enum { MARKED_CERTAINTY = 50400 }; /* which hundredths, sevenths and ninths divide */

typedef struct {
    const Opcode *opcode;
    const BodyLine *body;          /* null unless it is expanded */
    const InlinedCall *inlined_at; /* the innermost call that it was inlined through, or null */
    /* The statement as the assembler saw it, from the mnemonic to the last operand and not terminated; null
     * if there was none. It points into the program's text unless it is expanded or preprocessed. */
    const char *text;
    uint32_t text_length;
    /* The line of the input file that made it, from 1: for an expansion the outermost call. 0 in a binary. */
    uint32_t line;
    uint32_t address;
    uint32_t word; /* a field that awaits the linker is unspecified */
    SourcePlace source;
    Immediate immediate;    /* the constant 0 if it has none */
    uint32_t hinted_branch; /* of a hint: the address, in its own section, of the branch that it names */
    uint8_t reads[3];       /* registers, then NO_REGISTER */
    uint8_t writes;         /* a register or NO_REGISTER */
    uint16_t flags;
    /* Of a marked branch: 1 + how often the original took it, out of MARKED_CERTAINTY; or 0. */
    uint16_t marked_odds;
} Instruction;

/* Sets opcode, word, reads, writes, immediate and hinted_branch from the word alone, for an instruction
 * whose address is set. A relative operand gets `section`; every other is a constant. */
void instruction_set_word(Instruction *instruction, const Opcode *opcode, uint32_t word, int32_t section);

static inline bool instruction_is(const Instruction *instruction, OpcodeId id)
{
    return instruction->opcode->id == id;
}

/* Whether its opcode has any of these OPCODE_ flags. */
static inline bool instruction_has(const Instruction *instruction, unsigned flags)
{
    return instruction->opcode->flags & flags;
}

static inline bool immediate_equal(Immediate a, Immediate b)
{
    return a.value == b.value && a.section == b.section &&
           (a.section != SECTION_EXTERNAL || a.symbol == b.symbol);
}

/* Whether their immediates are equal in the linked program too. */
static inline bool instructions_share_immediate(const Instruction *a, const Instruction *b)
{
    return immediate_equal(a->immediate, b->immediate) &&
           !((a->flags ^ b->flags) & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF)) &&
           (!((a->flags | b->flags) & INSTRUCTION_LOOSE_SYMBOL) ||
            a->immediate.symbol == b->immediate.symbol);
}

/* Position-independent code reads its own address with a brsl to the next word, which calls nothing. */
static inline bool instruction_is_call(const Instruction *instruction, int32_t section)
{
    OpcodeKind kind = instruction->opcode->kind;
    if (kind != KIND_CALL)
        return kind == KIND_CALL_IND || kind == KIND_COND_CALL_IND;
    return instruction->immediate.section != section ||
           (uint32_t)instruction->immediate.value != instruction->address + 4;
}

/* An indirect jump through any register but the link register: a switch, or a tail call by pointer. */
static inline bool instruction_is_computed_jump(const Instruction *instruction)
{
    OpcodeKind kind = instruction->opcode->kind;
    return (kind == KIND_JUMP_IND || kind == KIND_COND_IND) &&
           operand_decode(OPERAND_RA, instruction->word) != LINK_REGISTER;
}

static inline bool instruction_is_return(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_JUMP_IND && !instruction_is_computed_jump(instruction);
}

/* A nop, a hint or an hbrp, which changes nothing but the timing. */
static inline bool instruction_is_inert(const Instruction *instruction)
{
    return opcode_is_nop(instruction->opcode) || instruction->opcode->unit == UNIT_HBR;
}

static inline bool instruction_reads(const Instruction *instruction, unsigned reg)
{
    const uint8_t *reads = instruction->reads;
    return reg != NO_REGISTER && (reads[0] == reg || reads[1] == reg || reads[2] == reg);
}

/* A simulator's syscall has the opcode of mtspr, and may read and write anything. */
static inline bool instruction_may_call_host(const Instruction *instruction)
{
    return instruction_is(instruction, OP_SYSCALL) || instruction_is(instruction, OP_MTSPR);
}

/* Other code may run, and then the next instruction. */
static inline bool instruction_calls_out(const Instruction *instruction)
{
    return opcode_links(instruction->opcode) || instruction->opcode->kind == KIND_STOP ||
           instruction_may_call_host(instruction);
}

static inline bool instruction_accesses_memory(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_LOAD || instruction->opcode->kind == KIND_STORE;
}

/* Whether its third operand only chooses among the bits or bytes of the other two. */
static inline bool instruction_chooses(const Instruction *instruction)
{
    return instruction_is(instruction, OP_SELB) || instruction_is(instruction, OP_SHUFB);
}

/* Whether it may take an address and a number, to give or access an address near that. */
static inline bool instruction_moves_address(const Instruction *instruction)
{
    return instruction_is(instruction, OP_A) || instruction_is(instruction, OP_SF) ||
           instruction_is(instruction, OP_AND) || instruction_is(instruction, OP_ANDC) ||
           instruction_accesses_memory(instruction);
}

/* Whether each word of its result is all zeros or all ones. */
bool instruction_makes_word_mask(const Instruction *instruction);

static inline bool instruction_tests_equality(const Instruction *instruction)
{
    OpcodeId id = instruction->opcode->id;
    return id == OP_CEQ || id == OP_CEQI || id == OP_CEQH || id == OP_CEQHI || id == OP_CEQB ||
           id == OP_CEQBI;
}

/* The first of a load's or store's reads that is part of its address. */
static inline unsigned instruction_base_operand(const Instruction *access)
{
    return access->opcode->kind == KIND_STORE;
}

/* The channel of a KIND_CHANNEL instruction. */
unsigned instruction_channel(const Instruction *instruction);
/* Whether it may wait without bound on a channel. */
static inline bool instruction_may_block(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_CHANNEL && channel_blocks(instruction_channel(instruction)) &&
           instruction->opcode->id != OP_RCHCNT;
}

#endif
