/* The assembler's symbols. Wherever a name is given, it may be in quotes. */
#ifndef LEXER_ASM_EXPRESSIONS_SYMBOLS_H
#define LEXER_ASM_EXPRESSIONS_SYMBOLS_H

#include "lexer/asm/assembler.h"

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
    Expr value; /* a constant, a place or a node; for a common symbol, `number` is its alignment */
    Site site;  /* of its definition, or else its first mention */
    uint32_t size;
    uint32_t alias_of;  /* the symbol whose type and size it takes, or NO_INDEX */
    uint32_t exported;  /* its index in the program, or NO_INDEX */
    uint8_t references; /* by expressions other than those of .weakref; counted only up to 2 */
    uint8_t binding;    /* Binding */
    uint8_t type;       /* SymbolType */
    bool is_global : 1, is_weak : 1, is_local : 1, is_superseded : 1, is_numeric : 1, is_section : 1;
    bool is_weakly_named : 1; /* by .weakref */
} AsmSymbol;

struct Symbols {
    VECTOR(AsmSymbol) all;
    NameIndex by_name;
    Arena name_entries; /* of `by_name` */
    NameIndex numeric;
    uint32_t dollar_scope; /* a label such as 1$ holds from one ordinary label to the next */
    VECTOR(ExprNode) nodes;
    IndexVector pending; /* the evaluator's stack */
    uint32_t epoch;
    bool is_deferring; /* the expression being read is that of an .eqv */
};

/* symbols.c */
/* Adds a symbol that no name leads to. */
uint32_t symbol_add(Assembler *as, const char *name, const char *at);
/* Finds a symbol, or creates it as undefined. */
uint32_t symbol_named(Assembler *as, Span name);
/* Null unless it has been defined. */
const AsmSymbol *symbol_defined(Assembler *as, Span name);
/* Returns the symbol, or NO_INDEX after an error. */
uint32_t symbol_define(Assembler *as, Span name, Binding binding, Expr value);
bool symbol_name_is_temporary(Span name);
/* No name is looked up once the text has ended, and the table of names is half of what a symbol takes. */
void symbols_forget_names(Symbols *symbols);
void symbols_free(Symbols *symbols);

/* labels.c */
void symbol_define_label(Assembler *as, Span name);
/* A label is "1" or "1$", and a reference "1b", "1f" or "1$". */
void symbol_define_numeric(Assembler *as, Span label);
Expr symbol_refer_numeric(Assembler *as, Span reference);
/* NAME = VALUE, where the name may be '.'. */
void symbol_assign(Assembler *as, Span name, Binding binding, Expr value);

#endif
