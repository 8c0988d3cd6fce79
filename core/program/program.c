/* A program's indexes, and looking things up by address. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t place;
    uint32_t rank, index;
} SortKey;

static uint64_t place_of(int32_t section, uint32_t address)
{
    return (uint64_t)(uint32_t)section << 32 | address;
}

static int compare_keys(const void *left, const void *right)
{
    const SortKey *a = left, *b = right;
    if (a->place != b->place)
        return ORDER(a->place, b->place);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->index, b->index);
}

static void fill_index(IndexVector *index, SortKey *keys, uint32_t count)
{
    sort_items(keys, count, sizeof *keys, compare_keys);
    index->count = 0;
    VECTOR_RESERVE(*index, count);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(*index, keys[i].index);
    free(keys);
}

bool section_describes_code(const Section *section)
{
    bool is_debug = !strncmp(section->name, ".debug", strlen(".debug")) ||
                    !strncmp(section->name, ".stab", strlen(".stab"));
    return !section->is_code && ((is_debug && !section->is_allocated) || !strcmp(section->name, ".eh_frame"));
}

bool section_lists_handlers(const Section *section)
{
    return !section->is_code && !strncmp(section->name, ".gcc_except_table", strlen(".gcc_except_table"));
}

bool mention_bounds_calls(const Mention *mention)
{
    return mention->name && !strncmp(mention->name, ".LEH", strlen(".LEH"));
}

bool symbol_is_variable(const Symbol *symbol)
{
    return symbol->size && !symbol->is_weak && !symbol->is_assigned &&
           (symbol->section >= 0 ? symbol->type == SYMBOL_OBJECT : symbol->common_alignment != 0);
}

bool symbol_is_constant(const Program *program, const Symbol *symbol)
{
    if (symbol->section < 0 || symbol->is_weak || symbol->is_assigned)
        return false;
    const Section *section = &program->sections.items[symbol->section];
    return !section->is_writable && !strncmp(section->name, ".rodata", strlen(".rodata"));
}

/* GCC names its debugging labels .L, capitals and a number, and its branch targets .L and a number. */
bool symbol_is_debugging(const Symbol *symbol)
{
    if (strncmp(symbol->name, ".L", 2) != 0)
        return false;
    const char *rest = symbol->name + 2;
    while (*rest >= 'A' && *rest <= 'Z')
        rest++;
    return rest > symbol->name + 3 && *rest >= '0' && *rest <= '9';
}

static uint32_t name_rank(const Symbol *symbol)
{
    if (!symbol->is_temporary)
        return (symbol->type == SYMBOL_FUNCTION ? 0U : 2U) + !symbol->is_global;
    if (symbol->name[0] != '.')
        return 5;
    return symbol_is_debugging(symbol) ? 6 : 4;
}

static int compare_pointers(const void *left, const void *right)
{
    const CodePointer *a = left, *b = right;
    int order = ORDER(place_of(a->target_section, a->target), place_of(b->target_section, b->target));
    return order ? order : ORDER(place_of(a->section, a->address), place_of(b->section, b->address));
}

static int compare_relocations(const void *left, const void *right)
{
    const Relocation *a = left, *b = right;
    int order = ORDER(place_of(a->section, a->address), place_of(b->section, b->address));
    return order ? order : ORDER(a->type, b->type);
}

static int compare_register_names(const void *left, const void *right)
{
    const RegisterName *a = left, *b = right;
    int order = ORDER(place_of(a->section, a->address), place_of(b->section, b->address));
    return order ? order : strcmp(a->name, b->name);
}

void program_index_labels(Program *program)
{
    SortKey *keys = alloc_zeroed(program->symbols.count, sizeof *keys);
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->section >= 0)
            keys[count++] = (SortKey){place_of(symbol->section, symbol->address), name_rank(symbol), i};
    }
    fill_index(&program->labels, keys, count);
}

