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
        fwrite(statement->text, 1, statement->length, out);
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
    if (read_programs(&input, &read, diag, &programs) && (programs.count != 1 || !programs.items[0].text))
        diag_error(diag, input.path, "--expand takes assembly, and this is a binary or its disassembly");
    if (!diag->errors &&
        output_open(&output, options->output ? options->output : "-", &options->inputs, diag)) {
        write_statements(output.stream, programs.items);
        output_close(&output, diag);
    }
    program_list_free(&programs);
    input_free(&input);
}
