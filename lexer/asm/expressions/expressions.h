/* Expressions. What is known when an expression is read is worked out at once, as
 * GNU as does it; the rest is kept as a tree until the addresses are final. */
#ifndef LEXER_ASM_EXPRESSIONS_EXPRESSIONS_H
#define LEXER_ASM_EXPRESSIONS_EXPRESSIONS_H

#include "lexer/asm/input/sources.h"

typedef enum {
    EXPR_CONSTANT,
    EXPR_PLACE,     /* the start of fragment `index` */
    EXPR_SYMBOL,    /* symbol `index` */
    EXPR_NODE,      /* operation `index` */
    EXPR_LATE_NAME, /* within .eqv: what the name of symbol `index` means when it is used */
    EXPR_LATE_DOT,  /* within .eqv: '.' where it is used */
    EXPR_BIG,       /* a number of more than 64 bits, which only data can take */
    EXPR_ABSENT,
} ExprKind;

/* An expression is `number` plus the thing that `kind` and `index` name. */
typedef struct {
    int64_t number;
    uint32_t index;
    ExprKind kind;
} Expr;

typedef enum {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_OR,
    OPERATOR_OR_NOT,
    OPERATOR_XOR,
    OPERATOR_AND,
    OPERATOR_BOTH,
    OPERATOR_EITHER,
    /* The comparisons. */
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
} Operator;

typedef enum {
    VALUE_CONSTANT,
    VALUE_ADDRESS,  /* in section `base`; until the layout starts, in fragment `base` */
    VALUE_EXTERNAL, /* from the undefined symbol `base` */
    VALUE_DISTANCE, /* the minuend less an address in section `base`, as in `x - .` */
    /* The failures. */
    VALUE_MIXED, /* an operation that needs numbers was given an address */
    VALUE_DIVIDED_BY_ZERO,
    VALUE_CIRCULAR,
} ValueKind;

typedef struct {
    int64_t number;
    uint32_t base;
    uint8_t kind; /* ValueKind */
    /* Of a distance: the kind and the base of what the address is subtracted from. */
    uint8_t minuend_kind;
    uint32_t minuend_base;
} Value;

typedef struct {
    Expr left, right;
    Value value;
    uint32_t epoch; /* `value` is valid while this equals the symbols' epoch */
    uint8_t operation;
    bool is_open; /* its value is being worked out */
} ExprNode;

static inline Expr expr_constant(int64_t number)
{
    return (Expr){number, 0, EXPR_CONSTANT};
}

static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* What may follow an expression: @h, @l or @ppu. */
typedef enum { MODIFIER_NONE, MODIFIER_HIGH, MODIFIER_LOW, MODIFIER_PPU } Modifier;

/* numbers.c */
enum { BIG_NUMBER_SIZE = 16 };
Expr expr_number(Span text);
/* The low bytes of a number of any length, which may have a sign; big-endian. */
void number_to_bytes(Span text, uint8_t bytes[BIG_NUMBER_SIZE]);
/* A division by zero divides by one. */
int64_t number_apply(Operator operation, int64_t left, int64_t right);

/* As in GNU as, only the low 32 bits count. */
int32_t modifier_apply(Modifier modifier, int64_t value);
bool operand_fits(OperandKind kind, int64_t value);

/* build.c */
Expr expr_name(Assembler *as, Span name);
Expr expr_symbol(Assembler *as, uint32_t index);
Expr expr_unary(Assembler *as, Span text, Expr operand);
Expr expr_binary(Assembler *as, Operator operation, const char *at, Expr left, Expr right);
/* Turns an expression into a constant, a place or a node, which is what a symbol can hold. */
Expr expr_to_definition(Assembler *as, Expr expr);

/* evaluate.c */
Value expr_value(Assembler *as, Expr expr);
/* While the text is being read: whether the expression is a number already. */
bool expr_is_known(Assembler *as, Expr expr, int64_t *number);
/* Reports why a value is not the number or the address that was wanted. */
void value_report(Assembler *as, Site site, Expr expr, Value value);

#endif
