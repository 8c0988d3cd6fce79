/* Reads the labels by which the optimizer describes what it wrote. program.h has their form. */
#include "lexer/discover/discover.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The rest of a name after a prefix, or null. */
static const char *after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

typedef struct {
    LoopMark loop;
    uint8_t way; /* of a branch: INSTRUCTION_MARKED_TAKEN or INSTRUCTION_MARKED_NOT_TAKEN; 0 for a loop */
    uint16_t odds;
    bool tests_overlap;
} MarkFields;

/* Reads "3_x4_p27_n8", and says whether the text has that form. A field that is not known is passed over. */
static bool read_fields(const char *text, MarkFields *mark)
{
    LoopMark *loop = &mark->loop;
    if (!isdigit((unsigned char)*text))
        return false;
    text += strspn(text, "0123456789");
    while (text[0] == '_' && islower((unsigned char)text[1]) && isdigit((unsigned char)text[2])) {
        char *end;
        unsigned long long value = strtoull(text + 2, &end, 10);
        if (value > (text[1] == 'n' ? UINT64_C(1) << 32 : LOCAL_STORE_SIZE / 4))
            return false;
        if (text[1] == 'x')
            loop->unrolled = (uint32_t)value;
        else if (text[1] == 'p')
            loop->prologue_words = (uint32_t)value;
        else if (text[1] == 'n')
            loop->trips += (double)value;
        else if (text[1] == 'f')
            loop->trips += (double)value / MARKED_CERTAINTY;
        else if (text[1] == 'a')
            loop->doubt = (uint8_t)MINIMUM(value, 2);
        else if (text[1] == 'l')
            loop->is_plain = value;
        else if (text[1] == 'r')
            loop->is_from_run = value;
        else if (text[1] == 'w')
            mark->odds = (uint16_t)(MINIMUM(value, MARKED_CERTAINTY) + 1);
        else if (text[1] == 'o')
            mark->tests_overlap = value;
        else if (text[1] == 't')
            mark->way = value ? INSTRUCTION_MARKED_TAKEN : INSTRUCTION_MARKED_NOT_TAKEN;
        text = end;
    }
    return !*text && loop->unrolled;
}

/* The mark is no name of the user's, so it starts no function. In a binary it takes the name of the label
 * that the assembler dropped. */
static void hide_mark(Program *program, Symbol *mark, const char *fields, const LoopMark *loop)
{
    mark->is_temporary = true;
    if (program->text)
        return;
    int digits = (int)strspn(fields, "0123456789");
    mark->name = arena_printf(&program->arena, OPTIMIZER_LABEL "%.*s", digits, fields);
    if (loop->unrolled > 1)
        mark->name = arena_printf(&program->arena, "%s_x%u", mark->name, loop->unrolled);
}

static void flag_branch(Image *image, const Symbol *mark, const MarkFields *fields)
{
    CodeWords *code = &image->code.items[mark->section];
    uint32_t word = (mark->address - image->program.sections.items[mark->section].address) / 4;
    if (word >= code->words.count)
        return;
    code->words.items[word].flags |= fields->way | (fields->tests_overlap ? INSTRUCTION_TESTS_OVERLAP : 0);
    code->words.items[word].marked_odds = fields->odds;
}

static int by_place_and_detail(const void *left, const void *right)
{
    const LoopMark *a = left, *b = right;
    if (a->section != b->section)
        return ORDER(a->section, b->section);
    if (a->address != b->address)
        return ORDER(a->address, b->address);
    return a->is_plain != b->is_plain ? ORDER(a->is_plain, b->is_plain) : ORDER(b->is_marked, a->is_marked);
}

void read_optimizer_marks(Image *image)
{
    Program *program = &image->program;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        Symbol *symbol = &program->symbols.items[i];
        const char *mark = after(symbol->name, OPTIMIZER_MARK);
        const char *fields = mark ? mark : after(symbol->name, OPTIMIZER_LABEL);
        MarkFields read = {
            .loop = {symbol->section, symbol->address, .unrolled = 1, .is_marked = mark != NULL}};
        if (symbol->section < 0 || !fields || !read_fields(fields, &read))
            continue;
        if (mark)
            hide_mark(program, symbol, fields, &read.loop);
        if (mark && read.way)
            flag_branch(image, symbol, &read);
        else if (mark || read.loop.unrolled > 1)
            VECTOR_PUSH(program->loop_marks, read.loop);
    }
    sort_items(program->loop_marks.items, program->loop_marks.count, sizeof(LoopMark), by_place_and_detail);
}
