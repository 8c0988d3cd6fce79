/* The assembler's state, and what its parts call in each other.
 *
 * source.c keeps the stack of texts, scanner.l and grammar.y turn them into statements, and statement.c hands
 * each to encode.c, a macro or a directive, which add to the sections through emit.c. At the end layout.c
 * settles the addresses, and words.c and resolve.c make the image. */
#ifndef LEXER_ASM_ASSEMBLER_H
#define LEXER_ASM_ASSEMBLER_H

#include "lexer/asm/layout.h"
#include "lexer/asm/record.h"
#include "lexer/image.h"

enum {
    MAX_EXPANSION = 64 * 1024 * 1024, /* bytes of text from macros, repetitions and included files */
    MAX_TABLE_MEMORY = 400 * 1024 * 1024,
    MAX_EXPRESSION_DEPTH = 4096,
    MAX_STATEMENT_OPERANDS = 16,
};

/* How what follows a statement's name is read. */
typedef enum {
    SYNTAX_INSTRUCTION,
    SYNTAX_LIST,    /* expressions between commas, where a "string" is the name of a symbol */
    SYNTAX_BLOCK,   /* likewise, and it runs after an error too, so that blocks stay paired */
    SYNTAX_FORMULA, /* likewise, and names are not looked up until the result is used */
    SYNTAX_FILE,    /* strings and expressions between commas */
    SYNTAX_DATA,    /* any number of expressions; the directive runs for each in turn */
    SYNTAX_WORDS,   /* expressions, strings and keywords between spaces */
    SYNTAX_TEXT,    /* left to the directive */
} Syntax;

typedef struct {
    const char *name;
    void (*run)(Assembler *as, int argument);
    int argument;
    Syntax syntax;
    uint8_t least, most; /* operands, if it has a list of them */
} Directive;

/* Each ends with a null name. */
extern const Directive condition_directives[], data_directives[], file_directives[], line_directives[],
    macro_directives[], other_directives[], section_directives[], space_directives[], symbol_directives[];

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
    Span label; /* the one just before it; a null start if there is none */
    const Opcode *opcode;
    const Directive *directive;
    Operand operands[MAX_STATEMENT_OPERANDS];
    uint32_t operand_count;
    Span text;       /* ends where it does; for SYNTAX_TEXT, all that follows the name */
    uint32_t macro;  /* the one that it calls */
    bool has_failed; /* an error has been reported, and no other will be */
} CurrentStatement;

typedef struct {
    Site site;
    bool is_skipping;
    bool is_settled; /* no later branch can be taken */
    bool has_else;
} Condition;

/* The statements between .macro and .endm, or a repetition and .endr, on the lines that they had. */
typedef struct {
    Span text;
    const TextFile *file;
    uint32_t first_line, line_count;
} Body;

typedef struct {
    Span name, fallback;
    Span value; /* during an expansion */
    bool is_required, is_vararg;
} Parameter;

typedef struct {
    const char *name; /* null once it is purged */
    Body body;
    VECTOR(Parameter) parameters;
    NameTable parameters_by_name;
} Macro;

typedef enum { BODY_MACRO, BODY_REPT, BODY_IRP, BODY_IRPC } BodyKind;

/* A body whose end has not been reached. */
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

typedef struct {
    VECTOR(Macro) all;
    NameTable by_name; /* in lower case */
    OpenBody open;
    TextBuffer call, arguments, expansion;
    uint32_t call_count, local_count;
    bool is_alternate; /* .altmacro */
} Macros;

/* A line of C source that starts at a place other than an instruction. */
typedef struct {
    Place place;
    SourcePlace source;
} LineRow;

typedef struct {
    int64_t number;
    uint32_t name; /* among the program's source files; NO_INDEX until .file gives it */
    Site first_use;
} NumberedFile;

/* What .file and .loc have said. Until the image is made, a SourcePlace's file is an index into `files`. */
typedef struct {
    VECTOR(NumberedFile) files;
    NameTable files_by_number, names;
    VECTOR(LineRow) rows;
    SourcePlace pending; /* for the next instruction */
} SourceLines;

/* The last error that was shown, so that a repetition does not show it again and again. */
typedef struct {
    const TextFile *file;
    uint32_t line, input_line;
    const char *format;
} ShownMessage;

struct Assembler {
    const ReadOptions *options;
    Diagnostics *diag;
    Image image;
    Arena scratch; /* what does not outlive the assembler */
    void *scanner;
    bool is_stopped; /* nothing more is read */
    bool is_refused; /* and no program is made */
    bool is_read;    /* the text has ended, and values are in sections */
    uint32_t errors, warnings, searches;
    VECTOR(ShownMessage) shown;
    size_t expansion, table_memory;
    TextBuffer string; /* for the string or the key in hand */

    NameTable keywords; /* indexes into opcode_table, then OPCODE_COUNT + those into `directives` */
    VECTOR(const Directive *) directives;
    uint8_t recent_opcodes[1024]; /* indexes into opcode_table, by a hash of the mnemonic */
    CurrentStatement statement;
    Expr lone_expression;
    VECTOR(Condition) conditions;
    uint32_t skipped_depth; /* conditions that have opened within skipped text */
    Sources sources;
    Macros macros;
    Symbols symbols;
    Layout layout;
    SourceLines lines;
    Record record;
};

