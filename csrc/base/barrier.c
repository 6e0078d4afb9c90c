#if !defined(_WIN32) && !defined(__APPLE__)
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): exposes nanosleep */
#endif

#include "base/barrier.h"

#include "base/clock.h"

/* A thread stays awake this long for the next round, since waking can take longer than a task. */
#define AWAKE_SECONDS 0.0005

#ifdef _WIN32
#include <windows.h>

static void give_way(bool sleep) {
    Sleep(sleep ? 1 : 0);
}
#else
#include <sched.h>
#include <time.h>

static void give_way(bool sleep) {
    if (sleep) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    } else {
        sched_yield();
    }
}
#endif

typedef struct worker {
    sw_barrier *barrier;
    const sw_interrupt *interrupt;
    bool interrupted;
} worker;

static bool must_stop(void *context) {
    worker *self = context;
    if (!self->interrupted && sw_interrupted(self->interrupt)) {
        self->interrupted = true;
        sw_atomic_exchange(&self->barrier->stopping, true);
    }
    return sw_atomic_load(&self->barrier->stopping);
}

static void open_round(sw_barrier *barrier, int32_t tasks) {
    barrier->tasks = tasks;
    sw_atomic_exchange(&barrier->working, tasks > 0);
    sw_atomic_exchange(&barrier->unfinished, tasks);
    sw_atomic_exchange(&barrier->unclaimed, tasks);
}

void sw_barrier_begin(sw_barrier *barrier, int32_t tasks) {
    sw_atomic_exchange(&barrier->stopping, false);
    open_round(barrier, tasks);
}

sw_status sw_barrier_work(sw_barrier *barrier, const sw_barrier_job *job, const sw_interrupt *interrupt) {
    worker self = {barrier, interrupt, false};
    const sw_interrupt shared = {must_stop, &self};
    double idle_since = sw_clock_seconds();
    while (sw_atomic_load(&barrier->working)) {
        must_stop(&self);
        /* A round cannot end while one of its tasks is held, so whoever wins one may read the round. */
        int32_t left = sw_atomic_load(&barrier->unclaimed) > 0 ? sw_atomic_add(&barrier->unclaimed, -1) : 0;
        if (left <= 0) {
            give_way(sw_clock_seconds() - idle_since > AWAKE_SECONDS);
            continue;
        }
        job->run(job->context, barrier->tasks - left, &shared);
        if (sw_atomic_add(&barrier->unfinished, -1) == 1) {
            open_round(barrier, job->advance(job->context, sw_atomic_load(&barrier->stopping)));
        }
        idle_since = sw_clock_seconds();
    }
    return self.interrupted ? SW_INTERRUPTED : SW_OK;
}
