/* One instruction's row: its pipe, its pairing, the chart of its cycles, and a note on a branch or channel.
 */
#include "listing.h"

#include <string.h>

/* The digits of the largest count, and a space. */
enum { MAX_COUNT_WIDTH = 21 };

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
    unsigned start = (unsigned)(slot->issue % CHART_WIDTH), column = start;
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
    /* The width is a multiple of ten, so a column always has the same digit. */
    static const char digits[CHART_WIDTH + 1] = "01234567890123456789012345678901234567890123456789";
    column = start;
    for (unsigned i = 0; i < MAXIMUM(latency, 1); i++, column = column + 1 < CHART_WIDTH ? column + 1 : 0)
        chart[column] = digits[column];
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
            put_color(listing, color = color_of(chart[i], pipe));
        fputc(chart[i], listing->out);
    }
    put_color(listing, "0");
}

static int count_width(const Listing *listing)
{
    return listing->count_digits ? listing->count_digits + 1 : 0;
}

void put_chart(const Listing *listing, const Instruction *instruction, const Slot *slot, const Slot *previous)
{
    char text[MAX_COUNT_WIDTH + TEXT_START], *row = text + count_width(listing);
    memset(text, ' ', sizeof text);
    /* Every row has a count, and printf would take a tenth of the whole run. */
    uint64_t rest = (uint64_t)slot->issue;
    for (int digit = listing->count_digits; digit--; rest /= 10)
        text[digit] = (char)('0' + rest % 10);

    unsigned pipe = opcode_pipe(instruction->opcode);
    row[0] = (char)('0' + pipe);
    row[1] = " DDdd"[slot->pairing];
    draw(row + CHART_START, instruction->opcode->latency[listing->timing->machine.march], slot, previous);
    if (!listing->options->color) {
        fwrite(text, 1, (size_t)count_width(listing) + TEXT_START, listing->out);
        return;
    }
    fwrite(text, 1, (size_t)count_width(listing) + CHART_START, listing->out);
    put_colored(listing, row + CHART_START, pipe);
    fputc(' ', listing->out);
}

void put_blank_chart(const Listing *listing)
{
    char text[MAX_COUNT_WIDTH + TEXT_START];
    memset(text, ' ', sizeof text);
    fwrite(text, 1, (size_t)count_width(listing) + TEXT_START, listing->out);
}

void put_label(const Listing *listing, const char *name, const char *comment)
{
    put_blank_chart(listing);
    text_print(listing->out, name);
    fputs(comment ? ":\t# " : ":", listing->out);
    text_print(listing->out, comment ? comment : "");
    fputc('\n', listing->out);
}

void put_instruction(const Listing *listing, uint32_t index)
{
    const Program *program = listing->timing->program;
    const Instruction *instruction = &program->instructions.items[index];
    if (instruction->text && !memchr(instruction->text, '\n', instruction->text_length)) {
        fwrite(instruction->text, 1, instruction->text_length, listing->out);
        return;
    }
    char text[DISASSEMBLY_SIZE];
    int32_t section = program->functions.items[program_function_of(program, index)].section;
    fwrite(text, 1, program_disassemble(program, section, instruction, text), listing->out);
}

void put_note(const Listing *listing, int indent, const char *text)
{
    fprintf(listing->out, "%*s", indent + count_width(listing) + CHART_START, "");
    put_color(listing, "33");
    fprintf(listing->out, "^ %s", text);
    put_color(listing, "0");
    fputc('\n', listing->out);
}

static const char *describe_branch(Arena *arena, const Listing *listing, const Instruction *branch,
                                   const Slot *slot)
{
    static const char *const ways[] = {"not taken", "taken"};
    const unsigned lost[] = {slot->miss_if_not_taken, slot->miss_if_taken};
    const char *text = arena_printf(arena, "%s +%u", ways[slot->taken], lost[slot->taken]);
    if (opcode_is_conditional(branch->opcode))
        text = arena_printf(arena, "%s (%s +%u)", text, ways[!slot->taken], lost[!slot->taken]);
    if (slot->hint == NO_INDEX)
        return arena_printf(arena, "%s, no hint", text);
    return arena_printf(arena, "%s, hint at %s", text, place_figure(listing, slot->hint).text);
}

void put_annotation(const Listing *listing, int indent, const Instruction *instruction, const Slot *slot)
{
    if (listing->timing->machine.classic || instruction->opcode->kind == KIND_PLAIN)
        return;
    Arena arena = {0};
    if (opcode_is_branch(instruction->opcode))
        put_note(listing, indent, describe_branch(&arena, listing, instruction, slot));
    else if (instruction_may_block(instruction))
        put_note(listing, indent,
                 arena_printf(&arena, "may block on %s", channel_name(instruction_channel(instruction))));
    arena_free(&arena);
}
