/* Symbols, and expressions over them. What is known when an expression is read is worked out at once, as
 * GNU as does it; the rest is kept as a tree until the addresses are final. */
#ifndef LEXER_ASM_EXPRESSION_H
#define LEXER_ASM_EXPRESSION_H

#include "lexer/asm/source.h"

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

/* `number`, plus what `kind` says. */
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
    VALUE_DISTANCE, /* something from elsewhere, less an address in section `base` */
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
    uint32_t epoch; /* `value` holds while this is the current one */
    uint8_t operation;
    bool is_open; /* its value is being worked out */
} ExprNode;

typedef enum {
    BOUND_NOT,    /* undefined so far */
    BOUND_COMMON, /* .comm: defined, but placed by the linker */
    BOUND_LABEL,
    BOUND_VARIABLE, /* .set: may be defined again */
    BOUND_FIXED,    /* .equiv */
    BOUND_FORMULA,  /* .eqv */
} Binding;

/* One definition of a name. Expressions keep the one they were read with when the name is defined again. */
typedef struct {
    const char *name;
    Expr value; /* a constant, a place or a node */
    Site site;  /* of its definition, or else its first mention */
    uint32_t size, common_alignment;
    uint32_t alias_of;                    /* the symbol whose type and size it takes, or NO_INDEX */
    uint32_t exported;                    /* its index in the program, or NO_INDEX */
    uint32_t references, weak_references; /* by expressions; those by .weakref count in both */
    uint8_t binding;                      /* Binding */
    uint8_t type;                         /* SymbolType */
    bool is_global : 1, is_weak : 1, is_local : 1, is_superseded : 1, is_numeric : 1, is_section : 1;
} AsmSymbol;

typedef struct {
    VECTOR(AsmSymbol) all;
    NameTable by_name;
    NameTable numeric;
    uint32_t dollar_scope; /* a label such as 1$ holds from one ordinary label to the next */
    VECTOR(ExprNode) nodes;
    IndexVector pending; /* the evaluator's stack */
    uint32_t epoch;
    bool is_deferring; /* the expression being read is that of an .eqv */
} Symbols;

static inline Expr expr_constant(int64_t number)
{
    return (Expr){number, 0, EXPR_CONSTANT};
}

static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* number.c */
enum { BIG_NUMBER_SIZE = 16 };
Expr expr_number(Span text);
/* The low bytes of a number of any length, which may have a sign; big-endian. */
void number_to_bytes(Span text, uint8_t bytes[BIG_NUMBER_SIZE]);
/* A division by zero divides by one. */
int64_t number_apply(Operator operation, int64_t left, int64_t right);

/* expression.c */
Expr expr_name(Assembler *as, Span name);
Expr expr_symbol(Assembler *as, uint32_t index);
Expr expr_unary(Assembler *as, const char *sign, Expr operand);
Expr expr_binary(Assembler *as, Operator operation, const char *at, Expr left, Expr right);
/* In the form that a symbol can hold. */
Expr expr_to_definition(Assembler *as, Expr expr);

/* evaluate.c */
Value expr_value(Assembler *as, Expr expr);
/* While the text is being read: whether the expression is a number already. */
bool expr_is_known(Assembler *as, Expr expr, int64_t *number);
/* Reports why a value is not the number or the address that was wanted. */
void value_report(Assembler *as, Site site, Expr expr, Value value);

/* symbol.c. A name may be in quotes. */
uint32_t symbol_named(Assembler *as, Span name);
/* Null unless it has been defined. */
const AsmSymbol *symbol_defined(Assembler *as, Span name);
/* Gives the symbol, or NO_INDEX after an error. */
uint32_t symbol_define(Assembler *as, Span name, Binding binding, Expr value);
void symbol_define_label(Assembler *as, Span name);
/* "1" or "1$"; and "1b", "1f" or "1$". */
void symbol_define_numeric(Assembler *as, Span label);
Expr symbol_refer_numeric(Assembler *as, Span reference);
/* NAME = VALUE, where the name may be '.'. */
void symbol_assign(Assembler *as, Span name, Binding binding, Expr value);
bool symbol_name_is_temporary(Span name);

#endif
