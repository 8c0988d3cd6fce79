/* Makes a program of an image: surveys it, then gathers each function's instructions. */
#include "lexer/image.h"

#include <stdlib.h>

#include "lexer/discover/demangle.h"
#include "lexer/discover/discover.h"
#include "lexer/discover/kernels.h"

/* The words from one function's start to the next. */
typedef struct {
    const Strip *strip;
    uint32_t first, end;
    uint32_t count; /* those that are code */
} Extent;

typedef VECTOR(Extent) Extents;

static void keep_inner_padding(const Strip *strip)
{
    uint32_t first = 0, end = strip->count;
    while (first < end && !(strip->marks[first] & MARK_CODE))
        first++;
    while (end > first && !(strip->marks[end - 1] & MARK_CODE))
        end--;
    for (uint32_t i = first; i < end; i++)
        if (strip->marks[i] & MARK_FILLER)
            strip->marks[i] |= MARK_CODE;
}

/* Gives the number of instructions. */
static size_t add_extents(Extents *extents, const Strip *strip)
{
    size_t count = 0;
    for (uint32_t i = 0; i < strip->count; i++) {
        if (strip->marks[i] & MARK_START)
            VECTOR_PUSH(*extents, (Extent){strip, i, i, 0});
        if ((strip->marks[i] & MARK_CODE) && extents->count) {
            extents->items[extents->count - 1].end = i + 1;
            extents->items[extents->count - 1].count++;
            count++;
        }
    }
    return count;
}

static void span_data(Section *section, const Strip *strip)
{
    bool is_in_function = false;
    for (uint32_t i = strip->count; i-- > 0;) {
        if (strip->marks[i] & MARK_CODE) {
            is_in_function = !(strip->marks[i] & MARK_START);
        } else if (!is_in_function && strip->kinds[i] == WORD_IS_DATA) {
            section->data_start = strip->address + 4 * i;
            section->data_end = MAXIMUM(section->data_end, section->data_start + 4);
        }
    }
}

static int compare_file_order(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    int order = ORDER(a->strip->words[a->first].line, b->strip->words[b->first].line);
    if (order)
        return order;
    return a->strip != b->strip ? ORDER(a->strip->section, b->strip->section) : ORDER(a->first, b->first);
}

static const char *place_name(Program *program, const Strip *strip, uint32_t index)
{
    return arena_printf(&program->arena, "%.200s+0x%x", program->sections.items[strip->section].name,
                        strip->words[index].address);
}

static bool is_only_section_at(const Survey *survey, int32_t section, uint32_t address)
{
    return address < LOCAL_STORE_SIZE && survey->section_map[address / 4] == section;
}

static const char *function_name(const Survey *survey, Extent extent)
{
    Program *program = survey->program;
    uint32_t address = extent.strip->words[extent.first].address;
    const Symbol *label = program_label_at(program, extent.strip->section, address);
    if (label && !label->is_temporary)
        return label->name;
    return program->is_linked && is_only_section_at(survey, extent.strip->section, address)
               ? arena_printf(&program->arena, "sub_%x", address)
               : place_name(program, extent.strip, extent.first);
}

/* Why a function cannot be timed, or null. The assembler has reported the errors of statements. */
static const char *find_fault(Program *program, Extent extent, const char *name, March march,
                              Diagnostics *diag)
{
    const Strip *strip = extent.strip;
    for (uint32_t i = extent.first; i < extent.end; i++) {
        const Instruction *instruction = &strip->words[i];
        if (strip->kinds[i] == WORD_IS_ERROR)
            return "it has an error";
        if (!strip->is_plain[i] && (strip->marks[i] & MARK_CODE) && march == MARCH_CELL &&
            (instruction->opcode->flags & OPCODE_CELLEDP_ONLY)) {
            diag_report(diag, SEVERITY_ERROR, (Location){.path = program->path, .line = instruction->line},
                        "'%s' at 0x%x in %s needs --march=celledp", instruction->opcode->mnemonic,
                        instruction->address, name);
            return "it needs --march=celledp";
        }
    }
    return NULL;
}