void program_index(Program *program)
{
    SortKey *keys = alloc_zeroed(program->functions.count, sizeof *keys);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        keys[i] = (SortKey){place_of(function->section, function->address), 0, i};
    }
    fill_index(&program->functions_by_address, keys, program->functions.count);

    sort_items(program->code_pointers.items, program->code_pointers.count, sizeof(CodePointer),
               compare_pointers);
    sort_items(program->relocations.items, program->relocations.count, sizeof(Relocation),
               compare_relocations);
    sort_items(program->register_names.items, program->register_names.count, sizeof(RegisterName),
               compare_register_names);
}

const Program *program_of_code(Arena *arena, const Program *whole, int32_t section, Instruction *code,
                               uint32_t count)
{
    Function *function = ARENA_NEW(arena, Function, 1);
    *function = (Function){.name = "",
                           .demangled_name = "",
                           .display_name = "",
                           .section = section,
                           .address = code->address,
                           .count = count};
    Program *program = ARENA_NEW(arena, Program, 1);
    *program = (Program){.path = whole->path,
                         .sections = {whole->sections.items, whole->sections.count, 0},
                         .symbols = {whole->symbols.items, whole->symbols.count, 0},
                         .functions = {function, 1, 0},
                         .functions_by_address = {ARENA_NEW(arena, uint32_t, 1), 1, 0},
                         .instructions = {code, count, 0}};
    return program;
}

void program_free(Program *program)
{
    free(program->sections.items);
    free(program->segments.items);
    free(program->relocations.items);
    free(program->register_names.items);
    free(program->symbols.items);
    free(program->labels.items);
    free(program->code_pointers.items);
    free(program->source_files.items);
    free(program->functions.items);
    free(program->functions_by_address.items);
    free(program->instructions.items);
    free(program->statements.items);
    free(program->written_operands.items);
    free(program->mentions.items);
    free(program->loop_marks.items);
    free(program->skipped.items);
    free(program->notes.items);
    free(program->included_files.items);
    arena_free(&program->arena);
    *program = (Program){0};
}

void program_list_free(ProgramList *programs)
{
    for (uint32_t i = 0; i < programs->count; i++)
        program_free(&programs->items[i]);
    free(programs->items);
    *programs = (ProgramList){0};
}

typedef uint64_t KeyAt(const Program *program, uint32_t position);

