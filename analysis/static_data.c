/* Looks addresses up in the program's sections and symbols. */
#include "static_data.h"

/* Labels without a size may lie inside an object. */
enum { MAX_LABELS_PASSED = 8 };

static int32_t section_of(const Program *program, Immediate address)
{
    for (uint32_t s = 0; program->is_linked && address.section < 0 && s < program->sections.count; s++) {
        const Section *section = &program->sections.items[s];
        if (section->is_allocated && (uint32_t)address.value - section->address < section->size)
            return (int32_t)s;
    }
    return address.section;
}

static ObjectRoom room_in(uint32_t offset, uint32_t size)
{
    return offset < size ? (ObjectRoom){offset, size - offset} : (ObjectRoom){0};
}

ObjectRoom room_in_object(const Program *program, Immediate address)
{
    if (address.section == SECTION_EXTERNAL)
        return room_in((uint32_t)address.value, program->symbols.items[address.symbol].size);
    int32_t section = section_of(program, address);
    uint32_t position = section < 0 ? 0 : program_first_label(program, section, (uint32_t)address.value + 1);
    for (unsigned passed = 0; position-- && passed < MAX_LABELS_PASSED; passed++) {
        const Symbol *label = &program->symbols.items[program->labels.items[position]];
        if (label->section == section && label->size && label->type != SYMBOL_FUNCTION)
            return room_in((uint32_t)address.value - label->address, label->size);
    }
    return (ObjectRoom){0};
}

uint32_t initial_word(const Program *program, Immediate address)
{
    int32_t index = section_of(program, address);
    if (index < 0)
        return 0;
    const Section *section = &program->sections.items[index];
    uint32_t offset = (uint32_t)address.value - section->address;
    if (!section->bytes || section->size < 4 || offset > section->size - 4)
        return 0;
    const uint8_t *bytes = section->bytes + offset;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

uint32_t function_starting_at(const Program *program, Immediate address)
{
    uint32_t f = program_function_at(program, section_of(program, address), (uint32_t)address.value);
    return f != NO_INDEX && program->functions.items[f].address == (uint32_t)address.value ? f : NO_INDEX;
}
