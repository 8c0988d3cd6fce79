/* The loop that fetches, executes, times and counts each instruction. */
#ifndef EXEC_INTERPRETER_H
#define EXEC_INTERPRETER_H

#include "exec/channels/channels.h"
#include "exec/loader/loader.h"

/* Runs a loaded program until it ends, for whatever reason. */
void interpret(const Loader *loader, March march, Channels *channels, Profiler *profiler);

#endif
