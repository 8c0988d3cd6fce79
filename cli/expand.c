/* Writes assembly with its includes, macros and conditions expanded, so that it stands alone. */
#include "passes.h"

static void write_statements(FILE *stream, const Program *program)
{
    Printer out = {.stream = stream};
    for (uint32_t i = 0; i < program->statements.count; i++) {
        const Statement *statement = &program->statements.items[i];
        if (statement->kind == STATEMENT_CONTROL || statement->kind == STATEMENT_DEFINITION)
            continue;
        bool is_label = statement->kind == STATEMENT_LABEL;
        print_string(&out, is_label ? "" : "\t");
        const char *end = statement->text + statement->length;
        bool quotes_blank = statement->length && end[-1] == '\'' && (*end == ' ' || *end == '\t');
        print_bytes(&out, statement->text, statement->length + quotes_blank);
        print_string(&out, is_label ? ":\n" : "\n");
    }
    printer_finish(&out);
}

void write_expansion(Job *job)
{
    const ProgramList *programs = &job->programs;
    Output output;
    if (job->diag->errors || !output_open(&output, job->options->output, job->options, programs->items,
                                          programs->count, job->diag))
        return;
    if (programs->count == 1 && programs->items[0].text)
        write_statements(output.stream, programs->items);
    else /* A binary stands alone as it is. */
        fwrite(job->inputs[0].bytes, 1, job->inputs[0].size, output.stream);
    output_close(&output, job->diag);
}
