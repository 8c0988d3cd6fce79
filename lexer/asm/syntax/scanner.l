/* Turns text into tokens. The text has had its comments blanked, and a line end follows every statement.
 * A statement's name decides in which start condition the rest of it is read. */
%option reentrant bison-bridge bison-locations prefix="asm_yy" extra-type="Assembler *"
%option noyywrap nounput noinput nodefault never-interactive warn 8bit full
%option noyyalloc noyyrealloc

%top{
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/macros/conditions.h"
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/parser.h"
#include "lexer/asm/syntax/grammar.tab.h"
#define YYSTYPE ASM_YYSTYPE
#define YYLTYPE ASM_YYLTYPE
}

%{
#define YY_USER_ACTION *yylloc = (Span){yytext, yytext + yyleng};
#define KEEP_FIRST(count) do { yyless(count); yylloc->end = yytext + yyleng; } while (0)
#define NUMBER(value) (yylval->expr = (value), TOKEN_NUMBER)
#define REGISTER(number) (yylval->expr = expr_constant(number), TOKEN_REGISTER)
#define OPERATOR(token, name) (yylval->operation = OPERATOR_##name, token)

static Span start_statement(Assembler *as, Span *location, size_t suffix_length);
static int begin_operands(yyscan_t scanner, Syntax syntax);
static int64_t take_decimal(Span *location, const char *digits);
static bool names_register(Assembler *as, Span name);
static bool end_text(yyscan_t scanner);
%}

%x IN_INSTRUCTION IN_LIST IN_FILE IN_WORDS IN_TEXT IN_BODY IN_SKIPPED IN_LONE_EXPRESSION

blank   [ \t\r\f\v]
part    [A-Za-z0-9_.$\x80-\xff]
name    [A-Za-z_.$\x80-\xff]{part}*
string  \"([^"\\\n]|\\.)*\"
symbol  {name}|{string}
reg     \$[0-9]{1,3}
decimal 0|[1-9][0-9]{0,8}
integer ([1-9][0-9]*|0[0-7]*|0[bB][01]+|0[xX][0-9a-fA-F]+)[uU]?[lL]*
quad    0[xX][0-9a-fA-F]{0,8}(_[0-9a-fA-F]{0,8}){3}

%%

    if (yyextra->is_stopped)
        return 0;

<INITIAL>{
{blank}*\n                        yyextra->statement.label.start = NULL;
{blank}*{symbol}{blank}*:         start_statement(yyextra, yylloc, 1); return TOKEN_LABEL;
{blank}*[0-9]+\$?{blank}*:        start_statement(yyextra, yylloc, 1); return TOKEN_NUMERIC_LABEL;
{blank}*{symbol}{blank}*=         start_statement(yyextra, yylloc, 1); BEGIN(IN_LIST); return TOKEN_SET;
{blank}*{symbol}{blank}*==        {
    start_statement(yyextra, yylloc, 2);
    yyextra->symbols->is_deferring = true;
    BEGIN(IN_LIST);
    return TOKEN_EQV;
}
{blank}*{name}{blank}*            return begin_operands(yyscanner, statement_classify(yyextra, start_statement(yyextra, yylloc, 0)));
{blank}*.                         start_statement(yyextra, yylloc, 0); BEGIN(IN_LIST); return TOKEN_STRAY;
}

<IN_TEXT>.*\n                     yylloc->end--; BEGIN(INITIAL); return TOKEN_TEXT;

<IN_BODY>.*\n                     {
    body_add(yyextra, (Span){yytext, yylloc->end - 1});
    if (yyextra->is_stopped)
        return 0;
    scanner_resume(yyscanner);
}

<IN_SKIPPED>.*\n                  {
    if (!condition_skips(yyextra, (Span){yytext, yylloc->end - 1})) {
        yyless(0);
        BEGIN(INITIAL);
    }
}

<IN_LONE_EXPRESSION>.|\n          KEEP_FIRST(0); BEGIN(IN_LIST); return TOKEN_LONE_EXPRESSION;

    /* Never reached, since a line end follows every statement. */
<IN_TEXT,IN_BODY,IN_SKIPPED>.+    ;

