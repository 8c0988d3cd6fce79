/* A run from start to finish: load, interpret, and gather the results. */
#include "run.h"

#include <stdlib.h>
#include <string.h>

#include "exec/interpreter/interpreter.h"
#include "text.h"

static void add_notes(Spu *spu, const Profiler *profiler)
{
    Execution *execution = spu->execution;
    Arena *arena = &execution->arena;
    if (profiler->has_stretch && !execution->stretch_passes)
        spu_note(spu, "The run never came to the start of the stretch, so nothing was profiled.");
    else if (profiler->has_stretch)
        spu_note(spu,
                 arena_printf(
                     arena,
                     "Only a stretch is profiled, which ran %llu time%s. The whole run took %llu cycles.",
                     (unsigned long long)execution->stretch_passes, plural((double)execution->stretch_passes),
                     (unsigned long long)execution->whole_cycles));
    if (profiler->code.found.count)
        spu_note(spu, "Code ran outside the file's functions. It is shown as code_at_ADDRESS, with the first "
                      "instruction that ran at each address.");
    if (profiler->stack.is_folded)
        spu_note(spu, "Some call stacks were too deep or too many to keep apart, and are folded together.");
    if (execution->output_lost)
        spu_note(spu, arena_printf(arena, "The last %llu bytes of the program's output are left out.",
                                   (unsigned long long)execution->output_lost));
}

static void keep_memory(const Loader *loader)
{
    Execution *execution = loader->spu->execution;
    FinalMemory *memory = &execution->memory;
    memory->store = loader->spu->store;
    memory->section_starts = arena_copy(&execution->arena, loader->layout.section_offsets,
                                        loader->program->sections.count, sizeof(uint32_t));
    memory->end = loader->layout.end;
    memory->buffer_count = loader->options->buffers.count;
    memory->buffers = ARENA_NEW(&execution->arena, SavedBytes, memory->buffer_count);
    for (uint32_t i = 0; i < memory->buffer_count; i++)
        memory->buffers[i] = (SavedBytes){loader->buffers[i].bytes, (size_t)loader->buffers[i].size};
}

static void run_loaded(const Loader *loader, March march)
{
    Spu *spu = loader->spu;
    Profiler profiler;
    profiler_init(&profiler, spu->execution, loader->program, loader->layout.section_offsets,
                  loader->options);
    spu->profiler = &profiler;
    Host *host = alloc_zeroed(1, sizeof *host);
    host_init(host, spu, &loader->mail);
    Mfc *mfc = mfc_new(spu, &loader->memory, memory_model_complete(loader->options->memory));
    Channels channels;
    channels_init(&channels, spu, mfc, host);

    interpret(loader, march, &channels, &profiler);
    mfc_finish(mfc, (int64_t)spu->execution->whole_cycles);

    memcpy(spu->execution->result, spu->registers[FIRST_ARGUMENT_REGISTER].word,
           sizeof spu->execution->result);
    keep_memory(loader);
    add_notes(spu, &profiler);
    profiler_finish(&profiler);
    spu->profiler = NULL;
    free(host);
    profiler_free(&profiler);
}

RunStatus run_program(Execution *execution, const Program *program, March march, const RunOptions *options,
                      Diagnostics *diag)
{
    *execution = (Execution){.entry = NO_INDEX};
    /* The store lasts as long as the execution, whose saved bytes lie in it. */
    Spu *spu = ARENA_NEW(&execution->arena, Spu, 1);
    spu->execution = execution;
    Loader loader;
    RunStatus status = loader_load(&loader, program, options, spu, diag);
    if (status == RUN_DONE)
        run_loaded(&loader, march);
    loader_free(&loader);
    return status;
}

void execution_free(Execution *execution)
{
    profile_free(&execution->profile);
    free(execution->registers.items);
    free(execution->findings.items);
    free(execution->transfers.commands.items);
    free(execution->transfers.timeline.spans.events.items);
    free(execution->transfers.timeline.waits.events.items);
    free(execution->transfers.timeline.transfers.events.items);
    free(execution->output.items);
    free(execution->mail.items);
    free(execution->trace.items);
    free(execution->notes.items);
    arena_free(&execution->arena);
}
