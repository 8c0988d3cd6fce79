/* Writes assembly as the statements that it carries out, which then stand without the files they came from.
 */
#include "commands.h"

static void write_statements(FILE *out, const Program *program)
{
    for (uint32_t i = 0; i < program->statements.count; i++) {
        const Statement *statement = &program->statements.items[i];
        if (statement->kind == STATEMENT_CONTROL || statement->kind == STATEMENT_DEFINITION)
            continue;
        bool is_label = statement->kind == STATEMENT_LABEL;
        fputs(is_label ? "" : "\t", out);
        const char *end = statement->text + statement->length;
        bool quotes_blank = statement->length && end[-1] == '\'' && (*end == ' ' || *end == '\t');
        fwrite(statement->text, 1, statement->length + quotes_blank, out);
        fputs(is_label ? ":\n" : "\n", out);
    }
}

void command_expand(const Options *options, Diagnostics *diag)
{
    Input input;
    if (!input_read(&input, options->inputs.items[0], diag))
        return;
    ReadOptions read = options->read;
    read.keep_statements = true;
    ProgramList programs = {0};
    Output output;
    if (read_programs(&input, &read, diag, &programs) &&
        output_open(&output, options->output ? options->output : "-", options, programs.items, programs.count,
                    diag)) {
        if (programs.count == 1 && programs.items[0].text)
            write_statements(output.stream, programs.items);
        else /* a binary stands alone as it is */
            fwrite(input.bytes, 1, input.size, output.stream);
        output_close(&output, diag);
    }
    program_list_free(&programs);
    input_free(&input);
}