/* The first position in low..high whose key is at least `key`. */
static inline uint32_t lower_bound(const Program *program, KeyAt *key_at, uint32_t low, uint32_t high,
                                   uint64_t key)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (key_at(program, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t function_place(const Program *program, uint32_t position)
{
    const Function *function = &program->functions.items[program->functions_by_address.items[position]];
    return place_of(function->section, function->address);
}

uint32_t program_first_function(const Program *program, int32_t section, uint32_t address)
{
    return lower_bound(program, function_place, 0, program->functions.count, place_of(section, address));
}

const Function *direct_callee(const Program *program, const Instruction *call)
{
    Immediate target = call->immediate;
    uint32_t callee = call->opcode->kind == KIND_CALL && target.section >= 0
                          ? function_at_address(program, target)
                          : NO_INDEX;
    return callee == NO_INDEX ? NULL : &program->functions.items[callee];
}

bool function_starts_program(const Program *program, const Function *function)
{
    return program->is_linked ? function->address == program->entry : strcmp(function->name, "main") == 0;
}

uint32_t program_function_at(const Program *program, int32_t section, uint32_t address)
{
    if (section < 0)
        return NO_INDEX;
    uint32_t after =
        lower_bound(program, function_place, 0, program->functions.count, place_of(section, address) + 1);
    if (!after)
        return NO_INDEX;
    uint32_t index = program->functions_by_address.items[after - 1];
    const Function *function = &program->functions.items[index];
    uint32_t last = program->instructions.items[function->first + function->count - 1].address;
    return function->section == section && address <= last ? index : NO_INDEX;
}

static uint64_t relocation_place(const Program *program, uint32_t position)
{
    return place_of(program->relocations.items[position].section,
                    program->relocations.items[position].address);
}

const Relocation *program_table_word(const Program *program, int32_t section, uint32_t address)
{
    uint64_t place = place_of(section, address);
    uint32_t position = lower_bound(program, relocation_place, 0, program->relocations.count, place);
    if (position == program->relocations.count || relocation_place(program, position) != place)
        return NULL;
    const Relocation *found = &program->relocations.items[position];
    return found->type == RELOCATION_ADDR32 && found->target.section == section ? found : NULL;
}

static uint64_t instruction_address(const Program *program, uint32_t position)
{
    return program->instructions.items[position].address;
}

uint32_t program_instruction_at(const Program *program, const Function *function, uint32_t address)
{
    /* Most functions have no gaps. */
    uint32_t words = (address - function->address) / 4, end = function->first + function->count;
    if (words < function->count && instruction_address(program, function->first + words) == address)
        return function->first + words;
    uint32_t index = lower_bound(program, instruction_address, function->first, end, address);
    return index < end && instruction_address(program, index) == address ? index : NO_INDEX;
}

static uint64_t function_first(const Program *program, uint32_t position)
{
    return program->functions.items[position].first;
}

uint32_t program_instruction_in(const Program *program, int32_t section, uint32_t address)
{
    uint32_t function = program_function_at(program, section, address);
    return function == NO_INDEX
               ? NO_INDEX
               : program_instruction_at(program, &program->functions.items[function], address);
}

uint32_t program_function_of(const Program *program, uint32_t instruction)
{
    return lower_bound(program, function_first, 0, program->functions.count, (uint64_t)instruction + 1) - 1;
}

static uint64_t label_place(const Program *program, uint32_t position)
{
    const Symbol *symbol = &program->symbols.items[program->labels.items[position]];
    return place_of(symbol->section, symbol->address);
}

uint32_t program_first_label(const Program *program, int32_t section, uint32_t address)
{
    return lower_bound(program, label_place, 0, program->labels.count, place_of(section, address));
}

const Symbol *program_label_at(const Program *program, int32_t section, uint32_t address)
{
    uint32_t position = program_first_label(program, section, address);
    if (position == program->labels.count || label_place(program, position) != place_of(section, address))
        return NULL;
    return &program->symbols.items[program->labels.items[position]];
}

static uint64_t loop_mark_place(const Program *program, uint32_t position)
{
    const LoopMark *kernel = &program->loop_marks.items[position];
    return place_of(kernel->section, kernel->address);
}

const LoopMark *program_loop_mark_at(const Program *program, int32_t section, uint32_t address)
{
    uint64_t place = place_of(section, address);
    uint32_t position = lower_bound(program, loop_mark_place, 0, program->loop_marks.count, place);
    if (position == program->loop_marks.count || loop_mark_place(program, position) != place)
        return NULL;
    return &program->loop_marks.items[position];
}

static uint64_t pointer_target(const Program *program, uint32_t position)
{
    const CodePointer *pointer = &program->code_pointers.items[position];
    return place_of(pointer->target_section, pointer->target);
}

uint32_t program_first_pointer(const Program *program, int32_t section, uint32_t target)
{
    return lower_bound(program, pointer_target, 0, program->code_pointers.count, place_of(section, target));
}

static uint64_t register_name_place(const Program *program, uint32_t position)
{
    const RegisterName *entry = &program->register_names.items[position];
    return place_of(entry->section, entry->address);
}

const char *program_register_name(Arena *arena, const Program *program, uint32_t instruction, unsigned number)
{
    uint64_t place = place_of(function_holding(program, instruction)->section,
                              program->instructions.items[instruction].address);
    uint32_t count = program->register_names.count;
    for (uint32_t i = lower_bound(program, register_name_place, 0, count, place);
         i < count && register_name_place(program, i) == place; i++)
        if (program->register_names.items[i].number == number)
            return program->register_names.items[i].name;
    return arena_printf(arena, "$%u", number);
}
