/* The directives that cannot change the code, and those that could but are not supported. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/messages.h"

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

const Directive ignored_directives[] = {
    /* For the linker. */
    {".attach_to_group", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".brinfo", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_BRINFO},
    {".extern", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".gnu_attribute", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".ident", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".linkonce .symver .version .vtable_entry .vtable_inherit .xref", run_nothing, 0, SYNTAX_TEXT, 0, 0,
     DIRECTIVE_OTHER},
    /* For a debugger. */
    {".debug .desc", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".endfunc .func .line", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".linefile .loc_mark_labels", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".cfi_adjust_cfa_offset .cfi_def_cfa .cfi_def_cfa_offset .cfi_def_cfa_register .cfi_endproc .cfi_offset "
     ".cfi_register .cfi_rel_offset .cfi_remember_state .cfi_restore .cfi_restore_state .cfi_sections "
     ".cfi_startproc .cfi_undefined",
     run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    /* For the assembler's own output. */
    {".eject .format .lflags", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".list", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".llen .name .noformat", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".nolist", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".nopage .page .plen", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".print", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".psize .sbttl .spc .title .ttl", run_nothing, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".bundle_align_mode .bundle_lock .bundle_unlock .dc.x .dcb.x .ds.p .ds.x .lsym .mri .nops .rva",
     run_unsupported, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {0},
};
