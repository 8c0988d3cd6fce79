/* The body of the listing: the input's lines beside their charts, or for a binary a disassembly. */
#include "listing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t line, instruction;
    bool follows; /* the instruction before it issued just before */
} Row;

typedef VECTOR(Row) RowVector;

typedef struct {
    uint32_t first, last;
} LineRange;

typedef VECTOR(LineRange) RangeVector;

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    return a->line != b->line ? ORDER(a->line, b->line) : ORDER(a->instruction, b->instruction);
}

static int compare_ranges(const void *left, const void *right)
{
    return ORDER(((const LineRange *)left)->first, ((const LineRange *)right)->first);
}

static bool follows_another(const Timing *timing, uint32_t function, uint32_t instruction)
{
    return instruction > timing->program->functions.items[function].first ||
           (timing->machine.classic && function && timing->functions[function - 1].selected);
}

/* Gives the selected functions' instructions by line, and the lines to show: all, unless some function is
 * not. */
static void plan(const Timing *timing, RowVector *rows, RangeVector *ranges)
{
    const Program *program = timing->program;
    VECTOR_RESERVE(*rows, timing->totals.instructions);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        if (!timing->functions[f].selected)
            continue;
        const Symbol *label = program_label_at(program, function->section, function->address);
        LineRange range = {label && label->line ? label->line : UINT32_MAX, 0};
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            uint32_t line = program->instructions.items[i].line;
            VECTOR_PUSH(*rows, (Row){line, i, follows_another(timing, f, i)});
            range = (LineRange){MINIMUM(range.first, line), MAXIMUM(range.last, line)};
        }
        VECTOR_PUSH(*ranges, range);
    }
    if (ranges->count == program->functions.count) {
        ranges->count = 0;
        VECTOR_PUSH(*ranges, (LineRange){0, UINT32_MAX});
    }
    sort_items(ranges->items, ranges->count, sizeof(LineRange), compare_ranges);
    sort_items(rows->items, rows->count, sizeof(Row), compare_rows);
}

static void begin_row(const Listing *listing, Row row)
{
    const Slot *slot = &listing->timing->slots[row.instruction];
    put_chart(listing, listed(listing, row.instruction), slot, row.follows ? slot - 1 : NULL);
}

static void end_row(const Listing *listing, Row row)
{
    print_string(listing->out, "\n");
    put_annotation(listing, "", listed(listing, row.instruction), &listing->timing->slots[row.instruction]);
    if (listing->timing->run)
        put_run_note(listing, row.instruction);
}

/* For an instruction that has no line of its own. */
static void put_extra_row(const Listing *listing, Row row)
{
    begin_row(listing, row);
    print_color(listing->out, "2");
    print_string(listing->out, "\t  ");
    put_instruction(listing, row.instruction);
    if (listed(listing, row.instruction)->flags & INSTRUCTION_PADDING)
        print_string(listing->out, "\t# padding");
    print_color(listing->out, "0");
    end_row(listing, row);
}

/* The line stands beside the first instruction that is written on it. */
static void put_line(const Listing *listing, const char *text, size_t length, const Row *rows, const Row *end)
{
    const Instruction *instructions = listing->timing->program->instructions.items;
    const Row *own = rows;
    while (own < end && instructions[own->instruction].flags &
                            (INSTRUCTION_PADDING | INSTRUCTION_EXPANDED | INSTRUCTION_FROM_DATA))
        own++;
    if (own == end) {
        put_blank_chart(listing);
        print_bytes(listing->out, text, length);
        print_string(listing->out, "\n");
    }
    for (const Row *row = rows; row < end; row++) {
        if (row != own) {
            put_extra_row(listing, *row);
            continue;
        }
        begin_row(listing, *row);
        print_bytes(listing->out, text, length);
        end_row(listing, *row);
    }
}

static void list_text(const Listing *listing)
{
    const Program *program = listing->timing->program;
    RowVector rows = {0};
    RangeVector ranges = {0};
    VECTOR_RESERVE(rows, 1);
    plan(listing->timing, &rows, &ranges);

    const Row *row = rows.items, *rows_end = row + rows.count;
    const char *text = program->text, *end = text + program->text_size;
    for (uint32_t line = 1, range = 0; text < end; line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        while (range < ranges.count && ranges.items[range].last < line)
            range++;
        const Row *first = row;
        while (row < rows_end && row->line <= line)
            row++;
        if (range < ranges.count && ranges.items[range].first <= line)
            put_line(listing, text, length - (length && text[length - 1] == '\r'), first, row);
        text = newline ? newline + 1 : end;
    }
    for (; row < rows_end; row++)
        put_extra_row(listing, *row);
    free(rows.items);
    free(ranges.items);
}

static void put_source_place(const Listing *listing, SourcePlace source)
{
    put_blank_chart(listing);
    print_string(listing->out, "\t# ");
    print_file_and_line(listing->out, listing->timing->program->source_files.items[source.file], source.line);
    print_string(listing->out, "\n");
}

static void disassemble_function(const Listing *listing, uint32_t index)
{
    const Program *program = listing->timing->program;
    const Function *function = &program->functions.items[index];
    put_label(listing, function->name,
              strcmp(function->name, function->display_name) ? function->display_name : NULL);
    uint32_t next_label = program_first_label(program, function->section, function->address);
    SourcePlace source = {0};
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *instruction = &program->instructions.items[i];
        for (; next_label < program->labels.count; next_label++) {
            const Symbol *label = &program->symbols.items[program->labels.items[next_label]];
            if (label->section != function->section || label->address > instruction->address)
                break;
            if (label->address == instruction->address && strcmp(label->name, function->name) != 0)
                put_label(listing, label->name, NULL);
        }
        if (instruction->source.line &&
            (instruction->source.line != source.line || instruction->source.file != source.file))
            put_source_place(listing, source = instruction->source);

        Row row = {0, i, follows_another(listing->timing, index, i)};
        char text[DISASSEMBLY_SIZE];
        begin_row(listing, row);
        print_string(listing->out, "\t");
        print_bytes(listing->out, text, program_disassemble(program, function->section, instruction, text));
        print_format(listing->out, "\t# 0x%x", instruction->address);
        end_row(listing, row);
    }
}

void list_code(const Listing *listing)
{
    const Program *program = listing->timing->program;
    if (program->text) {
        list_text(listing);
        return;
    }
    int32_t section = -1;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        if (!listing->timing->functions[f].selected)
            continue;
        if (program->functions.items[f].section != section) {
            section = program->functions.items[f].section;
            put_blank_chart(listing);
            print_string(listing->out, "\t.section ");
            print_line(listing->out, program->sections.items[section].name);
        }
        disassemble_function(listing, f);
    }
}
