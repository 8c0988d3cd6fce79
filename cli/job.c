/* Reads a job's inputs into programs, and times them. */
#include "passes.h"

#include <stdlib.h>

void read_inputs(Job *job)
{
    const Options *options = job->options;
    uint32_t count = options->inputs.count;
    job->inputs = alloc_zeroed(count, sizeof(Input));
    job->is_usable = alloc_zeroed(count, sizeof(bool));
    job->starts = alloc_zeroed(count + 1, sizeof(uint32_t));
    job->all_usable = true;
    for (uint32_t i = 0; i < count; i++) {
        bool is_whole = input_read(&job->inputs[i], options->inputs.items[i], job->diag) &&
                        read_programs(&job->inputs[i], &options->read, job->diag, &job->programs);
        job->starts[i + 1] = job->programs.count;
        job->is_usable[i] = is_whole || job->starts[i + 1] > job->starts[i];
        job->all_usable &= job->is_usable[i];
    }
    /* A callgrind file has one list of functions for all inputs, and its readers merge those of one name. */
    if (options->format == FORMAT_CALLGRIND)
        name_functions_apart(job->programs.items, job->programs.count);
}

bool time_programs(Job *job)
{
    TimingOptions options = job->options->timing;
    /* In a run the stretch limits the profile, and is not timed again. */
    if (job->executions)
        options.from = options.to = NULL;
    uint32_t count = job->programs.count;
    job->timings = alloc_zeroed(count, sizeof(Timing));
    for (uint32_t p = 0; p < count; p++) {
        Execution *execution = job->executions ? &job->executions[p] : NULL;
        options.omits_dead_functions = true;
        options.run = execution ? &execution->profile : NULL;
        options.transfers = execution ? &execution->transfers : NULL;
        timing_compute(&job->timings[p], execution ? &execution->program : &job->programs.items[p], &options);
        job->timings[p].execution = execution;
    }
    return !count || timing_check_options(job->timings, count, &options, job->diag);
}

void job_free_programs(Job *job)
{
    for (uint32_t p = 0; job->timings && p < job->programs.count; p++)
        timing_free(&job->timings[p]);
    for (uint32_t p = 0; job->executions && p < job->programs.count; p++)
        execution_free(&job->executions[p]);
    program_list_free(&job->programs);
    job->programs = (ProgramList){0};
}

void job_free(Job *job)
{
    job_free_programs(job);
    for (uint32_t i = 0; i < job->options->inputs.count; i++)
        input_free(&job->inputs[i]);
    for (uint32_t i = 0; i < job->run.buffers.count; i++)
        free((char *)job->run.buffers.items[i].bytes);
    free(job->run.buffers.items);
    free(job->run.saved.items);
    free(job->executions);
    free(job->timings);
    free(job->inputs);
    free(job->is_usable);
    free(job->starts);
}
