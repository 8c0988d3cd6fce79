/* Turns text into tokens. The text has had its comments blanked, and a line end follows every statement.
 * A statement's name decides in which start condition the rest of it is read. */
%option reentrant bison-bridge bison-locations prefix="asm_yy" extra-type="Assembler *"
%option noyywrap nounput noinput nodefault never-interactive warn 8bit full ecs
%option noyyalloc noyyrealloc

%top{
#include "lexer/asm/assembler.h"
#include "lexer/asm/grammar.tab.h"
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
static bool names_register(Assembler *as, Span name);
%}

%x IN_INSTRUCTION IN_LIST IN_FILE IN_WORDS IN_TEXT IN_BODY IN_SKIPPED IN_LONE_EXPRESSION

blank   [ \t\r\f\v]
part    [A-Za-z0-9_.$\x80-\xff]
name    [A-Za-z_.$\x80-\xff]{part}*
string  \"([^"\\\n]|\\.)*\"
symbol  {name}|{string}
integer ([1-9][0-9]*|0[0-7]*|0[bB][01]+|0[xX][0-9a-fA-F]+)[uU]?[lL]*
quad    0[xX][0-9a-fA-F]{0,8}(_[0-9a-fA-F]{0,8}){3}

%%

<INITIAL>{
{blank}*\n                        yyextra->statement.label.start = NULL;
{blank}*{symbol}{blank}*:         start_statement(yyextra, yylloc, 1); return TOKEN_LABEL;
{blank}*[0-9]+\$?{blank}*:        start_statement(yyextra, yylloc, 1); return TOKEN_NUMERIC_LABEL;
{blank}*{symbol}{blank}*=         start_statement(yyextra, yylloc, 1); BEGIN(IN_LIST); return TOKEN_SET;
{blank}*{symbol}{blank}*==        {
    start_statement(yyextra, yylloc, 2);
    yyextra->symbols.is_deferring = true;
    BEGIN(IN_LIST);
    return TOKEN_EQV;
}
{blank}*{name}{blank}*            {
    /* The short cut reads on past the token, so the character that flex has taken out goes back. */
    yytext[yyleng] = yyg->yy_hold_char;
    const char *rest = run_plain_lines(yyextra, yytext);
    if (rest == yytext)
        return begin_operands(yyscanner, statement_classify(yyextra, start_statement(yyextra, yylloc, 0)));
    if (yyextra->is_stopped)
        return 0;
    yyless((int)(rest - yytext));
}
{blank}*.                         start_statement(yyextra, yylloc, 0); BEGIN(IN_LIST); return TOKEN_STRAY;
}

<IN_TEXT>.*\n                     yylloc->end--; BEGIN(INITIAL); return TOKEN_TEXT;

<IN_BODY>.*\n                     {
    body_add(yyextra, (Span){yytext, yylloc->end - 1});
    if (yyextra->is_stopped)
        return 0;
    scanner_choose_mode(yyscanner);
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
\$[0-9]                           return REGISTER(yytext[1] - '0');
\$[0-9]{2}                        return REGISTER((yytext[1] - '0') * 10 + yytext[2] - '0');
\$[0-9]{3}                        return REGISTER((yytext[1] - '0') * 100 + (yytext[2] - '0') * 10 + yytext[3] - '0');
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

    /* What an empty macro argument leaves behind. */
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
    if (yyscanner != yyextra->scanner || !source_continue(yyextra))
        return 0;
    scanner_choose_mode(yyscanner);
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

void *scanner_create(Assembler *as)
{
    yyscan_t scanner;
    yylex_init_extra(as, &scanner);
    return scanner;
}

void scanner_destroy(void *scanner)
{
    yylex_destroy(scanner);
}

void *scanner_enter(void *scanner, char *text, size_t size)
{
    return yy_scan_buffer(text, size + 3, scanner);
}

void scanner_leave(void *scanner, void *state, void *resumed)
{
    yy_delete_buffer(state, scanner);
    if (resumed)
        yy_switch_to_buffer(resumed, scanner);
}

void scanner_choose_mode(void *scanner)
{
    struct yyguts_t *yyg = scanner;
    BEGIN(yyextra->macros.open.depth ? IN_BODY : condition_is_skipping(yyextra) ? IN_SKIPPED : INITIAL);
}

bool scanner_read_number(Assembler *as, Span text, int64_t *number)
{
    TextBuffer line = {0};
    buffer_append(&line, text);
    VECTOR_PUSH(line, '\n');
    struct yyguts_t *yyg = scanner_create(as);
    yy_scan_bytes(line.items, (int)line.count, yyg);
    BEGIN(IN_LONE_EXPRESSION);
    as->lone_expression = (Expr){.kind = EXPR_ABSENT};
    asm_yyparse(as, yyg);
    scanner_destroy(yyg);
    free(line.items);
    if (!expr_is_known(as, as->lone_expression, number))
        asm_error(as, NULL, "'%.*s' must be a number that is known here", QUOTED(text));
    return !as->statement.has_failed;
}
