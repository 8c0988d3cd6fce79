/* The SPU's instruction set: one row per mnemonic, its operands' fields, the processors and the channels. */
#ifndef OPCODE_H
#define OPCODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REGISTER_COUNT = 128, NO_REGISTER = REGISTER_COUNT, MAX_OPERANDS = 4 };
enum { LINK_REGISTER = 0, STACK_REGISTER = 1, FIRST_PRESERVED_REGISTER = 80 };
/* By the ABI. Results come back in the argument registers; a nested function gets its environment in $2. */
enum { ENVIRONMENT_REGISTER = 2, FIRST_ARGUMENT_REGISTER = 3, LAST_ARGUMENT_REGISTER = 74 };
enum { WORD_NOP = 0x40200000, WORD_LNOP = 0x00200000 };

/* OP_A, OP_ABSDB ...: the rows of opcode_table. An alias has its own, so `lr` is OP_LR and not OP_ORI. */
typedef enum {
#define ROW(id, ...) OP_##id,
#include "core/isa/opcodes.def"
#undef ROW
    OPCODE_COUNT
} OpcodeId;

typedef enum { MARCH_CELL, MARCH_CELLEDP, MARCH_COUNT } March;

/* The execution units. Those before UNIT_LNOP are in pipe 0 (even), the rest in pipe 1 (odd). */
typedef enum {
    UNIT_FX2,
    UNIT_FX3,
    UNIT_FXB,
    UNIT_FP6,
    UNIT_FP7,
    UNIT_FPD,
    UNIT_NOP,
    UNIT_LNOP,
    UNIT_LS,
    UNIT_SHUF,
    UNIT_SPR,
    UNIT_BR,
    UNIT_HBR,
    UNIT_COUNT
} Unit;

typedef enum {
    KIND_PLAIN,
    KIND_LOAD,
    KIND_STORE,
    KIND_CHANNEL,
    KIND_HALT,
    KIND_STOP,
    KIND_SYNC,
    KIND_DSYNC,
    KIND_HINT,
    KIND_PREFETCH,
    /* The branches. */
    KIND_JUMP,
    KIND_COND,
    KIND_CALL,
    KIND_JUMP_IND,
    KIND_COND_IND,
    KIND_CALL_IND,
    KIND_COND_CALL_IND,
    KIND_IRET
} OpcodeKind;

typedef enum {
    OPERAND_NONE,
    OPERAND_RT,
    OPERAND_RA,
    OPERAND_RB,
    OPERAND_RC,
    OPERAND_RT_RRR, /* rt of a four-register instruction, which has another field */
    OPERAND_BASE,   /* ra, written in parentheses after the offset */
    OPERAND_CH,
    OPERAND_SPR,
    OPERAND_S3,
    OPERAND_S7N,
    OPERAND_U3,
    OPERAND_U7,
    OPERAND_S6,
    OPERAND_S7,
    OPERAND_U5,
    OPERAND_U6,
    OPERAND_SCALE_A,
    OPERAND_SCALE_B,
    OPERAND_S10,
    OPERAND_S10B,
    OPERAND_S14,
    OPERAND_S16,
    OPERAND_X16,
    OPERAND_ABS18,
    OPERAND_REL18,
    OPERAND_U18,
    OPERAND_U14,
    OPERAND_BRINST,     /* the branch that hbra or hbrr names */
    OPERAND_BRINST_REG, /* the branch that hbr names */
    OPERAND_COUNT
} OperandKind;

typedef struct {
    char mnemonic[10];
    uint16_t flags;
    uint32_t base_word;  /* with all operands zero */
    uint8_t id;          /* OpcodeId */
    uint8_t opcode_bits; /* how many leading bits of base_word identify it */
    uint8_t unit;        /* Unit */
    uint8_t kind;        /* OpcodeKind */
    uint8_t latency[MARCH_COUNT];
    uint8_t operands[MAX_OPERANDS]; /* OperandKind, in written order */
    uint8_t reads[3];               /* the operands that are read, then OPERAND_NONE */
    uint8_t writes;                 /* the operand that is written, or OPERAND_NONE */
} Opcode;

enum {
    OPCODE_NO_FLAG = 0,
    OPCODE_SHORT_FORM = 1, /* the first operand may be left out */
    OPCODE_ALIAS = 2,      /* another spelling, which the decoder never gives */
    OPCODE_CELLEDP_ONLY = 4,
    OPCODE_FEATURE_BITS = 8,          /* shares its opcode with others, and bits 18 to 20 tell them apart */
    OPCODE_FLOATING = 1 << 4,         /* computes in floating point */
    OPCODE_SPECIAL_REGISTER = 1 << 5, /* reads or writes the FPSCR or a special-purpose register */
    OPCODE_COMPARE = 1 << 6,          /* each element of the result is all ones or all zeros */
    OPCODE_FORM_MASK = 1 << 7,        /* widens bits to elements */
    OPCODE_COUNT_BITS = 1 << 8,       /* counts or gathers bits, so the result is small */
    OPCODE_MULTIPLY = 1 << 9,         /* of integers */
    OPCODE_INSERTION = 1 << 10,       /* makes the shuffle pattern that puts a scalar into a quadword */
    OPCODE_MOVE_BYTES = 1 << 11,      /* rotates or shifts the quadword by whole bytes */
    OPCODE_LOAD_IMMEDIATE = 1 << 12,
    OPCODE_ON_NONZERO = 1 << 13,  /* a conditional branch that is taken unless its register is zero */
    OPCODE_ON_HALFWORD = 1 << 14, /* a conditional branch that tests only 16 bits */
    OPCODE_BITWISE = 1 << 15,     /* each bit of the result depends only on the same bit of each operand */
};

