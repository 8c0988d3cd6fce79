/* Names places as the user knows them. */
#include "places.h"

#include <string.h>

enum { LONGEST_PATH = 40 };

/* A toolchain's header has a long path, of which only the end tells anything. */
static const char *source_place(Arena *arena, const Program *program, SourcePlace source)
{
    const char *name = program->source_files.items[source.file];
    bool is_long = *name == '/' && strlen(name) > LONGEST_PATH;
    return arena_printf(arena, "%s%s:%u", is_long ? "..." : "", is_long ? strrchr(name, '/') : name,
                        source.line);
}

/* A demangled name without its parameters. */
static const char *short_name(Arena *arena, const Function *function)
{
    const char *name = function->demangled_name, *at = strrchr(name, ')');
    const char *suffix = function->display_name + strlen(name);
    if (!at || strcmp(name, function->name) == 0)
        return function->display_name;
    for (unsigned depth = 1; depth && at != name;) {
        at--;
        depth += (unsigned)((*at == ')') - (*at == '('));
    }
    return at == name ? function->display_name
                      : arena_printf(arena, "%.*s%s", (int)(at - name), name, suffix);
}

const char *place_of_instruction(Arena *arena, const Program *program, uint32_t instruction)
{
    const Instruction *at = &program->instructions.items[instruction];
    if (at->source.line)
        return source_place(arena, program, instruction_user_frame(program, at).source);
    if (at->body && at->body->path != program->path)
        return arena_printf(arena, "%s:%u (from %s:%u)", at->body->path, at->body->line, program->path,
                            at->line);
    if (at->body && at->body->line != at->line)
        return arena_printf(arena, "%s:%u (from line %u)", at->body->path, at->body->line, at->line);
    if (at->line)
        return arena_printf(arena, "%s:%u", program->path, at->line);
    const Function *function = function_holding(program, instruction);
    return arena_printf(arena, "%s+0x%x", short_name(arena, function), at->address - function->address);
}

const char *place_with_caller(Arena *arena, const Program *program, uint32_t instruction)
{
    const Instruction *at = &program->instructions.items[instruction];
    const InlinedCall *caller = at->source.line ? instruction_user_frame(program, at).outer : NULL;
    const char *place = place_of_instruction(arena, program, instruction);
    return caller ? arena_printf(arena, "%s (inlined at %s)", place,
                                 source_place(arena, program, caller->source))
                  : place;
}

const char *place_of_cost(Arena *arena, const Program *program, const LineCost *cost)
{
    if (cost->label)
        return cost->label;
    if (!cost->source.line)
        return "(no source line)";
    return source_place(arena, program, cost->source);
}

const char *inlining_of_line(Arena *arena, const Program *program, const LineCost *cost)
{
    if (cost->inlined == NO_INDEX || !cost->source.line)
        return "";
    const Instruction *instruction = &program->instructions.items[cost->inlined];
    const InlinedCall *caller = instruction_user_frame(program, instruction).outer;
    if (caller)
        return arena_printf(arena, "inlined at %s%s", source_place(arena, program, caller->source),
                            cost->is_inlined_twice ? " and elsewhere" : "");
    const char *header = program->source_files.items[instruction->source.file];
    return arena_printf(arena, "%s:%u is inlined at this line", strrchr(header, '/') + 1,
                        instruction->source.line);
}

const char *place_with_inlining(Arena *arena, const Program *program, const LineCost *cost)
{
    const char *inlining = inlining_of_line(arena, program, cost),
               *place = place_of_cost(arena, program, cost);
    return *inlining ? arena_printf(arena, "%s (%s)", place, inlining) : place;
}

const char *name_of_loop(Arena *arena, const Timing *timing, const LoopTiming *loop)
{
    const Function *function = &timing->program->functions.items[loop->function];
    return arena_printf(arena, "%s in %s", loop->name, short_name(arena, function));
}

const char *unrolling_remark(Arena *arena, const LoopTiming *loop)
{
    return loop->unrolled > 1 ? arena_printf(arena, "; a trip is %u of the original", loop->unrolled) : "";
}

const char *instruction_text(const Program *program, uint32_t instruction, char room[DISASSEMBLY_SIZE],
                             size_t *length)
{
    const Instruction *at = &program->instructions.items[instruction];
    *length = at->text
                  ? at->text_length
                  : program_disassemble(program, function_holding(program, instruction)->section, at, room);
    return at->text ? at->text : room;
}

const char *instruction_statement(Arena *arena, const Program *program, uint32_t instruction)
{
    char room[DISASSEMBLY_SIZE];
    size_t length;
    const char *text = instruction_text(program, instruction, room, &length);
    char *statement = arena_alloc(arena, length + 1, 1), *out = statement;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ' ' && text[i] != '\t')
            *out++ = text[i];
        else if (out != statement && out[-1] != ' ')
            *out++ = ' ';
    }
    return statement;
}

void print_file_and_line(Printer *out, const char *file, uint32_t line)
{
    print_text(out, file);
    print_string(out, ":");
    print_number(out, line, 0);
}

Location input_location(const Program *program, uint32_t line)
{
    Location where = {.path = program->path, .line = line};
    const char *text = line ? program->text : NULL, *end = text ? text + program->text_size : NULL;
    for (uint32_t at = 1; text && at < line; at++)
        if ((text = memchr(text, '\n', (size_t)(end - text))))
            text++;
    if (text) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        where.text = text;
        where.text_length = (size_t)((newline ? newline : end) - text);
    }
    return where;
}

const char *callee_name(const Program *program, const Call *call)
{
    if (call->callee != NO_INDEX)
        return program->functions.items[call->callee].display_name;
    return call->name ? call->name : "(indirect call)";
}
