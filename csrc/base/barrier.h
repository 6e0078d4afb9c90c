/* A barrier between rounds of tasks: no task of a round begins until all of the round before have ended.
 *
 * It starts no threads. A round may be shorter than it takes to wake one, so the caller's threads stay in one
 * call and take tasks in turn. Any number may join, at any time. */
#pragma once

#include "base/atomic.h"
#include "base/status.h"

typedef struct sw_barrier_job {
    /* Runs one task of the present round. It may return early if `interrupt` asks. */
    void (*run)(void *context, int32_t task, const sw_interrupt *interrupt);
    /* Called alone after each round. Returns the number of tasks in the next, or 0 to end. `stopping` says
     * whether a thread has been interrupted, so that some task may have returned early. */
    int32_t (*advance)(void *context, bool stopping);
    void *context;
} sw_barrier_job;

/* All zeros is a barrier whose job has ended. */
typedef struct sw_barrier {
    int32_t tasks; /* in this round */
    sw_atomic unclaimed, unfinished, stopping, working;
} sw_barrier;

/* Sets up the first round, which has at least one task. No thread may be at work. */
void sw_barrier_begin(sw_barrier *barrier, int32_t tasks);

/* Returns once the job has ended. SW_INTERRUPTED if it was this thread's interrupt that asked to stop. */
sw_status sw_barrier_work(sw_barrier *barrier, const sw_barrier_job *job, const sw_interrupt *interrupt);
