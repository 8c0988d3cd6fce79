/* The figures, headings and colours that the listing is made of. */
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

Figure fixed_figure(double number, int decimals)
{
    Figure result;
    double scale = pow(10, decimals);
    /* printf would round a half to the even digit. */
    if (number * scale < 1e15)
        snprintf(result.text, sizeof result.text, "%.*f", decimals, round(number * scale) / scale);
    else
        snprintf(result.text, sizeof result.text, "%.3g", number);
    return result;
}

Figure cycles_figure(double cycles)
{
    if (cycles != floor(cycles) || cycles > UINT32_MAX)
        return fixed_figure(cycles, cycles == floor(cycles) ? 0 : 2);
    Figure result;
    snprintf(result.text, sizeof result.text, "%u", (unsigned)cycles);
    return result;
}

Figure place_figure(const Listing *listing, uint32_t index)
{
    Figure result;
    const Instruction *instruction = listed(listing, index);
    if (instruction->line)
        snprintf(result.text, sizeof result.text, "line %u",
                 program_shown_line(listing->timing->program, instruction));
    else
        snprintf(result.text, sizeof result.text, "0x%x", instruction->address);
    return result;
}

void put_color(const Listing *listing, const char *code)
{
    if (listing->options->color)
        fprintf(listing->out, "\033[%sm", code);
}

void put_heading(const Listing *listing, const char *heading)
{
    fputs(" \n ", listing->out);
    put_color(listing, "1");
    fputs(heading, listing->out);
    put_color(listing, "0");
    fputc('\n', listing->out);
}

static void put_units(FILE *out, const Causes *causes)
{
    const char *separator = " (";
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (causes->dependency_by_unit[unit] == 0)
            continue;
        fprintf(out, "%s%s %s", separator, unit_name(unit),
                cycles_figure(causes->dependency_by_unit[unit]).text);
        separator = ", ";
    }
    fputs(*separator == ',' ? ")" : "", out);
}

void put_causes(const Listing *listing, const Causes *causes)
{
    bool is_first = true;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (causes->cycles[cause] == 0)
            continue;
        fprintf(listing->out, "%*s %s %s", is_first ? DETAIL_INDENT + 1 : 0, is_first ? "=" : ",",
                cycles_figure(causes->cycles[cause]).text, cause_name(cause));
        if (cause == CAUSE_DEPENDENCY)
            put_units(listing->out, causes);
        is_first = false;
    }
    fputs(is_first ? "" : "\n", listing->out);
}