<IN_INSTRUCTION>{
{reg}                             return REGISTER(take_decimal(yylloc, yytext + 1));
{reg},{blank}*                    yylval->expr = expr_constant(take_decimal(yylloc, yytext + 1)); return TOKEN_REGISTER_AND_COMMA;
\$(?i:lr|rp)                      return REGISTER(LINK_REGISTER);
\$(?i:sp)                         return REGISTER(STACK_REGISTER);
\$(?i:fp)                         return REGISTER(REGISTER_COUNT - 1);
\$                                return '$';
\${part}+                         {
    if (!names_register(yyextra, (Span){yytext + 1, yylloc->end}))
        return TOKEN_NAME;
    KEEP_FIRST(1);
    return '$';
}
(?i:@h)                           yylval->modifier = MODIFIER_HIGH; return TOKEN_SUFFIX;
(?i:@l)                           yylval->modifier = MODIFIER_LOW;  return TOKEN_SUFFIX;
(?i:%hi)\(                        KEEP_FIRST(3); yylval->modifier = MODIFIER_HIGH; return TOKEN_PREFIX;
(?i:%lo)\(                        KEEP_FIRST(3); yylval->modifier = MODIFIER_LOW;  return TOKEN_PREFIX;
(?i:%pic)\(                       KEEP_FIRST(4); yylval->modifier = MODIFIER_NONE; return TOKEN_PREFIX;
}

<IN_LIST>(?i:@ppu)                return TOKEN_PPU;
<IN_WORDS>basic_block|prologue_end|epilogue_begin|is_stmt|isa|discriminator|view|md5 return TOKEN_KEYWORD;
<IN_FILE,IN_WORDS>{string}        return TOKEN_STRING;
<IN_INSTRUCTION,IN_LIST>{string}  return TOKEN_NAME;

<IN_INSTRUCTION,IN_LIST,IN_FILE,IN_WORDS>{
{blank}+                          ;
{blank}*\n                        yylloc->end = yytext; BEGIN(INITIAL); return TOKEN_END;
,{blank}*                         yylloc->end = yytext + 1; return ',';
{name}                            return TOKEN_NAME;
{decimal}                         return NUMBER(expr_constant(take_decimal(yylloc, yytext)));
{integer}|{quad}                  return NUMBER(expr_number(*yylloc));
[0-9]+[bf$]                       return TOKEN_NUMERIC_REFERENCE;
'([^\\\n]|\\.)'?                  { Span text = *yylloc; return NUMBER(expr_constant(span_take_character(&text))); }

[-+()[\]~!]                       return yytext[0];
"*"                               return OPERATOR(TOKEN_MULTIPLYING, MULTIPLY);
"/"                               return OPERATOR(TOKEN_MULTIPLYING, DIVIDE);
"%"                               return OPERATOR(TOKEN_MULTIPLYING, REMAINDER);
"<<"                              return OPERATOR(TOKEN_MULTIPLYING, SHIFT_LEFT);
">>"                              return OPERATOR(TOKEN_MULTIPLYING, SHIFT_RIGHT);
"|"                               return OPERATOR(TOKEN_BITWISE, OR);
"^"                               return OPERATOR(TOKEN_BITWISE, XOR);
"&"                               return OPERATOR(TOKEN_BITWISE, AND);
"!"{blank}*"!"                    return TOKEN_DOUBLE_NOT;
"=="                              return OPERATOR(TOKEN_COMPARING, EQUAL);
"!="|"<>"                         return OPERATOR(TOKEN_COMPARING, UNEQUAL);
"<"                               return OPERATOR(TOKEN_COMPARING, LESS);
"<="                              return OPERATOR(TOKEN_COMPARING, AT_MOST);
">"                               return OPERATOR(TOKEN_COMPARING, GREATER);
">="                              return OPERATOR(TOKEN_COMPARING, AT_LEAST);
"&&"                              return OPERATOR(TOKEN_BOTH, BOTH);
"||"                              return OPERATOR(TOKEN_EITHER, EITHER);

    /* An empty macro argument leaves an operator with nothing after it. */
[-+|]{blank}*[,\n]                {
    KEEP_FIRST(1);
    asm_warning(yyextra, source_site(yyextra, yytext), "nothing follows '%c'; GNU as takes 0", yytext[0]);
}

[0-9]{part}*                      {
    asm_error(yyextra, yytext, "'%.*s' is not a whole number%s", QUOTED(*yylloc),
              yytext[0] == '0' && char_is_digit(yytext[1]) ? "; a leading 0 means octal" : "");
    return TOKEN_STRAY;
}
@{part}*|.                        return TOKEN_STRAY;
}

<<EOF>>                           {
    if (!end_text(yyscanner))
        return 0;
    scanner_resume(yyscanner);
}

%%

/* Narrows a statement's first token to its name, which it gives. */
static Span start_statement(Assembler *as, Span *location, size_t suffix_length)
{
    *location = span_trim((Span){location->start, location->end - suffix_length});
    source_begin_statement(as, location->start);
    return *location;
}

static int begin_operands(yyscan_t scanner, Syntax syntax)
{
    struct yyguts_t *yyg = scanner;
    switch (syntax) {
    case SYNTAX_INSTRUCTION: BEGIN(IN_INSTRUCTION); return TOKEN_TAKES_LIST;
    case SYNTAX_LIST:
    case SYNTAX_BLOCK:
    case SYNTAX_FORMULA:     BEGIN(IN_LIST);        return TOKEN_TAKES_LIST;
    case SYNTAX_FILE:        BEGIN(IN_FILE);        return TOKEN_TAKES_LIST;
    case SYNTAX_DATA:        BEGIN(IN_LIST);        return TOKEN_TAKES_DATA;
    case SYNTAX_WORDS:       BEGIN(IN_WORDS);       return TOKEN_TAKES_WORDS;
    default:                 BEGIN(IN_TEXT);        return TOKEN_TAKES_TEXT;
    }
}

/* Gives the number that begins at `digits`, and ends the token's location with it. */
static int64_t take_decimal(Span *location, const char *digits)
{
    Span rest = {digits, location->end};
    int64_t number = span_take_decimal(&rest);
    location->end = rest.start;
    return number;
}

/* A name may start with '$' too, so `$x` is a register only if x has been given a value. */
static bool names_register(Assembler *as, Span name)
{
    const AsmSymbol *symbol = symbol_defined(as, name);
    return symbol && symbol->binding > BOUND_LABEL;
}

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
    (void)scanner;
    return alloc_resize(NULL, size, 1);
}

void *yyrealloc(void *block, yy_size_t size, yyscan_t scanner)
{
    (void)scanner;
    return alloc_resize(block, size, 1);
}

void *scanner_create(Assembler *as, const Span *expression)
{
    yyscan_t scanner;
    yylex_init_extra(as, &scanner);
    if (!expression) {
        scanner_resume(scanner);
        return scanner;
    }
    struct yyguts_t *yyg = scanner;
    TextBuffer line = {0};
    buffer_append(&line, *expression);
    VECTOR_PUSH(line, '\n');
    yy_scan_bytes(line.items, (int)line.count, scanner);
    free(line.items);
    BEGIN(IN_LONE_EXPRESSION);
    return scanner;
}

static void drop_buffer(yyscan_t scanner, Frame *frame)
{
    yy_delete_buffer(frame->scan_state, scanner);
    frame->scan_state = NULL;
}

/* Whether this scanner reads the stack of sources, rather than a lone expression. */
static bool reads_sources(yyscan_t scanner)
{
    struct yyguts_t *yyg = scanner;
    Sources *sources = yyextra->sources;
    for (uint32_t i = 0; i < sources->frame_count; i++)
        if (YY_CURRENT_BUFFER && sources->frames[i].scan_state == YY_CURRENT_BUFFER)
            return true;
    return false;
}

void scanner_destroy(void *scanner)
{
    Assembler *as = yyget_extra(scanner);
    for (bool owns_frames = reads_sources(scanner); owns_frames && as->sources->frame_count; source_leave(as))
        drop_buffer(scanner, source_innermost(as->sources));
    yylex_destroy(scanner);
}

void scanner_resume(void *scanner)
{
    struct yyguts_t *yyg = scanner;
    Assembler *as = yyextra;
    Frame *frame = source_innermost(as->sources);
    if (frame->is_exited) {
        drop_buffer(scanner, frame);
        source_leave(as);
        frame = source_innermost(as->sources);
    }
    if (frame->scan_state)
        yy_switch_to_buffer(frame->scan_state, scanner);
    else
        frame->scan_state = yy_scan_buffer(frame->clean, span_length(frame->text) + SCANNER_PADDING, scanner);
    BEGIN(as->macros->open.depth ? IN_BODY : condition_is_skipping(as) ? IN_SKIPPED : INITIAL);
}

/* At the end of a text, prepares to read it again or to leave it. Returns false if nothing more is to be read. */
static bool end_text(yyscan_t scanner)
{
    Assembler *as = yyget_extra(scanner);
    if (!reads_sources(scanner) || as->sources->frame_count == 1)
        return false;
    Frame *frame = source_innermost(as->sources);
    if (frame->repeats) {
        frame->repeats--;
        drop_buffer(scanner, frame);
        source_rewind(as, frame);
        return true;
    }
    OriginKind kind = as->sources->origins.items[frame->origin].kind;
    if (kind != ORIGIN_INCLUDE)
        conditions_close(as, frame->conditions, kind == ORIGIN_MACRO ? "macro" : "repetition");
    frame->is_exited = true;
    return !as->is_stopped;
}
