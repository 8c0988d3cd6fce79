/* Puts the listing's text together. Through printf, this would be most of a run's time. */
#include "listing.h"

#include <math.h>
#include <string.h>

#include "text.h"

enum { NUMBER_SIZE = 24 };

void listing_flush(Listing *listing)
{
    fwrite(listing->buffer, 1, listing->used, listing->out);
    listing->used = 0;
}

void put_long_bytes(Listing *listing, const char *bytes, size_t length)
{
    listing_flush(listing);
    fwrite(bytes, 1, length, listing->out);
}

static inline void put_digits(Listing *listing, uint64_t number, unsigned base, unsigned decimals,
                              unsigned width)
{
    char digits[NUMBER_SIZE], *end = digits + sizeof digits, *first = end;
    for (unsigned place = 0; number || place <= decimals; place++, number /= base) {
        if (decimals && place == decimals)
            *--first = '.';
        *--first = "0123456789abcdef"[number % base];
    }
    size_t length = (size_t)(end - first);
    put_spaces(listing, width > length ? width - length : 0);
    put_bytes(listing, first, length);
}

void put_number(Listing *listing, uint64_t number, unsigned width)
{
    put_digits(listing, number, 10, 0, width);
}

void put_hex(Listing *listing, uint32_t number)
{
    put_text(listing, "0x");
    put_digits(listing, number, 16, 0, 0);
}

void put_fixed(Listing *listing, double number, unsigned decimals, unsigned width)
{
    double scaled = number;
    for (unsigned i = 0; i < decimals; i++)
        scaled *= 10;
    if (scaled < 1e15) {
        put_digits(listing, (uint64_t)llround(scaled), 10, decimals, width);
        return;
    }
    listing_flush(listing);
    fprintf(listing->out, "%*.3g", (int)width, number);
}

void put_cycles(Listing *listing, double cycles, unsigned width)
{
    put_fixed(listing, cycles, cycles == floor(cycles) ? 0 : 2, width);
}

void put_name(Listing *listing, const char *name)
{
    const char *end = name;
    while (*end >= ' ' && *end <= '~')
        end++;
    put_bytes(listing, name, (size_t)(end - name));
    if (!*end)
        return;
    listing_flush(listing);
    text_print(listing->out, end);
}

void put_color(Listing *listing, const char *code)
{
    if (!listing->options->color)
        return;
    put_text(listing, "\033[");
    put_text(listing, code);
    put_text(listing, "m");
}

void put_place(Listing *listing, uint32_t index)
{
    const Instruction *instruction = &listing->timing->program->instructions.items[index];
    if (!instruction->line) {
        put_hex(listing, instruction->address);
        return;
    }
    put_text(listing, "line ");
    put_number(listing, instruction->line, 0);
}

void put_heading(Listing *listing, const char *heading)
{
    put_text(listing, " \n ");
    put_color(listing, "1");
    put_text(listing, heading);
    put_color(listing, "0");
    put_text(listing, "\n");
}

static void put_units(Listing *listing, const Causes *causes)
{
    const char *separator = " (";
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) {
        if (causes->dependency_by_unit[unit] == 0)
            continue;
        put_text(listing, separator);
        put_text(listing, unit_name(unit));
        put_text(listing, " ");
        put_cycles(listing, causes->dependency_by_unit[unit], 0);
        separator = ", ";
    }
    put_text(listing, ")");
}

void put_causes(Listing *listing, const Causes *causes)
{
    const char *separator = "";
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        if (causes->cycles[cause] == 0)
            continue;
        put_text(listing, separator);
        put_cycles(listing, causes->cycles[cause], 0);
        put_text(listing, " ");
        put_text(listing, cause_name(cause));
        if (cause == CAUSE_DEPENDENCY)
            put_units(listing, causes);
        separator = ", ";
    }
    put_text(listing, "\n");
}
