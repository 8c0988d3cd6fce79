/* One instruction's row: its pipe, its pairing, the chart of its cycles, and a note on a branch or channel.
 */
#include "listing.h"

#include <string.h>

#define PAIRS(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
#define DIGIT_PAIRS                                                                                          \
    (PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8")      \
         PAIRS("9"))

/* Draws leftwards, from the cycle before `*cycle`. */
static void draw_wait(char *chart, int32_t *cycle, unsigned length, char mark)
{
    for (; length; length--)
        chart[(--*cycle + CHART_WIDTH) % CHART_WIDTH] = mark;
}

static void draw(char *chart, unsigned latency, const Slot *slot, const Slot *previous)
{
    int32_t cycle = (int32_t)(slot->issue % CHART_WIDTH) + CHART_WIDTH;
    if (slot_wait_cycles(slot) > slot->cycles[CAUSE_DEPENDENCY]) {
        draw_wait(chart, &cycle, slot->cycles[CAUSE_FP_CONFLICT], '-');
        draw_wait(chart, &cycle, slot->cycles[CAUSE_CHANNEL_RETRY], 'c');
        draw_wait(chart, &cycle, slot->cycles[CAUSE_FETCH], 'f');
        draw_wait(chart, &cycle, slot->cycles[CAUSE_HINT_WAIT], 'h');
    }
    draw_wait(chart, &cycle,
              slot->cycles[CAUSE_DEPENDENCY] + (slot->pairing == PAIRING_SPLIT_SECOND ? 1U : 0U), '-');
    if (previous) {
        draw_wait(chart, &cycle, previous->cycles[CAUSE_DOUBLE], '-');
        draw_wait(chart, &cycle, previous->cycles[CAUSE_BRANCH_MISS], 'b');
    }
    /* The chart's width is a multiple of ten, so a column always has the same digit. */
    static const char digits[] = "01234567890123456789012345678901234567890123456789";
    unsigned at = (uint32_t)slot->issue % CHART_WIDTH;
    for (unsigned left = MAXIMUM(latency, 1); left; left--, at = at + 1 < CHART_WIDTH ? at + 1 : 0)
        chart[at] = digits[at];
}

static const char *color_of(char mark, unsigned pipe)
{
    if (mark == '-')
        return "31";
    return mark >= 'a' ? "35" : pipe ? "36" : "32";
}

static void put_colored(Listing *listing, const char *chart, unsigned pipe)
{
    const char *color = NULL;
    for (size_t i = 0; i < CHART_WIDTH; i++) {
        if (chart[i] != ' ' && color != color_of(chart[i], pipe))
            put_color(listing, color = color_of(chart[i], pipe));
        put_bytes(listing, &chart[i], 1);
    }
    put_color(listing, "0");
}

static void put_running_count(Listing *listing, uint32_t cycle)
{
    char *digits = put_room(listing, listing->count_digits + 1), *at = digits + listing->count_digits;
    for (*at = ' '; at - digits >= 2; cycle /= 100) {
        at -= 2;
        memcpy(at, &DIGIT_PAIRS[2 * (size_t)(cycle % 100)], 2);
    }
    if (at > digits)
        *digits = (char)('0' + cycle);
}

void put_chart(Listing *listing, const Instruction *instruction, const Slot *slot, const Slot *previous)
{
    if (listing->count_digits)
        put_running_count(listing, (uint32_t)slot->issue);
    char plain[TEXT_START], *row = listing->options->color ? plain : put_room(listing, TEXT_START);
    memset(row, ' ', TEXT_START);
    unsigned pipe = opcode_pipe(instruction->opcode);
    row[0] = (char)('0' + pipe);
    row[1] = " DDdd"[slot->pairing];
    draw(row + CHART_START, instruction->opcode->latency[listing->timing->machine.march], slot, previous);
    if (row != plain)
        return;
    put_bytes(listing, row, CHART_START);
    put_colored(listing, row + CHART_START, pipe);
    put_spaces(listing, TEXT_START - CHART_START - CHART_WIDTH);
}

static size_t count_width(const Listing *listing)
{
    return listing->count_digits ? listing->count_digits + 1 : 0;
}

void put_blank_chart(Listing *listing)
{
    put_spaces(listing, count_width(listing) + TEXT_START);
}

void put_instruction(Listing *listing, uint32_t index)
{
    const Program *program = listing->timing->program;
    const Instruction *instruction = &program->instructions.items[index];
    if (instruction->text && !memchr(instruction->text, '\n', instruction->text_length)) {
        put_bytes(listing, instruction->text, instruction->text_length);
        return;
    }
    char text[DISASSEMBLY_SIZE];
    int32_t section = program->functions.items[program_function_of(program, index)].section;
    put_bytes(listing, text, program_disassemble(program, section, instruction, text));
}

static void put_branch_note(Listing *listing, const Instruction *branch, const Slot *slot)
{
    put_text(listing, slot->taken ? "taken +" : "not taken +");
    put_number(listing, slot->taken ? slot->miss_if_taken : slot->miss_if_not_taken, 0);
    if (opcode_is_conditional(branch->opcode)) {
        put_text(listing, slot->taken ? " (not taken +" : " (taken +");
        put_number(listing, slot->taken ? slot->miss_if_not_taken : slot->miss_if_taken, 0);
        put_text(listing, ")");
    }
    if (slot->hint == NO_INDEX) {
        put_text(listing, ", no hint");
        return;
    }
    put_text(listing, ", hint at ");
    put_place(listing, slot->hint);
}

void put_annotation(Listing *listing, const Instruction *instruction, const Slot *slot)
{
    bool is_branch = opcode_is_branch(instruction->opcode);
    if (listing->timing->machine.classic || !(is_branch || instruction_may_block(instruction)))
        return;
    put_spaces(listing, count_width(listing) + CHART_START);
    put_color(listing, "33");
    put_text(listing, "^ ");
    if (is_branch) {
        put_branch_note(listing, instruction, slot);
    } else {
        put_text(listing, "may block on ");
        put_text(listing, channel_name(instruction_channel(instruction)));
    }
    put_color(listing, "0");
    put_text(listing, "\n");
}
