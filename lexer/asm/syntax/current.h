/* The statement that is being read, and the rows of the tables of directives. */
#ifndef LEXER_ASM_SYNTAX_CURRENT_H
#define LEXER_ASM_SYNTAX_CURRENT_H

#include "lexer/asm/expressions/expressions.h"

enum { MAX_STATEMENT_OPERANDS = 16 };

/* How the scanner reads the operands after a statement's name. */
typedef enum {
    SYNTAX_INSTRUCTION,
    SYNTAX_LIST,    /* expressions between commas, where a "string" is the name of a symbol */
    SYNTAX_BLOCK,   /* a list; the directive runs even after an error, so that blocks stay paired */
    SYNTAX_FORMULA, /* a list whose names are looked up each time the result is used (.eqv) */
    SYNTAX_FILE,    /* strings and expressions between commas */
    SYNTAX_DATA,    /* any number of expressions; the directive runs for each in turn */
    SYNTAX_WORDS,   /* expressions, strings and keywords between spaces */
    SYNTAX_TEXT,    /* plain text, which the directive takes apart */
} Syntax;

/* A row of a table of directives. `run` finds the operands in as->statement. */
typedef struct {
    const char *name; /* with its dot, in lower case; a row may list several, with spaces between */
    void (*run)(Assembler *as, int argument);
    int argument; /* lets several directives share a function */
    Syntax syntax;
    uint8_t least, most; /* how many operands a list may have */
    DirectiveKind kind;  /* what it does, for the optimizer */
} Directive;

typedef enum {
    FORM_PLAIN,
    FORM_REGISTER, /* '$' and a number or a fixed name, which the scanner has read */
    FORM_DOLLAR,   /* '$' and an expression */
    FORM_STRING,
    FORM_KEYWORD,
} OperandForm;

typedef struct {
    Expr value;
    Span text;
    uint8_t form;     /* OperandForm */
    uint8_t modifier; /* Modifier */
    bool is_base;     /* it stood in parentheses after the operand before it */
} Operand;

typedef struct {
    Site site;
    Span name;
    Span label; /* the label just before it; its start is null if there is none */
    const Opcode *opcode;
    const Directive *directive;
    Operand operands[MAX_STATEMENT_OPERANDS];
    uint32_t operand_count;
    Span text;        /* its operands; its end is the end of the statement */
    uint32_t macro;   /* the macro that it calls, or NO_INDEX */
    uint32_t nesting; /* the brackets and signs that are open in the expression being read */
    bool has_failed;  /* it has had an error; only the first is reported */
} CurrentStatement;

#endif
