/* Tells functions of one name apart, as in "helper@a.c" and "helper@b.c". Two files may each have a static
 * function of that name, and a C++ class has several constructors that demangle alike. */
#include <stdlib.h>
#include <string.h>

#include "lexer.h"

typedef struct {
    Program *program;
    Function *function;
    uint32_t order;
    const char *suffix;
} NamedFunction;

/* What may tell them apart, the most helpful first. */
typedef enum { BY_SOURCE_FILE, BY_INPUT, BY_ADDRESS, BY_INPUT_AND_ADDRESS, BY_ORDER } SuffixKind;

static int compare_names(const void *left, const void *right)
{
    const NamedFunction *a = left, *b = right;
    int order = strcmp(a->function->demangled_name, b->function->demangled_name);
    return order ? order : ORDER(a->order, b->order);
}

static int compare_suffixes(const void *left, const void *right)
{
    return strcmp(((const NamedFunction *)left)->suffix, ((const NamedFunction *)right)->suffix);
}

/* "a.o" of "lib.a(a.o)", and "spu@0x40" of "game.elf(spu@0x40)". */
static const char *innermost_name(Arena *arena, const char *path)
{
    const char *member = strrchr(path, '(');
    if (!member || path[strlen(path) - 1] != ')')
        return path;
    return arena_string(arena, member + 1, strlen(member) - 2);
}

/* By its source file only a local function gets a suffix, so a global one keeps its plain name. */
static const char *suffix_of(Arena *arena, const NamedFunction *named, SuffixKind kind, uint32_t rank)
{
    const Program *program = named->program;
    const Function *function = named->function;
    const Symbol *label = program_label_at(program, function->section, function->address);
    if (kind == BY_SOURCE_FILE)
        return label && label->file ? arena_printf(arena, "@%.200s", label->file) : "";
    if (kind == BY_ORDER)
        return arena_printf(arena, "@%u", rank + 1);
    const char *input =
        kind == BY_ADDRESS ? "" : arena_printf(arena, "@%.200s", innermost_name(arena, program->path));
    if (kind == BY_INPUT)
        return input;
    if (program->is_linked && !program->has_overlays)
        return arena_printf(arena, "%s@0x%x", input, function->address);
    return arena_printf(arena, "%s@%.200s+0x%x", input, program->sections.items[function->section].name,
                        function->address);
}

static bool try_suffixes(Arena *arena, NamedFunction *group, uint32_t count, SuffixKind kind)
{
    sort_items(group, count, sizeof *group, compare_names);
    for (uint32_t i = 0; i < count; i++)
        group[i].suffix = suffix_of(arena, &group[i], kind, i);
    sort_items(group, count, sizeof *group, compare_suffixes);
    for (uint32_t i = 1; i < count; i++)
        if (compare_suffixes(&group[i - 1], &group[i]) == 0)
            return false;
    return true;
}

static void name_group(NamedFunction *group, uint32_t count)
{
    Arena scratch = {0};
    for (SuffixKind kind = BY_SOURCE_FILE; !try_suffixes(&scratch, group, count, kind);)
        kind++;
    for (uint32_t i = 0; i < count; i++)
        group[i].function->display_name = arena_printf(&group[i].program->arena, "%s%s",
                                                       group[i].function->demangled_name, group[i].suffix);
    arena_free(&scratch);
}

void name_functions_apart(Program *programs, uint32_t count)
{
    VECTOR(NamedFunction) all = {0};
    for (uint32_t p = 0; p < count; p++) {
        for (uint32_t f = 0; f < programs[p].functions.count; f++) {
            NamedFunction named = {&programs[p], &programs[p].functions.items[f], all.count, ""};
            VECTOR_PUSH(all, named);
        }
    }
    sort_items(all.items, all.count, sizeof *all.items, compare_names);
    for (uint32_t first = 0, end = 0; first < all.count; first = end) {
        const char *name = all.items[first].function->demangled_name;
        while (end < all.count && strcmp(all.items[end].function->demangled_name, name) == 0)
            end++;
        if (end - first > 1)
            name_group(&all.items[first], end - first);
    }
    free(all.items);
}
