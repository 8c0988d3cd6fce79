/* Finds what a statement's name stands for and runs it; and what directives need to read their operands. */
#include "lexer/asm/assembler.h"

static const Directive call_directive = {"", macro_call, 0, SYNTAX_TEXT, 0, 0};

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

static const Directive unknown_directive = {"", run_unknown, 0, SYNTAX_TEXT, 0, 0};

void statements_init(Assembler *as)
{
    static const Directive *const groups[] = {
        data_directives,      space_directives, section_directives, symbol_directives, macro_directives,
        condition_directives, file_directives,  line_directives,    other_directives,
    };
    for (uint32_t i = 0; i < OPCODE_COUNT; i++)
        names_enter(&as->keywords, &as->scratch, span_of(opcode_table[i].mnemonic))->index = i;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const Directive *directive = groups[i]; directive->name; directive++) {
            names_enter(&as->keywords, &as->scratch, span_of(directive->name))->index =
                OPCODE_COUNT + as->directives.count;
            VECTOR_PUSH(as->directives, directive);
        }
    }
}

Span lower_case(Assembler *as, Span name)
{
    const char *at = name.start;
    while (at < name.end && *at == char_to_lower(*at))
        at++;
    if (at == name.end)
        return name;
    as->string.count = 0;
    for (at = name.start; at < name.end; at++)
        VECTOR_PUSH(as->string, char_to_lower(*at));
    return buffer_span(&as->string);
}

/* A macro may take the name of an instruction, but not that of a directive. */
Syntax statement_classify(Assembler *as, Span name)
{
    CurrentStatement *statement = &as->statement;
    statement->name = name;
    name = lower_case(as, name);
    uint32_t keyword = names_lookup(&as->keywords, name);
    if (keyword >= OPCODE_COUNT && keyword != NO_INDEX) {
        statement->directive = as->directives.items[keyword - OPCODE_COUNT];
    } else if ((statement->macro = names_lookup(&as->macros.by_name, name)) != NO_INDEX) {
        statement->directive = &call_directive;
    } else if (keyword == NO_INDEX) {
        statement->directive = &unknown_directive;
    } else {
        statement->opcode = &opcode_table[keyword];
        return SYNTAX_INSTRUCTION;
    }
    as->symbols.is_deferring = statement->directive->syntax == SYNTAX_FORMULA;
    return statement->directive->syntax;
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
        scanner_choose_mode(as->scanner);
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

bool operand_number(Assembler *as, uint32_t index, int64_t fallback, int64_t *number)
{
    const Operand *operand = &as->statement.operands[index];
    *number = fallback;
    if (index >= as->statement.operand_count || span_is_empty(operand->text) ||
        expr_is_known(as, operand->value, number))
        return true;
    asm_error(as, operand->text.start, "'%.*s' must be a number that is known here", QUOTED(operand->text));
    return false;
}

bool text_take_symbol(Assembler *as, Span *text, Span *name)
{
    const char *start = text->start;
    as->string.count = 0;
    if (!span_take_string(text, &as->string))
        span_take_name(text);
    *name = (Span){start, text->start};
    span_skip_blanks(text);
    if (span_is_empty(*name))
        asm_error(as, start, "expected the name of a symbol");
    return !as->statement.has_failed;
}

bool operand_name(Assembler *as, uint32_t index, Span *name)
{
    Span text = as->statement.operands[index].text;
    return text_take_symbol(as, &text, name) && text_expect_end(as, text);
}

bool text_take_string(Assembler *as, Span *text)
{
    as->string.count = 0;
    span_skip_blanks(text);
    if (!span_take_string(text, &as->string)) {
        asm_error(as, text->start,
                  span_peek(*text) == '"' ? "the string does not end on this line" : "expected a \"string\"");
        return false;
    }
    VECTOR_PUSH(as->string, 0);
    as->string.count--;
    span_skip_blanks(text);
    return true;
}

bool text_expect_end(Assembler *as, Span text)
{
    text = span_trim(text);
    if (!span_is_empty(text))
        asm_error(as, text.start, "unexpected '%.*s'", QUOTED(text));
    return span_is_empty(text);
}
