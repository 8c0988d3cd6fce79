/* The number and the types of arguments. */
#include "loader.h"

#include <string.h>

#include "text.h"

/* Null unless each parameter takes one register. A compiler's clone, such as f.constprop.0, may have lost
 * some. */
static const Signature *signature_of(const Function *function)
{
    const Signature *signature = function && !strchr(function->name, '.') ? function->signature : NULL;
    for (uint32_t i = 0; signature && i < signature->count; i++) {
        const FunctionParameter *parameter = &signature->parameters[i];
        if (parameter->kind == PARAMETER_OTHER && (!parameter->size || parameter->size > QUADWORD_BYTES))
            return NULL;
    }
    return signature;
}

static const char *declaration(Arena *arena, const FunctionParameter *parameter)
{
    size_t length = strlen(parameter->type);
    bool is_joined = !*parameter->name || !length || parameter->type[length - 1] == '*';
    return arena_printf(arena, "%s%s%s", parameter->type, is_joined ? "" : " ", parameter->name);
}

bool signature_check_count(const Loader *loader, const Function *function)
{
    const Signature *signature = signature_of(function);
    uint32_t given = loader->options->arguments.count;
    /* Most programs declare main's parameters and use none. */
    bool is_plain_start = !loader->options->function && !given;
    if (!signature || is_plain_start || given == signature->count ||
        (signature->is_variadic && given > signature->count))
        return true;
    Arena *arena = &loader->spu->execution->arena;
    const char *list = signature->count ? "" : "void";
    for (uint32_t i = 0; i < MINIMUM(signature->count, (uint32_t)REGISTER_COUNT); i++)
        list =
            arena_printf(arena, "%s%s%s", list, i ? ", " : "", declaration(arena, &signature->parameters[i]));
    diag_error(loader->diag, NULL, "%s takes %u argument%s (%s%s), not %u; give one --arg=VALUE for each",
               function->display_name, signature->count, plural(signature->count), list,
               signature->is_variadic ? ", ..." : "", given);
    return false;
}

/* How to write a value for the parameter, if the literal is not one; otherwise null. */
static const char *right_form(const FunctionParameter *parameter, const Literal *literal)
{
    bool is_wide = parameter->size == 8, has_size = literal->bytes.count == (is_wide ? 8 : 4);
    switch (parameter->kind) {
    case PARAMETER_INTEGER:
        if (parameter->size > 8 || (literal->kind == LITERAL_INTEGER && has_size))
            return NULL;
        return is_wide ? "7ll or a main buffer's name" : "7";
    case PARAMETER_POINTER:
        return literal->kind == LITERAL_INTEGER && has_size ? NULL : "the name of a --buffer";
    case PARAMETER_FLOAT:
        return literal->kind == LITERAL_FLOATING && has_size ? NULL : is_wide ? "2.0d" : "2.0";
    case PARAMETER_VECTOR:
        return literal->kind == LITERAL_STRUCTURE ? NULL : "'{1,2,3,4}'";
    default:
        return NULL;
    }
}

void signature_check_value(const Loader *loader, const Function *function, uint32_t position,
                           const Literal *literal)
{
    const Signature *signature = signature_of(function);
    if (!signature || position >= signature->count)
        return;
    bool is_zero = true;
    for (uint32_t i = 0; i < literal->bytes.count; i++)
        is_zero &= !literal->bytes.items[i];
    const FunctionParameter *parameter = &signature->parameters[position];
    const char *form = is_zero ? NULL : right_form(parameter, literal);
    if (form)
        diag_report(loader->diag, SEVERITY_WARNING, (Location){0},
                    "--arg=%s is passed as it stands, but '%s' takes a value such as %s",
                    loader->options->arguments.items[position],
                    declaration(&loader->spu->execution->arena, parameter), form);
}
