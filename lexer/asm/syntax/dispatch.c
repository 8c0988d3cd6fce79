/* Looks up a statement's name, and runs it as an instruction, a directive or a macro call. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"
#include "lexer/asm/syntax/operands.h"
#include "lexer/asm/syntax/parser.h"

static const Directive call_directive = {"", macro_call, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_MACRO_CALL};

static void run_unknown(Assembler *as, int unused)
{
    (void)unused;
    CurrentStatement *statement = &as->statement;
    /* Most likely a misspelt instruction, so it takes the room of one. */
    if (*statement->name.start != '.')
        statement->opcode = opcode_table;
    report_unknown_name(as, statement->name);
    if (statement->opcode)
        emit_instruction(as, NULL, 0, statement->name);
}

static const Directive unknown_directive = {"", run_unknown, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER};

/* GNU as for the SPU takes a directive without its dot too, except `set` and `eqv`. It refuses the .cfi
 * directives, so their bare names are left to the macros that some C libraries define. */
static bool needs_its_dot(Span name)
{
    return span_spells(name, ".set") || span_spells(name, ".eqv") || span_starts_with(name, ".cfi_");
}

static void add_directive(Assembler *as, Directive directive, Span name)
{
    uint32_t keyword = OPCODE_COUNT + as->directives.count;
    directive.name = span_copy(&as->scratch, name);
    VECTOR_PUSH(as->directives, directive);
    *names_enter(&as->keywords, &as->scratch, name) = keyword;
    if (!needs_its_dot(name))
        *names_enter(&as->keywords, &as->scratch, (Span){name.start + 1, name.end}) = keyword;
}

void keywords_init(Assembler *as)
{
    static const Directive *const tables[] = {
        data_directives,      space_directives, section_directives, symbol_directives,     macro_directives,
        condition_directives, file_directives,  line_directives,    diagnostic_directives, ignored_directives,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Directive *row = tables[i]; row->name; row++)
            for (Span names = span_of(row->name); !span_is_empty(names); span_skip_blanks(&names))
                add_directive(as, *row, span_take_name(&names));
    /* Mnemonics come last, so that `nop` is the instruction and not .nop. */
    for (uint32_t i = 0; i < OPCODE_COUNT; i++)
        *names_enter(&as->keywords, &as->scratch, span_of(opcode_table[i].mnemonic)) = i;
}

/* A macro may take the name of an instruction, but not that of a directive. */
Syntax statement_classify(Assembler *as, Span name)
{
    CurrentStatement *statement = &as->statement;
    statement->name = name;
    uint32_t keyword = names_lookup(&as->keywords, name);
    if (keyword == NO_INDEX) {
        name = lower_case(as, name);
        keyword = names_lookup(&as->keywords, name);
    }
    if (keyword >= OPCODE_COUNT && keyword != NO_INDEX) {
        statement->directive = &as->directives.items[keyword - OPCODE_COUNT];
    } else if (as->macros->by_name &&
               (statement->macro = names_lookup(&as->macros->by_name, name)) != NO_INDEX) {
        statement->directive = &call_directive;
    } else if (keyword == NO_INDEX) {
        statement->directive = &unknown_directive;
    } else {
        statement->opcode = &opcode_table[keyword];
        return SYNTAX_INSTRUCTION;
    }
    as->symbols->is_deferring = statement->directive->syntax == SYNTAX_FORMULA;
    return statement->directive->syntax;
}

void statement_add_operand(Assembler *as, const Operand *operand)
{
    CurrentStatement *statement = &as->statement;
    if (as->options->keep_statements)
        record_operand(as, operand->value, operand->text);
    if (statement->operand_count < MAX_STATEMENT_OPERANDS)
        statement->operands[statement->operand_count++] = *operand;
    else
        asm_error(as, operand->text.start, "too many operands");
}

static void check_operand_count(Assembler *as, const Directive *directive)
{
    const CurrentStatement *statement = &as->statement;
    if (statement->operand_count > directive->most)
        asm_error(as, statement->operands[directive->most].text.start, "too many operands for '%s'",
                  directive->name);
    for (uint32_t i = 0; i < directive->least; i++)
        if (i >= statement->operand_count ||
            (statement->operands[i].value.kind == EXPR_ABSENT && statement->operands[i].form == FORM_PLAIN))
            asm_error(as, statement->name.start, "too few operands for '%s'", directive->name);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (statement->operands[i].is_base)
            asm_error(as, statement->operands[i].text.start - 1, "unexpected '('");
}

void statement_run(Assembler *as, Span text)
{
    CurrentStatement *statement = &as->statement;
    statement->text = text;
    const Directive *directive = statement->directive;
    if (as->options->keep_statements && !statement->has_failed)
        record_statement(as, (Span){statement->name.start, text.end}, false);
    if (statement->opcode) {
        encode_instruction(as);
    } else if (directive && directive->syntax != SYNTAX_DATA) {
        check_operand_count(as, directive);
        if (!statement->has_failed || directive->syntax == SYNTAX_BLOCK)
            directive->run(as, directive->argument);
    }
    statement->label.start = NULL;
}

void statement_run_datum(Assembler *as, Expr value, Modifier modifier, Span text)
{
    CurrentStatement *statement = &as->statement;
    if (value.kind == EXPR_ABSENT) {
        asm_warning(as, source_site(as, text.start), "a value is missing; GNU as takes 0");
        value = expr_constant(0);
    }
    record_operand(as, value, text);
    statement->operands[0] = (Operand){value, text, .modifier = (uint8_t)modifier};
    statement->label.start = NULL;
    if (!as->is_refused)
        statement->directive->run(as, statement->directive->argument);
}

void statement_report_unexpected(Assembler *as, Span token)
{
    unsigned char first = (unsigned char)span_peek(token);
    if (span_is_empty(token))
        asm_error(as, token.start, "the statement ends too soon");
    else if (first < ' ' || first == 0x7f)
        asm_error(as, token.start, "unexpected control character; is this assembly?");
    else if (span_spells(token, "\""))
        asm_error(as, token.start, "the string does not end on this line");
    else if (as->statement.opcode && (first == '$' || char_is_in_name(*token.start)))
        asm_error(as, token.start, "unexpected '%.*s'; is a comma or an offset missing?", QUOTED(token));
    else
        asm_error(as, token.start, "unexpected '%.*s'", QUOTED(token));
}