/* Sorted by mnemonic. */
extern const Opcode opcode_table[OPCODE_COUNT];

/* Finds a mnemonic in any case; null if there is none. */
const Opcode *opcode_find(const char *name, size_t length);

/* Decodes words. It takes some microseconds to set up, so keep one. */
typedef struct {
    uint8_t row[2048]; /* by a word's leading 11 bits; OPCODE_COUNT for none */
} Decoder;

void decoder_init(Decoder *decoder);
/* Null if the word is no instruction. */
const Opcode *decoder_find(const Decoder *decoder, uint32_t word);

static inline unsigned opcode_pipe(const Opcode *opcode)
{
    return opcode->unit >= UNIT_LNOP;
}

static inline bool opcode_is_nop(const Opcode *opcode)
{
    return opcode->unit == UNIT_NOP || opcode->unit == UNIT_LNOP;
}

static inline bool opcode_is_branch(const Opcode *opcode)
{
    return opcode->kind >= KIND_JUMP;
}

static inline bool opcode_is_conditional(const Opcode *opcode)
{
    return opcode->kind == KIND_COND || opcode->kind == KIND_COND_IND || opcode->kind == KIND_COND_CALL_IND;
}

/* A branch whose target is in a register. */
static inline bool opcode_is_indirect(const Opcode *opcode)
{
    return opcode->kind >= KIND_JUMP_IND;
}

/* A branch that writes its link register, after which execution comes back to the next word. */
static inline bool opcode_links(const Opcode *opcode)
{
    return opcode->kind == KIND_CALL || opcode->kind == KIND_CALL_IND || opcode->kind == KIND_COND_CALL_IND;
}

/* Whether execution can never go on with the next word. */
static inline bool opcode_ends_flow(const Opcode *opcode)
{
    return opcode->kind == KIND_JUMP || opcode->kind == KIND_JUMP_IND || opcode->kind == KIND_IRET;
}

static inline bool operand_is_register(OperandKind kind)
{
    return kind >= OPERAND_RT && kind <= OPERAND_BASE;
}

static inline bool operand_is_immediate(OperandKind kind)
{
    return kind >= OPERAND_S3;
}

static inline bool operand_is_hinted_branch(OperandKind kind)
{
    return kind == OPERAND_BRINST || kind == OPERAND_BRINST_REG;
}

/* The word holds the distance from the instruction's own address. */
static inline bool operand_is_relative(OperandKind kind)
{
    return kind == OPERAND_REL18 || operand_is_hinted_branch(kind);
}

/* What objdump writes before the number of an operand that is no immediate. */
static inline const char *operand_prefix(OperandKind kind)
{
    return kind == OPERAND_CH ? "$ch" : kind == OPERAND_SPR ? "$sp" : "$";
}

typedef struct {
    uint8_t position, width;
    uint8_t shift; /* the value is stored divided by 2 to this power */
    bool is_signed;
    uint8_t bias;      /* if not 0, bias - value is stored */
    int32_t low, high; /* what GNU as accepts; anything if low == high */
} OperandField;

extern const OperandField operand_fields[OPERAND_COUNT];

/* Values are as a programmer writes them; a relative one is a distance in bytes. */
uint32_t operand_encode(OperandKind kind, int32_t value);
int32_t operand_decode(OperandKind kind, uint32_t word);
/* The bits of a word that the operand occupies. */
uint32_t operand_mask(OperandKind kind);

const char *march_name(March march);
const char *unit_name(Unit unit);

enum {
    CHANNEL_RD_EVENT_STAT = 0,
    CHANNEL_WR_EVENT_MASK = 1,
    CHANNEL_WR_EVENT_ACK = 2,
    CHANNEL_RD_SIG_NOTIFY_1 = 3,
    CHANNEL_RD_SIG_NOTIFY_2 = 4,
    CHANNEL_WR_DEC = 7,
    CHANNEL_RD_DEC = 8,
    CHANNEL_WR_MS_SYNC_REQ = 9,
    CHANNEL_RD_EVENT_MASK = 11,
    CHANNEL_RD_TAG_MASK = 12,
    CHANNEL_RD_MACH_STAT = 13,
    CHANNEL_WR_SRR0 = 14,
    CHANNEL_RD_SRR0 = 15,
    CHANNEL_LSA = 16,
    CHANNEL_EAH = 17,
    CHANNEL_EAL = 18,
    CHANNEL_SIZE = 19,
    CHANNEL_TAG_ID = 20,
    CHANNEL_CMD = 21,
    CHANNEL_WR_TAG_MASK = 22,
    CHANNEL_WR_TAG_UPDATE = 23,
    CHANNEL_RD_TAG_STAT = 24,
    CHANNEL_RD_LIST_STALL_STAT = 25,
    CHANNEL_WR_LIST_STALL_ACK = 26,
    CHANNEL_RD_ATOMIC_STAT = 27,
    CHANNEL_WR_OUT_MBOX = 28,
    CHANNEL_RD_IN_MBOX = 29,
    CHANNEL_WR_OUT_INTR_MBOX = 30,
    NAMED_CHANNEL_COUNT
};

/* Null for a channel without a name. */
const char *channel_name(unsigned channel);
bool channel_blocks(unsigned channel);

#endif
