/* Macros and repetitions. A body is kept as text, and each expansion is read as new input. */
#ifndef LEXER_ASM_MACROS_MACROS_H
#define LEXER_ASM_MACROS_MACROS_H

#include "lexer/asm/assembler.h"

/* The statements between .macro and .endm, or a repetition and .endr. Each stays on its own line. */
typedef struct {
    Span text;
    const TextFile *file;
    uint32_t first_line, line_count;
} MacroBody;

typedef struct {
    Span name, fallback;
    Span value; /* during an expansion */
    bool is_required, is_vararg;
} Parameter;

typedef struct {
    const char *name; /* null once it is purged */
    MacroBody body;
    VECTOR(Parameter) parameters;
    NameIndex parameters_by_name;
} Macro;

typedef enum { BODY_MACRO, BODY_REPT, BODY_IRP, BODY_IRPC } BodyKind;

/* A body that is still being collected. */
typedef struct {
    BodyKind kind;
    uint32_t depth; /* 0 when none is open */
    Site site;
    bool is_void;   /* its opening had an error */
    uint64_t count; /* of .rept */
    Macro macro;    /* the one being defined; .irp's has one parameter */
    Span values;    /* of .irp */
    TextBuffer text;
} OpenBody;

struct Macros {
    VECTOR(Macro) all;
    NameIndex by_name; /* in lower case */
    OpenBody open;
    TextBuffer call, arguments, expansion;
    uint32_t call_count, local_count;
    bool is_alternate; /* .altmacro */
};

/* bodies.c */
/* Adds a statement to the open body, or ends it. */
void body_add(Assembler *as, Span statement);
void macro_call(Assembler *as, int unused);
void macros_free(Macros *macros);

/* arguments.c */
/* The current statement's operands after text_squeeze; valid until the next call. */
Span squeezed_arguments(Assembler *as);
bool macro_read_parameters(Assembler *as, Macro *macro, Span text);
bool macro_bind_arguments(Assembler *as, Macro *macro, Span text);
/* Appends the value of the argument at the front of `text`. */
void macro_take_argument(Assembler *as, Span *text, TextBuffer *value);
void macro_add_parameter(Assembler *as, Macro *macro, Parameter parameter);

/* substitute.c: appends the macro's body, with its parameters' values, to as->macros->expansion. */
void macro_substitute(Assembler *as, const Macro *macro);

#endif
