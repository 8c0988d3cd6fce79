/* Prints --help from the table of options. */
#include "option_table.h"
#include "options.h"

#include <string.h>

enum { SCREEN_WIDTH = 80, HELP_COLUMN = 25 };

static int print_name(FILE *out, const Option *option)
{
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "  ");
    return width + fprintf(out, "%s%s%s", option->name[1] ? "--" : "-", option->name, option->value);
}

/* Prints the options under a heading, and gives the next heading. */
static const Option *print_group(FILE *out, const Option *heading, HelpChoice choice)
{
    fprintf(out, "%s:\n", heading->help);
    const Option *end = heading + 1;
    for (; end < option_table + option_count && end->read; end++) {
        if (end->is_rare && choice != HELP_ALL)
            continue;
        int width = print_name(out, end);
        fprintf(out, "%*s %s\n", MAXIMUM(HELP_COLUMN - width, 0), "", end->help);
    }
    int column = 0;
    for (const Option *option = heading + 1; option < end && choice != HELP_ALL; option++) {
        if (!option->is_rare)
            continue;
        if (column + (int)(strlen("  --") + strlen(option->name) + strlen(option->value)) > SCREEN_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += print_name(out, option);
    }
    fputs(column ? "\n" : "", out);
    return end;
}

void print_help(FILE *out, HelpChoice choice)
{
    fputs("Usage: spu-timing [OPTION]... [FILE]...\n"
          "Time, profile and optimize code for the SPU of the Cell processor.\n"
          "FILE is assembly, ELF, an archive or objdump's text; by default standard input.\n"
          "  spu-timing --running-count saxpy.s         writes the listing saxpy.s.timing\n"
          "  spu-timing --run game.elf                  runs it and shows what costs most\n"
          "\n",
          out);
    for (const Option *heading = option_table; heading < option_table + option_count;)
        heading = print_group(out, heading, choice);
    fputs("\nLong options also work with one dash. The exit status is 0 when done; 1 for bad\n"
          "input, failed output, a failed run or an exceeded budget; and 2 for wrong usage.\n",
          out);
}
