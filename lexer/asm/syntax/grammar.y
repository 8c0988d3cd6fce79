/* Statements and expressions. A statement is a name and operands of any kind: the opcode table or the
 * directive then checks them. A token's location is its text.
 *
 * A statement's action runs once its end has been read and before any further token is, so it may change
 * what the scanner reads next. */
%require "3.0"
%define api.pure full
%define api.prefix {asm_yy}
%define api.token.prefix {TOKEN_}
%define api.location.type {Span}
%locations
%expect 0
%parse-param {Assembler *as} {Expr *lone_expression}
%param {void *scanner}

%code requires {
#include "lexer/asm/assembler.h"
}

%code {
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"
#include "lexer/asm/syntax/parser.h"

/* Each level of nesting may also hold one waiting operator of each precedence, with its left operand. */
enum { MAX_EXPRESSION_DEPTH = 4096 };
#define YYMAXDEPTH (16 * MAX_EXPRESSION_DEPTH)
#define NEST() do { if (!nest(as)) YYABORT; } while (0)
#define UNNEST(value) (as->statement.nesting--, (value))
#define RUN(text) (statement_run(as, text), as->statement.directive ? scanner_resume(scanner) : (void)0)
#define YYLLOC_DEFAULT(result, parts, count) \
    ((result) = (Span){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, count).end})
#define ADD(...) statement_add_operand(as, &(Operand){__VA_ARGS__})
#define SPAN(first, last) ((Span){(first).start, (last).end})
#define ADD_ABSENT(comma) ADD(ABSENT, .text = {(comma).end, (comma).end})
#define ABSENT ((Expr){.kind = EXPR_ABSENT})
#define BINARY(operation, at, left, right) expr_binary(as, operation, (at).start, left, right)

int asm_yylex(ASM_YYSTYPE *value, Span *location, void *scanner);

static void asm_yyerror(const Span *token, Assembler *as, Expr *lone_expression, void *scanner, const char *message)
{
    (void)lone_expression;
    (void)scanner;
    (void)message;
    statement_report_unexpected(as, *token);
}

static void assign(Assembler *as, Span name, Binding binding, Expr value, Span text)
{
    record_operand(as, value, text);
    record_statement(as, SPAN(name, text), false);
    symbol_assign(as, name, binding, value);
}

static bool nest(Assembler *as)
{
    if (++as->statement.nesting > MAX_EXPRESSION_DEPTH)
        asm_refuse(as, as->statement.site, "an expression is nested deeper than the limit of %d",
                   MAX_EXPRESSION_DEPTH);
    return !as->is_refused;
}
}

%union {
    Expr expr;
    Operator operation;
    Modifier modifier;
}

%token LABEL NUMERIC_LABEL SET EQV TAKES_LIST TAKES_DATA TAKES_WORDS TAKES_TEXT LONE_EXPRESSION
%token NAME NUMERIC_REFERENCE STRING KEYWORD TEXT PPU END STRAY
%token <expr> NUMBER REGISTER REGISTER_AND_COMMA
%token <modifier> PREFIX SUFFIX
%type <expr> expression ppu_address
%type <operation> EITHER BOTH COMPARING BITWISE MULTIPLYING

/* The precedence of GNU as, which is not C's. Between words, an operator continues the expression. */
%precedence WHOLE_WORD
%left EITHER
%left BOTH
%left COMPARING
%left '+' '-'
%left BITWISE '!' DOUBLE_NOT
%left MULTIPLYING
%precedence UNARY

%%

input
    : statements
    | LONE_EXPRESSION expression END    { record_late_operand(as, $2); *lone_expression = $2; }
    ;

statements
    : %empty
    | statements LABEL                          { symbol_define_label(as, @2); }
    | statements NUMERIC_LABEL                  { symbol_define_numeric(as, @2); }
    | statements SET expression END             { assign(as, @2, BOUND_VARIABLE, $3, @3); }
    | statements EQV expression END             { assign(as, @2, BOUND_FORMULA, $3, @3); }
    | statements TAKES_LIST END                 { RUN(@2); }
    | statements TAKES_LIST operand END         { RUN(@3); }
    | statements TAKES_LIST leading operand END { RUN(SPAN(@3, @4)); }
    | statements TAKES_LIST leading END         { ADD_ABSENT(@3); RUN(@3); }
    | statements TAKES_WORDS words END          { RUN(@3); }
    | statements TAKES_TEXT TEXT                { RUN(span_trim(@3)); }
    | statements TAKES_DATA END                 { record_statement(as, @2, false); }
    | statements TAKES_DATA data END            { record_statement(as, SPAN(@2, @3), false); }
    | statements error END                      { yyerrok; RUN(@3); }
    ;

