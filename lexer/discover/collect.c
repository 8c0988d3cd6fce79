/* Collects the words that were found to be code into the program's functions and instructions. */
#include <stdlib.h>

#include "lexer/discover/discover.h"

/* The words from one function's start to the next. */
typedef struct {
    const SectionWords *code;
    uint32_t first, end;
    uint32_t count; /* those that are code */
} FunctionExtent;

typedef VECTOR(FunctionExtent) FunctionExtents;

/* If no branch is taken, all padding between two instructions runs. */
static void keep_inner_padding(const SectionWords *code)
{
    uint32_t first = 0, end = code->count;
    while (first < end && !(code->marks[first] & MARK_CODE))
        first++;
    while (end > first && !(code->marks[end - 1] & MARK_CODE))
        end--;
    for (uint32_t i = first; i < end; i++)
        if (code->marks[i] & MARK_PADDING)
            code->marks[i] |= MARK_CODE;
}

/* Gives the number of instructions. */
static size_t add_extents(FunctionExtents *extents, const SectionWords *code)
{
    size_t count = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->marks[i] & MARK_FUNCTION_START)
            VECTOR_PUSH(*extents, (FunctionExtent){code, i, i, 0});
        if ((code->marks[i] & MARK_CODE) && extents->count) {
            extents->items[extents->count - 1].end = i + 1;
            extents->items[extents->count - 1].count++;
            count++;
        }
    }
    return count;
}

/* Finds the first and the last word of data that lie outside the functions. */
static void find_data_range(Section *section, const SectionWords *code)
{
    bool is_in_function = false;
    for (uint32_t i = code->count; i-- > 0;) {
        if (code->marks[i] & MARK_CODE) {
            is_in_function = !(code->marks[i] & MARK_FUNCTION_START);
        } else if (!is_in_function && code->kinds[i] == WORD_IS_DATA) {
            section->data_start = code->address + 4 * i;
            section->data_end = MAXIMUM(section->data_end, section->data_start + 4);
        }
    }
}

static int compare_file_order(const void *left, const void *right)
{
    const FunctionExtent *a = left, *b = right;
    int order = ORDER(a->code->words[a->first].line, b->code->words[b->first].line);
    if (order)
        return order;
    return a->code != b->code ? ORDER(a->code->section, b->code->section) : ORDER(a->first, b->first);
}

static const char *place_name(Program *program, const SectionWords *code, uint32_t index)
{
    return arena_printf(&program->arena, "%.200s+0x%x", program->sections.items[code->section].name,
                        code->words[index].address);
}

static bool is_only_section_at(const Discovery *discovery, int32_t section, uint32_t address)
{
    return address < LOCAL_STORE_SIZE && discovery->section_map[address / 4] == section;
}

static const char *function_name(const Discovery *discovery, FunctionExtent extent)
{
    Program *program = discovery->program;
    uint32_t address = extent.code->words[extent.first].address;
    const Symbol *label = program_label_at(program, extent.code->section, address);
    if (label && !label->is_temporary)
        return label->name;
    return program->is_linked && is_only_section_at(discovery, extent.code->section, address)
               ? arena_printf(&program->arena, "sub_%x", address)
               : place_name(program, extent.code, extent.first);
}

/* Why a function cannot be timed, or null. The assembler has checked the instructions that it read. */
static const char *find_fault(Program *program, FunctionExtent extent, const char *name, March march,
                              Diagnostics *diag)
{
    const SectionWords *code = extent.code;
    for (uint32_t i = extent.first; i < extent.end; i++) {
        const Instruction *instruction = &code->words[i];
        if (code->kinds[i] == WORD_IS_INSTRUCTION)
            continue;
        if (code->kinds[i] == WORD_IS_ERROR)
            return "it has an error";
        if ((code->marks[i] & MARK_CODE) && march == MARCH_CELL &&
            (instruction->opcode->flags & OPCODE_CELLEDP_ONLY)) {
            diag_report(diag, SEVERITY_ERROR, (Location){.path = program->path, .line = instruction->line},
                        "'%s' at 0x%x in %s needs --march=celledp", instruction->opcode->mnemonic,
                        instruction->address, name);
            return "it needs --march=celledp";
        }
    }
    return NULL;
}

