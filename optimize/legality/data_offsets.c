/* Example: with `table:` before a function and more data after it, `ila $3,table; lqd $4,48($3)` reads across
 * the function. */
#include "optimize/legality/data_offsets.h"

void check_data_address(Pins *pins, const Entries *entries, Immediate address, uint32_t line)
{
    const Program *program = pins->program;
    /* An index stays within its jump table, and other data within a function pins that function already. */
    if (address.section < 0 || is_in_jump_table(entries, address) ||
        program_function_at(program, address.section, (uint32_t)address.value & ~3U) != NO_INDEX)
        return;
    const Section *section = &program->sections.items[address.section];
    pin_between(
        pins, address.section, section->data_start, section->data_end,
        (Obstacle){"data after it may be reached by an offset across code; move the data to .rodata", line});
}
