/* The figures and headings that the listing is made of. */
#include "listing.h"

#include <math.h>

/* Past 999,999 cycles the column widens, on all rows alike, rather than show a wrong count. */
int count_digits(uint64_t cycles)
{
    int digits = COUNT_DIGITS;
    for (uint64_t limit = 1000000; cycles > limit; limit *= 10)
        digits++;
    return digits;
}

/* printf would be slow, and would round a half to the even digit. */
void put_fixed(Printer *out, double number, unsigned decimals, size_t width)
{
    static const unsigned scales[] = {1, 10, 100};
    unsigned scale = scales[decimals];
    if (isnan(number) || number * scale >= 1e15) {
        print_format(out, "%*.3g", (int)width, number);
        return;
    }
    uint64_t scaled = (uint64_t)round(number * scale);
    size_t fraction_width = decimals ? 1 + decimals : 0;
    print_number(out, scaled / scale, width - MINIMUM(fraction_width, width));
    print_string(out, decimals ? "." : "");
    for (unsigned unit = scale / 10; unit; unit /= 10)
        print_number(out, scaled / unit % 10, 0);
}

void put_cycles(Printer *out, double cycles, size_t width)
{
    put_fixed(out, cycles, cycles == floor(cycles) ? 0 : 2, width);
}

void put_place(const Listing *listing, uint32_t index)
{
    const Instruction *instruction = listed(listing, index);
    if (instruction->line) {
        print_string(listing->out, "line ");
        print_number(listing->out, program_shown_line(listing->timing->program, instruction), 0);
    } else {
        print_format(listing->out, "0x%x", instruction->address);
    }
}

void put_heading(const Listing *listing, const char *heading)
{
    print_string(listing->out, " \n ");
    print_colored(listing->out, "1", heading);
    print_string(listing->out, "\n");
}

static void put_units(Printer *out, const Causes *causes)
{
    const char *separator = " (";
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (causes->dependency_by_unit[unit] == 0)
            continue;
        print_string(out, separator);
        print_string(out, unit_name(unit));
        print_string(out, " ");
        put_cycles(out, causes->dependency_by_unit[unit], 0);
        separator = ", ";
    }
    print_string(out, *separator == ',' ? ")" : "");
}

void put_causes(Printer *out, const Causes *causes)
{
    bool is_first = true;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (causes->cycles[cause] == 0)
            continue;
        print_string(out, is_first ? DETAIL_INDENT "= " : ", ");
        put_cycles(out, causes->cycles[cause], 0);
        print_string(out, " ");
        print_string(out, cause_name(cause));
        if (cause == CAUSE_DEPENDENCY)
            put_units(out, causes);
        is_first = false;
    }
    print_string(out, is_first ? "" : "\n");
}