/* The operands before the last, each with its comma. Most are registers, so `$3,` is one token,
 * whose location leaves the comma out. */
leading
    : REGISTER_AND_COMMA                { ADD($1, @1, .form = FORM_REGISTER); @$.end++; }
    | leading REGISTER_AND_COMMA        { ADD($2, @2, .form = FORM_REGISTER); @$.end++; }
    | operand ','
    | leading operand ','
    | leading ','                       { ADD_ABSENT(@1); }
    ;

operand
    : REGISTER                          { ADD($1, @$, .form = FORM_REGISTER); }
    | '$' expression                    { ADD($2, @$, .form = FORM_DOLLAR); }
    | STRING                            { ADD(ABSENT, @$, .form = FORM_STRING); }
    | expression                        { ADD($1, @$, .form = FORM_PLAIN); }
    | half
    | offset '(' base ')'
    | offset '(' REGISTER_AND_COMMA     { asm_error(as, @3.end, "unexpected ','"); YYERROR; }
    ;

offset
    : expression                        { ADD($1, @$, .form = FORM_PLAIN); }
    | half
    ;

half
    : expression SUFFIX                 { ADD($1, @$, .modifier = $2); }
    | PREFIX expression                 { ADD($2, @$, .modifier = $1); }
    ;

base
    : REGISTER                          { ADD($1, @$, .form = FORM_REGISTER, .is_base = true); }
    | '$' expression                    { ADD($2, @$, .form = FORM_DOLLAR, .is_base = true); }
    | expression                        { ADD($1, @$, .is_base = true); }
    ;

words
    : %empty
    | words expression %prec WHOLE_WORD { ADD($2, @2, .form = FORM_PLAIN); }
    | words STRING                      { ADD(ABSENT, @2, .form = FORM_STRING); }
    | words KEYWORD                     { ADD(ABSENT, @2, .form = FORM_KEYWORD); }
    ;

data
    : datum
    | data ',' datum
    | data ','                          { statement_run_datum(as, ABSENT, MODIFIER_NONE, @2); }
    ;

datum
    : expression                        { statement_run_datum(as, $1, MODIFIER_NONE, @$); }
    | ppu_address                       { statement_run_datum(as, $1, MODIFIER_PPU, @$); }
    | ppu_address expression            { statement_run_datum(as, BINARY(OPERATOR_ADD, @2, $1, $2), MODIFIER_PPU, @$); }
    ;

ppu_address
    : PPU                               { $$ = expr_constant(0); }
    | expression PPU
    ;

expression
    : NUMBER
    | NAME                              { $$ = expr_name(as, @1); }
    | NUMERIC_REFERENCE                 { $$ = symbol_refer_numeric(as, @1); }
    | parenthesis expression ')'        { $$ = UNNEST($2); }
    | bracket expression ']'            { $$ = UNNEST($2); }
    | sign expression %prec UNARY       { $$ = UNNEST(expr_unary(as, @1, $2)); }
    | expression MULTIPLYING expression { $$ = BINARY($2, @2, $1, $3); }
    | expression BITWISE expression     { $$ = BINARY($2, @2, $1, $3); }
    | expression '!' expression         { $$ = BINARY(OPERATOR_OR_NOT, @2, $1, $3); }
    | expression DOUBLE_NOT expression  { $$ = BINARY(OPERATOR_XOR, @2, $1, $3); }
    | expression '+' expression         { $$ = BINARY(OPERATOR_ADD, @2, $1, $3); }
    | expression '-' expression         { $$ = BINARY(OPERATOR_SUBTRACT, @2, $1, $3); }
    | expression COMPARING expression   { $$ = BINARY($2, @2, $1, $3); }
    | expression BOTH expression        { $$ = BINARY($2, @2, $1, $3); }
    | expression EITHER expression      { $$ = BINARY($2, @2, $1, $3); }
    ;

parenthesis
    : '('                               { NEST(); }
    ;

bracket
    : '['                               { NEST(); }
    ;

sign
    : '+'                               { NEST(); }
    | '-'                               { NEST(); }
    | '~'                               { NEST(); }
    | '!'                               { NEST(); }
    | DOUBLE_NOT                        { NEST(); }
    ;

%%

void parse_statements(Assembler *as)
{
    void *scanner = scanner_create(as, NULL);
    asm_yyparse(as, NULL, scanner);
    scanner_destroy(scanner);
}

bool parse_number(Assembler *as, Span text, int64_t *number)
{
    Expr expression = ABSENT;
    void *scanner = scanner_create(as, &text);
    asm_yyparse(as, &expression, scanner);
    scanner_destroy(scanner);
    if (!expr_is_known(as, expression, number))
        asm_error(as, NULL, "'%.*s' must be a number that is known here", QUOTED(text));
    return !as->statement.has_failed;
}
