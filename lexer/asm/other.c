/* The directives that give messages or stop, those that cannot change the code, and those that could but are
 * not supported. */
#include "lexer/asm/assembler.h"

#include <inttypes.h>

static void run_message(Assembler *as, int severity)
{
    Span text = as->statement.text;
    bool has_text = !span_is_empty(text);
    if (has_text && !(text_take_string(as, &text) && text_expect_end(as, text)))
        return;
    const char *message = has_text ? as->string.items : as->statement.directive->name;
    if (severity == SEVERITY_ERROR)
        asm_error(as, NULL, "%s%s", message, has_text ? "" : " was reached");
    else
        asm_warning(as, as->statement.site, "%s%s", message, has_text ? "" : " was reached");
}

static void run_fail(Assembler *as, int first_warning)
{
    int64_t number;
    if (!operand_number(as, 0, 0, &number))
        return;
    if (number < first_warning)
        asm_error(as, NULL, ".fail %" PRId64 " was reached", number);
    else
        asm_warning(as, as->statement.site, ".fail %" PRId64 " was reached", number);
}

static void run_end(Assembler *as, int is_abort)
{
    if (is_abort)
        asm_refuse(as, as->statement.site, ".abort was reached");
    as->is_stopped = true;
}

static void run_nothing(Assembler *as, int unused)
{
    (void)as;
    (void)unused;
}

static void run_unsupported(Assembler *as, int unused)
{
    (void)unused;
    asm_error(as, NULL, "'%s' is not supported, and it could change the code", as->statement.directive->name);
}

#define IGNORED(name)                                                                                        \
    {                                                                                                        \
        name, run_nothing, 0, SYNTAX_TEXT, 0, 0                                                              \
    }
#define UNSUPPORTED(name)                                                                                    \
    {                                                                                                        \
        name, run_unsupported, 0, SYNTAX_TEXT, 0, 0                                                          \
    }

/* clang-format off */
const Directive other_directives[] = {
    {".error", run_message, SEVERITY_ERROR, SYNTAX_TEXT, 0, 0},
    {".err", run_message, SEVERITY_ERROR, SYNTAX_TEXT, 0, 0},
    {".warning", run_message, SEVERITY_WARNING, SYNTAX_TEXT, 0, 0},
    {".fail", run_fail, 500, SYNTAX_LIST, 0, 1},
    {".end", run_end, false, SYNTAX_TEXT, 0, 0},
    {".abort", run_end, true, SYNTAX_TEXT, 0, 0},

    /* For the linker. */
    IGNORED(".attach_to_group"), IGNORED(".brinfo"), IGNORED(".extern"), IGNORED(".gnu_attribute"),
    IGNORED(".ident"), IGNORED(".linkonce"), IGNORED(".symver"), IGNORED(".version"), IGNORED(".vtable_entry"),
    IGNORED(".vtable_inherit"), IGNORED(".xref"),
    /* For a debugger. */
    IGNORED(".debug"), IGNORED(".desc"), IGNORED(".endfunc"), IGNORED(".func"), IGNORED(".line"),
    IGNORED(".linefile"), IGNORED(".loc_mark_labels"), IGNORED(".stabd"), IGNORED(".stabn"), IGNORED(".stabs"),
    IGNORED(".xstabs"), IGNORED(".cfi_adjust_cfa_offset"), IGNORED(".cfi_def_cfa"), IGNORED(".cfi_def_cfa_offset"),
    IGNORED(".cfi_def_cfa_register"), IGNORED(".cfi_endproc"), IGNORED(".cfi_offset"), IGNORED(".cfi_register"),
    IGNORED(".cfi_rel_offset"), IGNORED(".cfi_remember_state"), IGNORED(".cfi_restore"),
    IGNORED(".cfi_restore_state"), IGNORED(".cfi_sections"), IGNORED(".cfi_startproc"), IGNORED(".cfi_undefined"),
    /* For the assembler's own output. */
    IGNORED(".eject"), IGNORED(".format"), IGNORED(".lflags"), IGNORED(".list"), IGNORED(".llen"),
    IGNORED(".name"), IGNORED(".noformat"), IGNORED(".nolist"), IGNORED(".nopage"), IGNORED(".page"),
    IGNORED(".plen"), IGNORED(".print"), IGNORED(".psize"), IGNORED(".sbttl"), IGNORED(".spc"),
    IGNORED(".title"), IGNORED(".ttl"),

    UNSUPPORTED(".bundle_align_mode"), UNSUPPORTED(".bundle_lock"), UNSUPPORTED(".bundle_unlock"),
    UNSUPPORTED(".dc.x"), UNSUPPORTED(".dcb.x"), UNSUPPORTED(".ds.p"), UNSUPPORTED(".ds.x"), UNSUPPORTED(".lsym"),
    UNSUPPORTED(".mri"), UNSUPPORTED(".nops"), UNSUPPORTED(".rva"),
    {0},
};
/* clang-format on */
