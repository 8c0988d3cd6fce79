/* spu-timing: a static timing analyzer for the Cell SPU. */
#include <stdlib.h>

#include "commands.h"

static void print_about(const Options *options, Diagnostics *diag)
{
    if (options->mode == MODE_HELP)
        print_help(stdout);
    else
        puts("spu-timing " VERSION);
    output_close(&(Output){.stream = stdout, .name = "<stdout>"}, diag);
}

int main(int argc, char **argv)
{
    static void (*const commands[])(const Options *, Diagnostics *) = {
        [MODE_REPORT] = command_report, [MODE_COMPARE] = command_compare, [MODE_OPTIMIZE] = command_optimize,
        [MODE_EXPAND] = command_expand, [MODE_HELP] = print_about,        [MODE_VERSION] = print_about,
    };
    /* These make a write fail, with a message and no temporary file left, instead of ending the program. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Diagnostics diag = {.stream = stderr};
    Options options;
    int status = EXIT_USAGE;
    if (options_parse(&options, argc, argv, &diag)) {
        diag.color = options_want_color(&options, stderr);
        commands[options.mode](&options, &diag);
        status = diag.errors ? EXIT_FAILURE : EXIT_SUCCESS;
    } else {
        fputs("Try 'spu-timing --help'.\n", stderr);
    }
    options_free(&options);
    return status;
}