static inline Arena *asm_arena(Assembler *as)
{
    return &as->image.program.arena;
}

/* message.c */
/* The current statement's first error. */
void asm_error(Assembler *as, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
void asm_error_at(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
void asm_warning(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
/* An error after which nothing more is done. */
void asm_refuse(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
/* These count towards a limit, and refuse the input once it is passed. */
bool asm_may_expand(Assembler *as, uint64_t bytes);
bool asm_may_store(Assembler *as, size_t bytes);

/* scanner.l */
void *scanner_create(Assembler *as);
void scanner_destroy(void *scanner);
/* Starts on a text, which ends in a line end and two zero bytes after its `size`. Gives its state. */
void *scanner_enter(void *scanner, char *text, size_t size);
/* Drops a text's state, and goes on with another unless that is null. */
void scanner_leave(void *scanner, void *state, void *resumed);
/* Call between statements when a body or skipped text may have started. */
void scanner_choose_mode(void *scanner);
/* Reads one expression that is not an operand of the current statement. */
bool scanner_read_number(Assembler *as, Span text, int64_t *number);

/* grammar.y */
int asm_yyparse(Assembler *as, void *scanner);

/* statement.c */
void statements_init(Assembler *as);
/* Finds what the current statement's name stands for. */
Syntax statement_classify(Assembler *as, Span name);
void statement_run(Assembler *as, Span text);
void statement_run_datum(Assembler *as, Expr value, Modifier modifier, Span text);
void statement_report_unexpected(Assembler *as, Span token);
/* Each of these reports an error if it gives false. The number is `fallback` if the operand is left out. */
bool operand_number(Assembler *as, uint32_t index, int64_t fallback, int64_t *number);
bool operand_name(Assembler *as, uint32_t index, Span *name);
/* Take from the front of `text`. The string is left, terminated, in as->string. */
bool text_take_symbol(Assembler *as, Span *text, Span *name);
bool text_take_string(Assembler *as, Span *text);
bool text_expect_end(Assembler *as, Span text);
/* In as->string, unless it is in lower case already. */
Span lower_case(Assembler *as, Span name);

static inline void statement_add_operand(Assembler *as, const Operand *operand)
{
    CurrentStatement *statement = &as->statement;
    record_operand(as, operand->value, operand->text);
    if (statement->operand_count < MAX_STATEMENT_OPERANDS)
        statement->operands[statement->operand_count++] = *operand;
    else
        asm_error(as, operand->text.start, "too many operands");
}

/* suggest.c */
void report_unknown_name(Assembler *as, Span name);

/* encode.c */
void encode_instruction(Assembler *as);
bool operand_fits(OperandKind kind, int64_t value);
/* As in GNU as, only the low 32 bits count. */
int32_t modifier_apply(Modifier modifier, int64_t value);

/* data.c */
void data_emit_value(Assembler *as, const Operand *operand, uint32_t size);

/* condition.c */
bool condition_is_skipping(const Assembler *as);
/* Whether a statement in skipped text is to be left unread. */
bool condition_skips(Assembler *as, Span statement);
/* Closes all but the first `count`, with an error if `ending` says what has ended with one open. */
void conditions_close(Assembler *as, uint32_t count, const char *ending);

/* macro.c */
/* Adds a statement to the open body, or ends it. */
void body_add(Assembler *as, Span statement);
void macro_call(Assembler *as, int unused);
void macros_free(Macros *macros);

/* arguments.c */
bool macro_read_parameters(Assembler *as, Macro *macro, Span text);
bool macro_bind_arguments(Assembler *as, Macro *macro, Span text);
/* Appends the value of the argument at the front of `text`. */
void macro_take_argument(Assembler *as, Span *text, TextBuffer *value);
void macro_add_parameter(Assembler *as, Macro *macro, Parameter parameter);

/* substitute.c: appends the macro's body, with its parameters' values, to as->macros.expansion. */
void macro_substitute(Assembler *as, const Macro *macro);

/* lines.c: gives every word of the image its source line. */
void lines_assign(Assembler *as);
/* What a .loc does. */
void lines_start(Assembler *as, int64_t file_number, int64_t line);

/* words.c: fills the image's sections. */
void words_build(Assembler *as);
/* Null outside the code. */
Instruction *words_find(Assembler *as, Place place);
void words_finish(Assembler *as);
void words_mark_data(Assembler *as, Place place);
void words_mark_error(Assembler *as, Place place);

/* contents.c */
void contents_build(Assembler *as);
uint8_t *contents_of(Assembler *as, uint32_t index);
uint8_t *contents_at(Assembler *as, Place place);
/* Writes `size` bytes that repeat the pattern. */
void contents_fill(Assembler *as, Place place, uint32_t size, Span pattern);

/* export.c */
void export_symbols(Assembler *as);
uint32_t export_symbol(Assembler *as, uint32_t index, int32_t section, int64_t address);

/* fixups.c */
void fixups_resolve(Assembler *as);

/* plain.c: runs the simplest lines, as many as there are in a row, and gives the text after them. */
const char *run_plain_lines(Assembler *as, const char *text);

#endif
