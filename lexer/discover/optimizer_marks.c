/* Reads the labels by which the optimizer describes what it wrote. program.h has their form. */
#include "lexer/discover/optimizer_marks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The rest of a name after a prefix, or null. */
static const char *after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

typedef struct {
    Kernel kernel;
    uint8_t way; /* of a branch: INSTRUCTION_MARKED_TAKEN or INSTRUCTION_MARKED_NOT_TAKEN; 0 for a kernel */
    uint16_t odds;
} MarkFields;

/* Reads "3_x4_p27_n8", and says whether the text has that form. A field that is not known is passed over. */
static bool read_fields(const char *text, MarkFields *mark)
{
    Kernel *kernel = &mark->kernel;
    if (!isdigit((unsigned char)*text))
        return false;
    text += strspn(text, "0123456789");
    while (text[0] == '_' && islower((unsigned char)text[1]) && isdigit((unsigned char)text[2])) {
        char *end;
        unsigned long long value = strtoull(text + 2, &end, 10);
        if (value > (text[1] == 'n' ? UINT64_C(1) << 32 : LOCAL_STORE_SIZE / 4))
            return false;
        if (text[1] == 'x')
            kernel->unrolled = (uint32_t)value;
        else if (text[1] == 'p')
            kernel->prologue_words = (uint32_t)value;
        else if (text[1] == 'n')
            kernel->trips += (double)value;
        else if (text[1] == 'f')
            kernel->trips += (double)value / MARKED_CERTAINTY;
        else if (text[1] == 'a')
            kernel->doubt = (uint8_t)MINIMUM(value, 2);
        else if (text[1] == 'w')
            mark->odds = (uint16_t)(MINIMUM(value, MARKED_CERTAINTY) + 1);
        else if (text[1] == 't')
            mark->way = value ? INSTRUCTION_MARKED_TAKEN : INSTRUCTION_MARKED_NOT_TAKEN;
        text = end;
    }
    return !*text && kernel->unrolled;
}

/* The mark is no name of the user's, so it starts no function. In a binary it takes the name of the label
 * that the assembler dropped. */
static void hide_mark(Program *program, Symbol *mark, const char *fields, const Kernel *kernel)
{
    mark->is_temporary = true;
    if (program->text)
        return;
    int digits = (int)strspn(fields, "0123456789");
    mark->name = arena_printf(&program->arena, OPTIMIZER_LABEL "%.*s", digits, fields);
    if (kernel->unrolled > 1)
        mark->name = arena_printf(&program->arena, "%s_x%u", mark->name, kernel->unrolled);
}

static void flag_branch(Image *image, const Symbol *mark, const MarkFields *fields)
{
    CodeWords *code = &image->code.items[mark->section];
    uint32_t word = (mark->address - image->program.sections.items[mark->section].address) / 4;
    if (word >= code->words.count)
        return;
    code->words.items[word].flags |= fields->way;
    code->words.items[word].marked_odds = fields->odds;
}

static int by_place_and_detail(const void *left, const void *right)
{
    const Kernel *a = left, *b = right;
    if (a->section != b->section)
        return ORDER(a->section, b->section);
    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(b->is_marked, a->is_marked);
}

void read_optimizer_marks(Image *image)
{
    Program *program = &image->program;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        Symbol *symbol = &program->symbols.items[i];
        const char *mark = after(symbol->name, OPTIMIZER_MARK);
        const char *fields = mark ? mark : after(symbol->name, OPTIMIZER_LABEL);
        MarkFields read = {
            .kernel = {symbol->section, symbol->address, .unrolled = 1, .is_marked = mark != NULL}};
        if (symbol->section < 0 || !fields || !read_fields(fields, &read))
            continue;
        if (mark)
            hide_mark(program, symbol, fields, &read.kernel);
        if (mark && read.way)
            flag_branch(image, symbol, &read);
        else if (mark || read.kernel.unrolled > 1)
            VECTOR_PUSH(program->kernels, read.kernel);
    }
    sort_items(program->kernels.items, program->kernels.count, sizeof(Kernel), by_place_and_detail);
}
