/* A bad end or a finding, as a debugger would show it. */
#include "report.h"

#include "execution.h"
#include "report/common/places.h"

static void print_frame(Printer *out, const Program *program, uint32_t index, const char *lead)
{
    const Instruction *instruction = &program->instructions.items[index];
    const Function *function = function_holding(program, index);
    SourcePlace source = instruction_user_frame(program, instruction).source;
    print_format(out, "  %s ", lead);
    print_text(out, function->display_name);
    print_format(out, "+0x%x", instruction->address - function->address);
    if (source.line) {
        print_string(out, " at ");
        print_file_and_line(out, program->source_files.items[source.file], source.line);
    }
    if (program->text && instruction->line) {
        print_string(out, source.line ? ", " : " at ");
        print_file_and_line(out, program->path, instruction->line);
    } else {
        char text[DISASSEMBLY_SIZE];
        program_disassemble(program, function->section, instruction, text);
        print_string(out, ": ");
        print_text(out, text);
    }
    print_string(out, "\n");
}

/* A recursion's frames are shown once, with their number. */
static void print_backtrace(Printer *out, const Program *program, const Backtrace *backtrace)
{
    for (uint32_t i = 0, end; i < backtrace->count; i = end) {
        print_frame(out, program, backtrace->instructions[i], i ? "from" : "in");
        uint32_t limit = backtrace->count - (backtrace->omitted != 0);
        for (end = i + 1; end < limit && backtrace->instructions[end] == backtrace->instructions[i];)
            end++;
        uint32_t unshown = end - i - 1 + (end == limit ? backtrace->omitted : 0);
        if (unshown)
            print_format(out, "  ... %u more frame%s\n", unshown, plural(unshown));
    }
}

static void tell(Diagnostics *diag, Severity severity, const Program *program, const char *message,
                 const Backtrace *backtrace)
{
    Location where = {.path = program->path};
    if (backtrace->count) {
        const Instruction *instruction = &program->instructions.items[backtrace->instructions[0]];
        SourcePlace source = instruction_user_frame(program, instruction).source;
        where = source.line
                    ? (Location){.path = program->source_files.items[source.file], .line = source.line}
                    : input_location(program, program->text ? instruction->line : 0);
    }
    diag_report(diag, severity, where, "%s", message);
    Printer out = {.stream = diag->stream};
    print_backtrace(&out, program, backtrace);
    printer_finish(&out);
}

void report_run_messages(Diagnostics *diag, const Execution *execution)
{
    const Program *program = &execution->program;
    for (uint32_t i = 0; i < execution->findings.count; i++) {
        const Finding *finding = &execution->findings.items[i];
        if (finding->kind != FINDING_MISSING_WAIT)
            continue;
        uint32_t other = finding->other;
        tell(diag, SEVERITY_WARNING, program, finding->message, &finding->backtrace);
        tell(diag, SEVERITY_NOTE, program, "that command was given here", &(Backtrace){&other, 1, 0});
    }
    if (execution_ended_well(execution))
        return;
    tell(diag, SEVERITY_ERROR, program, execution->message, &execution->backtrace);
    for (uint32_t i = 0; i < execution->registers.count; i++) {
        const RegisterValue *value = &execution->registers.items[i];
        fprintf(diag->stream, "  $%-3u = %08x %08x %08x %08x\n", value->number, value->words[0],
                value->words[1], value->words[2], value->words[3]);
    }
}
