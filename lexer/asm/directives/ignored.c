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

/* clang-format off */
#define IGNORED(name) {name, run_nothing, 0, SYNTAX_TEXT, 0, 0}
#define UNSUPPORTED(name) {name, run_unsupported, 0, SYNTAX_TEXT, 0, 0}

const Directive ignored_directives[] = {
    /* For the linker. */
    IGNORED(".attach_to_group"), IGNORED(".brinfo"), IGNORED(".extern"), IGNORED(".gnu_attribute"),
    IGNORED(".ident"), IGNORED(".linkonce"), IGNORED(".symver"), IGNORED(".version"), IGNORED(".vtable_entry"),
    IGNORED(".vtable_inherit"), IGNORED(".xref"),
    /* For a debugger. */
    IGNORED(".debug"), IGNORED(".desc"), IGNORED(".endfunc"), IGNORED(".func"), IGNORED(".line"),
    IGNORED(".linefile"), IGNORED(".loc_mark_labels"),
    IGNORED(".cfi_adjust_cfa_offset"), IGNORED(".cfi_def_cfa"), IGNORED(".cfi_def_cfa_offset"),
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