static void add_function(Program *program, Extent extent, const char *name)
{
    const Strip *strip = extent.strip;
    Function function = {.name = name,
                         .display_name = demangle(&program->arena, name),
                         .section = strip->section,
                         .address = strip->words[extent.first].address,
                         .first = program->instructions.count,
                         .count = extent.count};
    program->instructions.count += extent.count;
    if (!program->text && program->is_linked && !(strip->marks[extent.first] & MARK_LABEL)) {
        strip->marks[extent.first] |= MARK_LABEL;
        VECTOR_PUSH(program->symbols, (Symbol){.name = name,
                                               .section = function.section,
                                               .address = function.address,
                                               .type = SYMBOL_FUNCTION});
    }
    VECTOR_PUSH(program->functions, function);
}

static void name_target(const Survey *survey, Spot spot, bool names_section)
{
    if (!spot.strip || (spot.strip->marks[spot.index] & (MARK_CODE | MARK_LABEL)) != MARK_CODE)
        return;
    Program *program = survey->program;
    Symbol symbol = {.section = spot.strip->section,
                     .address = spot.strip->words[spot.index].address,
                     .is_temporary = true};
    spot.strip->marks[spot.index] |= MARK_LABEL;
    if (program_label_at(program, symbol.section, symbol.address))
        return;
    symbol.name = names_section ? arena_printf(&program->arena, ".L%d_%x", symbol.section, symbol.address)
                                : arena_printf(&program->arena, ".L_%x", symbol.address);
    VECTOR_PUSH(program->symbols, symbol);
}

/* A binary has lost the labels of its branches and hints, which a listing needs. */
static void name_targets(const Survey *survey)
{
    const Program *program = survey->program;
    bool names_section = false;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        names_section |= program->is_linked
                             ? !is_only_section_at(survey, function->section, function->address)
                             : function->section != program->functions.items[0].section;
    }
    for (Strip *strip = survey->strips; strip < survey->strips + survey->strip_count; strip++) {
        for (uint32_t i = 0; i < strip->count; i++) {
            const Instruction *word = &strip->words[i];
            if (strip->marks[i] & (MARK_CALLED | MARK_BRANCHED_TO | MARK_POINTED_TO))
                name_target(survey, (Spot){strip, i}, names_section);
            if (!(strip->marks[i] & MARK_CODE) || !word->opcode || word->opcode->kind != KIND_HINT)
                continue;
            name_target(survey, survey_spot(survey, strip->section, word->hinted_branch), names_section);
            name_target(survey, survey_spot(survey, word->immediate.section, (uint32_t)word->immediate.value),
                        names_section);
        }
    }
}

static const char *describe_spot(Program *program, Spot spot)
{
    const Instruction *word = &spot.strip->words[spot.index];
    if (word->line)
        return arena_printf(&program->arena, "line %u", word->line);
    return program->is_linked ? arena_printf(&program->arena, "0x%x", word->address)
                              : place_name(program, spot.strip, spot.index);
}

static void add_notes(const Survey *survey)
{
    Program *program = survey->program;
    if (survey->invalid_count) {
        Spot spot = survey->first_invalid;
        const char *note =
            arena_printf(&program->arena,
                         "Execution runs into 0x%08x at %s, which is no instruction and is not counted%s.",
                         spot.strip->words[spot.index].word, describe_spot(program, spot),
                         survey->invalid_count > 1 ? "; there are more such words" : "");
        VECTOR_PUSH(program->notes, note);
    }
    if (survey->guessed_count) {
        const char *note = arena_printf(
            &program->arena,
            "%u bytes among the code, the first at %s, were taken for data: no branch leads there, and they "
            "do not look like code.",
            survey->guessed_count * 4, describe_spot(program, survey->first_guessed));
        VECTOR_PUSH(program->notes, note);
    }
    for (uint32_t i = 0; !WITH_LIBIBERTY && i < program->functions.count; i++) {
        if (is_mangled(program->functions.items[i].name)) {
            VECTOR_PUSH(program->notes, "C++ names are not demangled: this build has no libiberty.");
            break;
        }
    }
}

