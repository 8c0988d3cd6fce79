/* The statements of an assembly file, for those who write its text out again. The reader lists them only if
 * it is asked to. They hold all that is needed to copy and edit the text without reading it. */
#ifndef STATEMENT_H
#define STATEMENT_H

#include "instruction.h"

typedef enum {
    STATEMENT_LABEL, /* its text is the name, without the colon */
    STATEMENT_INSTRUCTION,
    STATEMENT_DIRECTIVE,  /* any other that can be written out again as it stands, `x = 1` too */
    STATEMENT_CONTROL,    /* a macro call, .include, .rept, .if and their kin; what it made follows it */
    STATEMENT_DEFINITION, /* .macro */
} StatementKind;

/* What a statement that is neither a label nor an instruction does. */
typedef enum {
    DIRECTIVE_OTHER,
    DIRECTIVE_DATA,       /* .long and its kin */
    DIRECTIVE_ALIGNMENT,  /* .align and its kin */
    DIRECTIVE_ORG,        /* .org, or an assignment to '.' */
    DIRECTIVE_SECTION,    /* chooses a section or subsection */
    DIRECTIVE_ASSIGNMENT, /* gives a symbol a value */
    DIRECTIVE_SIZE,
    DIRECTIVE_RELOC,
    DIRECTIVE_BRINFO, /* tells the linker about the instruction after it */
    DIRECTIVE_LOC,
    DIRECTIVE_FILE_NUMBER, /* a .file that .loc refers to */
    DIRECTIVE_ANNOTATION,  /* .type, .global, .cfi_offset ...: it adds nothing to the current section */
    DIRECTIVE_MACRO,
    /* The rest make a STATEMENT_CONTROL. */
    DIRECTIVE_CONTROL, /* .include, .exitm, or an .endm or .endr that ends nothing */
    DIRECTIVE_IF,
    DIRECTIVE_ELSE, /* .elseif too */
    DIRECTIVE_ENDIF,
    DIRECTIVE_REPETITION,
    DIRECTIVE_MACRO_CALL,
    DIRECTIVE_MACRO_SETTING, /* .purgem, .altmacro or .noaltmacro, which hold for the rest of the file */
} DirectiveKind;

/* A symbol, or '.', that an expression names. */
typedef struct {
    const char *name; /* null for '.' */
    Immediate value;  /* a constant if the symbol is not defined in this file */
} Mention;

/* An operand of an instruction, or any other expression that names a symbol or '.'. */
typedef struct {
    uint32_t start, length; /* of an instruction's operand: where it stands in the statement's text */
    Immediate value;        /* a constant unless it is an address in this file */
    uint32_t first_mention, mention_count;
} WrittenOperand;

/* Where the text around a written statement lies, as offsets in the program's text. */
typedef struct {
    uint32_t lead;                 /* the comment lines before it, which end at `indent` */
    uint32_t indent;               /* the blanks before it if it starts its line; otherwise its own offset */
    uint32_t comment, comment_end; /* what follows it on its line */
    uint32_t end;                  /* after its line, and after any body or skipped text that it opens */
    bool starts_line;
} Surroundings;

/* A statement that was carried out: none from skipped text or a body, but those of the body's expansions. */
typedef struct {
    const char *text;   /* not terminated; a comment is in it only if the statement goes on after that */
    const char *symbol; /* the one that an assignment or .size is about */
    uint32_t length;
    uint32_t head_length; /* of an instruction, its mnemonic; of a .loc, what precedes any view number */
    uint32_t offset;      /* in the program's text; NO_INDEX if it is expanded, included or preprocessed */
    Surroundings around;  /* if it has an offset */
    uint32_t line;        /* of the input file, as for an instruction */
    int32_t section;      /* SECTION_CONSTANT within .struct */
    uint32_t address;     /* of data, that of its end */
    uint32_t first_operand, operand_count; /* in the program's written_operands */
    uint8_t kind;                          /* StatementKind */
    uint8_t directive;                     /* DirectiveKind */
    bool reads_macro_count;                /* its expansion uses \@ */
} Statement;

#endif