static void add_function(Program *program, FunctionExtent extent, const char *name)
{
    const SectionWords *code = extent.code;
    const Symbol *label = program_label_at(program, code->section, code->words[extent.first].address);
    const char *demangled = demangle(&program->arena, name);
    Function function = {.name = name,
                         .demangled_name = demangled,
                         .display_name = demangled,
                         .signature = label ? label->signature : NULL,
                         .section = code->section,
                         .address = code->words[extent.first].address,
                         .first = program->instructions.count,
                         .count = extent.count};
    program->instructions.count += extent.count;
    /* The made-up name becomes a symbol, so that calls of the function show it. */
    if (!program->text && program->is_linked && !(code->marks[extent.first] & MARK_LABEL)) {
        code->marks[extent.first] |= MARK_LABEL;
        VECTOR_PUSH(program->symbols, (Symbol){.name = name,
                                               .section = function.section,
                                               .address = function.address,
                                               .type = SYMBOL_FUNCTION});
    }
    VECTOR_PUSH(program->functions, function);
}

static void name_target(const Discovery *discovery, WordRef at, bool names_section)
{
    if (!at.code || (at.code->marks[at.index] & (MARK_CODE | MARK_LABEL)) != MARK_CODE)
        return;
    Program *program = discovery->program;
    Symbol symbol = {
        .section = at.code->section, .address = at.code->words[at.index].address, .is_temporary = true};
    at.code->marks[at.index] |= MARK_LABEL;
    if (program_label_at(program, symbol.section, symbol.address))
        return;
    symbol.name = names_section ? arena_printf(&program->arena, ".L%d_%x", symbol.section, symbol.address)
                                : arena_printf(&program->arena, ".L_%x", symbol.address);
    VECTOR_PUSH(program->symbols, symbol);
}

/* A binary has lost the labels of its branches and hints, which a listing needs. */
static void name_targets(const Discovery *discovery)
{
    const Program *program = discovery->program;
    bool names_section = false;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        names_section |= program->is_linked
                             ? !is_only_section_at(discovery, function->section, function->address)
                             : function->section != program->functions.items[0].section;
    }
    for (SectionWords *code = discovery->sections; code < discovery->sections + discovery->section_count;
         code++) {
        for (uint32_t i = 0; i < code->count; i++) {
            const Instruction *word = &code->words[i];
            if (code->marks[i] & (MARK_CALLED | MARK_BRANCHED_TO | MARK_POINTED_TO))
                name_target(discovery, (WordRef){code, i}, names_section);
            if (!(code->marks[i] & MARK_CODE) || !word->opcode || word->opcode->kind != KIND_HINT)
                continue;
            name_target(discovery, word_at(discovery, code->section, word->hinted_branch), names_section);
            name_target(discovery,
                        word_at(discovery, word->immediate.section, (uint32_t)word->immediate.value),
                        names_section);
        }
    }
}

static const char *describe_word(Program *program, WordRef at)
{
    const Instruction *word = &at.code->words[at.index];
    if (word->line)
        return arena_printf(&program->arena, "line %u", word->line);
    return program->is_linked ? arena_printf(&program->arena, "0x%x", word->address)
                              : place_name(program, at.code, at.index);
}