/* Whether there is a program to give. Leaves in `extents` those of its functions. */
static bool gather_functions(const Survey *survey, const ReadOptions *options, Diagnostics *diag,
                             Extents *extents)
{
    Program *program = survey->program;
    size_t count = 0;
    for (uint32_t i = 0; i < survey->strip_count; i++) {
        if (options->straight_line)
            keep_inner_padding(&survey->strips[i]);
        span_data(&program->sections.items[i], &survey->strips[i]);
        count += add_extents(extents, &survey->strips[i]);
    }
    if (count > MAX_INSTRUCTIONS) {
        diag_error(diag, program->path, "more than the limit of %d instructions", MAX_INSTRUCTIONS);
        return false;
    }
    sort_items(extents->items, extents->count, sizeof(Extent), compare_file_order);
    uint32_t found = extents->count;
    extents->count = 0;
    for (uint32_t i = 0; i < found; i++) {
        Extent extent = extents->items[i];
        const char *name = function_name(survey, extent);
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

/* The usual program is one section in order, whose words then close up where they are. */
static Instruction *room_for_instructions(Image *image, const Extents *extents)
{
    bool is_in_order = extents->count > 0;
    for (const Extent *at = extents->items; is_in_order && at + 1 < extents->items + extents->count; at++)
        is_in_order = at[0].strip == at[1].strip && at[0].first < at[1].first;
    if (!is_in_order)
        return alloc_resize(NULL, image->program.instructions.count, sizeof(Instruction));
    image->code.items[extents->items[0].strip->section].words.items = NULL;
    return extents->items[0].strip->words;
}

/* The strips are of no use afterwards. */
static void move_instructions(Image *image, const Extents *extents)
{
    Instruction *to = image->program.instructions.items = room_for_instructions(image, extents);
    image->program.instructions.capacity = image->program.instructions.count;
    for (uint32_t e = 0; e < extents->count; e++) {
        const Strip *strip = extents->items[e].strip;
        for (uint32_t i = extents->items[e].first; i < extents->items[e].end; i++) {
            if (!(strip->marks[i] & MARK_CODE))
                continue;
            if (strip->kinds[i] == WORD_IS_DATA)
                strip->words[i].flags |= INSTRUCTION_FROM_DATA;
            else if (strip->kinds[i] == WORD_IS_PADDING)
                strip->words[i].flags |= INSTRUCTION_PADDING;
            if (to != &strip->words[i])
                *to = strip->words[i];
            to++;
        }
    }
}

bool image_to_program(Image *image, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    uint32_t errors = diag->errors;
    read_kernel_labels(&image->program);
    program_index(&image->program);
    Survey survey;
    survey_begin(&survey, image);
    survey_find_tables(&survey);
    survey_find_code(&survey);
    survey_find_functions(&survey);
    Extents extents = {0};
    bool has_program = gather_functions(&survey, options, diag, &extents);
    if (has_program) {
        add_notes(&survey);
        if (!image->program.text)
            name_targets(&survey);
        move_instructions(image, &extents);
        program_index(&image->program);
        VECTOR_PUSH(*programs, image->program);
        image->program = (Program){0};
    }
    free(extents.items);
    survey_free(&survey);
    image_free(image);
    return has_program && diag->errors == errors;
}

void image_free(Image *image)
{
    for (uint32_t i = 0; i < image->code.count; i++) {
        free(image->code.items[i].words.items);
        free(image->code.items[i].kinds.items);
    }
    free(image->code.items);
    free(image->data);
    program_free(&image->program);
    *image = (Image){0};
}
