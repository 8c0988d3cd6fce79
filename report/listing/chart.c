/* One instruction's row: its pipe, its pairing, the chart of its cycles, and a note beneath. */
#include "listing.h"

#include <string.h>

/* Each column's cycle, mod 10. */
static const char ruler[CHART_WIDTH + 1] = "01234567890123456789012345678901234567890123456789";

/* Draws leftwards, from the column before `*column`, which goes round. */
static void draw_wait(char *chart, unsigned *column, uint64_t length, char mark)
{
    for (uint64_t i = 0; i < MINIMUM(length, CHART_WIDTH); i++) {
        *column = (*column ? *column : CHART_WIDTH) - 1;
        if (chart[*column] == ' ')
            chart[*column] = mark;
    }
}

static void draw(char *chart, unsigned latency, const Slot *slot, const Slot *previous)
{
    unsigned start = (unsigned)((uint64_t)slot->issue % CHART_WIDTH), column = start;
    draw_wait(chart, &column, slot->blocked, 'w');
    draw_wait(chart, &column, slot->cycles[CAUSE_FP_CONFLICT], '-');
    draw_wait(chart, &column, slot->cycles[CAUSE_CHANNEL_RETRY], 'c');
    draw_wait(chart, &column, slot->cycles[CAUSE_FETCH], 'f');
    draw_wait(chart, &column, slot->cycles[CAUSE_HINT_WAIT], 'h');
    draw_wait(chart, &column,
              slot->cycles[CAUSE_DEPENDENCY] + (slot->pairing == PAIRING_SPLIT_SECOND ? 1U : 0U), '-');
    if (previous) {
        draw_wait(chart, &column, previous->cycles[CAUSE_DOUBLE], '-');
        draw_wait(chart, &column, previous->cycles[CAUSE_BRANCH_MISS], 'b');
        draw_wait(chart, &column, previous->cycles[CAUSE_CHANNEL_READ], 'r');
    }
    /* From issue to result the chart shows the ruler. Past the right edge it goes on at the left. */
    unsigned length = MAXIMUM(latency, 1), before_edge = MINIMUM(length, CHART_WIDTH - start);
    memcpy(chart + start, ruler + start, before_edge);
    if (length > before_edge)
        memcpy(chart, ruler, length - before_edge);
}

static const char *color_of(char mark, unsigned pipe)
{
    if (mark == '-')
        return "31";
    return mark >= 'a' ? "35" : pipe ? "36" : "32";
}

static void put_colored(const Listing *listing, const char *chart, unsigned pipe)
{
    const char *color = NULL;
    for (size_t i = 0; i < CHART_WIDTH; i++) {
        if (chart[i] != ' ' && color != color_of(chart[i], pipe))
            print_color(listing->out, color = color_of(chart[i], pipe));
        print_bytes(listing->out, &chart[i], 1);
    }
    print_color(listing->out, "0");
}

static size_t count_width(const Listing *listing)
{
    return listing->count_digits ? (size_t)listing->count_digits + 1 : 0;
}

static void put_running_count(const Listing *listing, uint64_t count)
{
    char *column = printer_extend(listing->out, count_width(listing));
    for (int digit = listing->count_digits; digit--; count /= 10)
        column[digit] = (char)('0' + count % 10);
    column[listing->count_digits] = ' ';
}

void put_chart(const Listing *listing, const Instruction *instruction, const Slot *slot, const Slot *previous)
{
    if (listing->count_digits)
        put_running_count(listing, (uint64_t)slot->issue);
    unsigned pipe = opcode_pipe(instruction->opcode);
    char row[TEXT_START];
    memset(row, ' ', sizeof row);
    row[0] = (char)('0' + pipe);
    row[1] = " DDdd"[slot->pairing];
    draw(row + CHART_START, instruction->opcode->latency[listing->timing->machine.march], slot, previous);
    if (!listing->out->color) {
        print_bytes(listing->out, row, sizeof row);
        return;
    }
    print_bytes(listing->out, row, CHART_START);
    put_colored(listing, row + CHART_START, pipe);
    print_string(listing->out, " ");
}

void put_blank_chart(const Listing *listing)
{
    print_spaces(listing->out, count_width(listing) + TEXT_START);
}

void put_label(const Listing *listing, const char *name, const char *comment)
{
    put_blank_chart(listing);
    print_text(listing->out, name);
    print_string(listing->out, comment ? ":\t# " : ":");
    print_line(listing->out, comment ? comment : "");
}

void put_instruction(const Listing *listing, uint32_t index)
{
    const Program *program = listing->timing->program;
    const Instruction *instruction = listed(listing, index);
    if (instruction->text && !memchr(instruction->text, '\n', instruction->text_length)) {
        print_bytes(listing->out, instruction->text, instruction->text_length);
        return;
    }
    char text[DISASSEMBLY_SIZE];
    int32_t section = function_holding(program, index)->section;
    print_bytes(listing->out, text, program_disassemble(program, section, instruction, text));
}

static void begin_note(const Listing *listing, const char *indent)
{
    print_spaces(listing->out, strlen(indent) + count_width(listing) + CHART_START);
    print_color(listing->out, "33");
    print_string(listing->out, "^ ");
}

static void end_note(const Listing *listing)
{
    print_color(listing->out, "0");
    print_string(listing->out, "\n");
}

void put_note(const Listing *listing, const char *text)
{
    begin_note(listing, "");
    print_string(listing->out, text);
    end_note(listing);
}

static void put_way(Printer *out, const Slot *slot, bool taken)
{
    print_string(out, taken ? "taken +" : "not taken +");
    print_number(out, taken ? slot->miss_if_taken : slot->miss_if_not_taken, 0);
}

static void put_branch(const Listing *listing, const Instruction *branch, const Slot *slot)
{
    Printer *out = listing->out;
    put_way(out, slot, slot->taken);
    if (opcode_is_conditional(branch->opcode)) {
        print_string(out, " (");
        put_way(out, slot, !slot->taken);
        print_string(out, ")");
    }
    print_string(out, slot->hint == NO_INDEX ? ", no hint" : ", hint at ");
    if (slot->hint != NO_INDEX)
        put_place(listing, slot->hint);
}

void put_annotation(const Listing *listing, const char *indent, const Instruction *instruction,
                    const Slot *slot)
{
    if (listing->timing->machine.classic)
        return;
    if (opcode_is_branch(instruction->opcode)) {
        begin_note(listing, indent);
        put_branch(listing, instruction, slot);
        end_note(listing);
    } else if (instruction_may_block(instruction)) {
        begin_note(listing, indent);
        print_format(listing->out, "may block on %s", channel_name(instruction_channel(instruction)));
        end_note(listing);
    }
}
