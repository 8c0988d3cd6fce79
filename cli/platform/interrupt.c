/* Ctrl-C as a request to stop. */
#include "platform.h"

/* The one variable of the program: a signal handler can reach nothing else. */
static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = true;
}

void catch_interrupt(bool is_caught)
{
    struct sigaction action = {.sa_handler = is_caught ? note_interrupt : SIG_DFL, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
}

bool has_caught_interrupt(void)
{
    return is_interrupted;
}