static void add_notes(const Discovery *discovery)
{
    Program *program = discovery->program;
    WordRef invalid = discovery->first_invalid;
    if (discovery->invalid_count)
        image_note(discovery->image,
                   "Execution runs into 0x%08x at %s, which is no instruction and is not counted%s.",
                   invalid.code->words[invalid.index].word, describe_word(program, invalid),
                   discovery->invalid_count > 1 ? "; there are more such words" : "");
    if (discovery->guessed_count)
        image_note(
            discovery->image,
            "%u bytes among the code, the first at %s, were taken for data: no branch leads there, and they "
            "do not look like code.",
            discovery->guessed_count * 4, describe_word(program, discovery->first_guessed));
    bool has_mangled_name = false;
    for (uint32_t i = 0; i < program->functions.count; i++)
        has_mangled_name |= is_mangled(program->functions.items[i].name);
    if (has_mangled_name && !WITH_LIBIBERTY)
        image_note(discovery->image, "C++ names are not demangled: this build has no libiberty.");
}

/* Adds the functions that can be timed, and leaves their extents in `extents`. */
static bool add_functions(const Discovery *discovery, const ReadOptions *options, Diagnostics *diag,
                          FunctionExtents *extents)
{
    Program *program = discovery->program;
    size_t count = 0;
    for (uint32_t i = 0; i < discovery->section_count; i++) {
        if (options->straight_line)
            keep_inner_padding(&discovery->sections[i]);
        find_data_range(&program->sections.items[i], &discovery->sections[i]);
        count += add_extents(extents, &discovery->sections[i]);
    }
    if (count > MAX_INSTRUCTIONS) {
        diag_error(diag, program->path, "more than the limit of %d instructions", MAX_INSTRUCTIONS);
        return false;
    }
    sort_items(extents->items, extents->count, sizeof(FunctionExtent), compare_file_order);
    uint32_t found = extents->count;
    extents->count = 0;
    for (uint32_t i = 0; i < found; i++) {
        FunctionExtent extent = extents->items[i];
        const char *name = function_name(discovery, extent);
        const char *fault = find_fault(program, extent, name, options->march, diag);
        if (fault) {
            VECTOR_PUSH(program->skipped, (Skipped){name, fault});
        } else {
            extents->items[extents->count++] = extent;
            add_function(program, extent, name);
        }
    }
    return options->keep_going || extents->count == found;
}

/* Most programs are one section with its functions in order. That section's array of words then becomes the
 * array of instructions, which halves the memory that reading takes. */
static Instruction *room_for_instructions(Image *image, const FunctionExtents *extents)
{
    bool is_in_order = extents->count > 0;
    for (const FunctionExtent *at = extents->items; is_in_order && at + 1 < extents->items + extents->count;
         at++)
        is_in_order = at[0].code == at[1].code && at[0].first < at[1].first;
    if (!is_in_order)
        return alloc_resize(NULL, image->program.instructions.count, sizeof(Instruction));
    image->code.items[extents->items[0].code->section].words.items = NULL;
    return extents->items[0].code->words;
}

/* This may overwrite the sections' words, so it comes last. */
static void move_instructions(Image *image, const FunctionExtents *extents)
{
    Instruction *to = image->program.instructions.items = room_for_instructions(image, extents);
    image->program.instructions.capacity = image->program.instructions.count;
    for (uint32_t e = 0; e < extents->count; e++) {
        const SectionWords *code = extents->items[e].code;
        for (uint32_t i = extents->items[e].first; i < extents->items[e].end; i++) {
            if (!(code->marks[i] & MARK_CODE))
                continue;
            if (code->kinds[i] == WORD_IS_DATA)
                code->words[i].flags |= INSTRUCTION_FROM_DATA;
            else if (code->kinds[i] == WORD_IS_PADDING)
                code->words[i].flags |= INSTRUCTION_PADDING;
            if (to != &code->words[i])
                *to = code->words[i];
            to++;
        }
    }
}

bool collect_functions(Discovery *discovery, const ReadOptions *options, Diagnostics *diag)
{
    FunctionExtents extents = {0};
    bool has_program = add_functions(discovery, options, diag, &extents);
    if (has_program) {
        add_notes(discovery);
        if (!discovery->program->text)
            name_targets(discovery);
        move_instructions(discovery->image, &extents);
    }
    free(extents.items);
    return has_program;
}
