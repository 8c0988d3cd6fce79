/* Reads the parameters of a function, with their types, from DWARF's entries. */
#include "lexer/debug/dwarf_reader.h"

#if WITH_LIBDW

#include <dwarf.h>
#include <string.h>

/* A damaged file may have types that refer to themselves. */
enum { LONGEST_NAME = 255, MAX_TYPE_DEPTH = 12, MAX_PARAMETERS = 127, MAX_CHILDREN = 1024 };

const char *entry_name(Arena *arena, Dwarf_Die *entry, const char *otherwise)
{
    const char *name = dwarf_diename(entry);
    return name ? arena_string(arena, name, strnlen(name, LONGEST_NAME)) : otherwise;
}

/* The entry that an attribute refers to, in `result`; or null. */
static Dwarf_Die *referred_entry(Dwarf_Die *entry, unsigned name, Dwarf_Die *result)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, name, &attribute), result);
}

/* The type of an entry, spelled as in C. Arrays and functions are only hinted at. */
static const char *spell_type_of(Arena *arena, Dwarf_Die *entry, unsigned depth)
{
    static const struct {
        int tag;
        const char *word;
    } qualifiers[] = {{DW_TAG_const_type, "const"},       {DW_TAG_volatile_type, "volatile"},
                      {DW_TAG_restrict_type, "restrict"}, {DW_TAG_pointer_type, "*"},
                      {DW_TAG_reference_type, "&"},       {DW_TAG_rvalue_reference_type, "&&"}},
      keywords[] = {{DW_TAG_structure_type, "struct"},
                    {DW_TAG_class_type, "class"},
                    {DW_TAG_union_type, "union"},
                    {DW_TAG_enumeration_type, "enum"}};
    Dwarf_Die type;
    if (!referred_entry(entry, DW_AT_type, &type))
        return "void";
    if (depth == MAX_TYPE_DEPTH)
        return "...";
    int tag = dwarf_tag(&type);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (tag == keywords[i].tag)
            return arena_printf(arena, "%s %s", keywords[i].word, entry_name(arena, &type, "{...}"));
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        if (tag != qualifiers[i].tag)
            continue;
        const char *word = qualifiers[i].word, *inner = spell_type_of(arena, &type, depth + 1);
        /* "const float", but "float *" and "float *const". */
        if (!strchr("*&", *word) && !strpbrk(inner, "*&"))
            return arena_printf(arena, "%s %s", word, inner);
        return arena_printf(arena, "%s%s%s", inner, *inner && inner[strlen(inner) - 1] == '*' ? "" : " ",
                            word);
    }
    if (tag == DW_TAG_array_type)
        return arena_printf(arena, dwarf_hasattr(&type, DW_AT_GNU_vector) ? "vector %s" : "%s[]",
                            spell_type_of(arena, &type, depth + 1));
    return entry_name(arena, &type, tag == DW_TAG_subroutine_type ? "function" : "?");
}

static ParameterKind kind_of_type(Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    switch (dwarf_tag(type)) {
    case DW_TAG_base_type:
        dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding);
        if (encoding == DW_ATE_complex_float)
            return PARAMETER_OTHER;
        return encoding == DW_ATE_float ? PARAMETER_FLOAT : PARAMETER_INTEGER;
    case DW_TAG_enumeration_type:
        return PARAMETER_INTEGER;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return PARAMETER_POINTER;
    case DW_TAG_array_type:
        return dwarf_hasattr(type, DW_AT_GNU_vector) ? PARAMETER_VECTOR : PARAMETER_OTHER;
    default:
        return PARAMETER_OTHER;
    }
}

static FunctionParameter read_parameter(Arena *arena, Dwarf_Die *entry)
{
    FunctionParameter parameter = {entry_name(arena, entry, ""), spell_type_of(arena, entry, 0),
                                   PARAMETER_OTHER, 0};
    Dwarf_Die type;
    Dwarf_Word size;
    if (referred_entry(entry, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0) {
        parameter.kind = kind_of_type(&type);
        parameter.size = dwarf_aggregate_size(&type, &size) == 0 ? (uint32_t)size : 0;
    }
    return parameter;
}

const Signature *read_signature(Arena *arena, Dwarf_Die *function)
{
    /* If a function is also inlined, the entry that its copies share has the parameters in their order. */
    Dwarf_Die origin, child;
    if (referred_entry(function, DW_AT_abstract_origin, &origin))
        function = &origin;
    FunctionParameter parameters[MAX_PARAMETERS];
    Signature signature = {0};
    int status = dwarf_child(function, &child);
    for (unsigned i = 0; status == 0 && i < MAX_CHILDREN; i++, status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_formal_parameter_pack ||
            (tag == DW_TAG_formal_parameter && signature.count == MAX_PARAMETERS))
            return NULL;
        if (tag == DW_TAG_formal_parameter)
            parameters[signature.count++] = read_parameter(arena, &child);
        signature.is_variadic |= tag == DW_TAG_unspecified_parameters;
    }
    /* With -g1, and from the assembler's own -g, a function has an entry but its parameters have none. */
    if (status < 0 || (!signature.count && !dwarf_hasattr_integrate(function, DW_AT_prototyped)))
        return NULL;
    if (dwarf_hasattr_integrate(function, DW_AT_type)) {
        uint32_t size = read_parameter(arena, function).size;
        signature.result_size = size ? size : UINT32_MAX;
    }
    signature.parameters = arena_copy(arena, parameters, signature.count, sizeof(FunctionParameter));
    return arena_copy(arena, &signature, 1, sizeof signature);
}

#endif
