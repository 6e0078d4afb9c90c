/* How the core reports failure, and how a caller stops a long call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum sw_status {
    SW_OK = 0,
    SW_NO_MEMORY,
    SW_INVALID,     /* an argument breaks the function's stated conditions */
    SW_OVER_LIMIT,  /* the work would pass a limit that the caller set */
    SW_INTERRUPTED, /* the caller's sw_interrupt or callback asked to stop */
} sw_status;

/* Long loops ask this about once a millisecond. Asking costs some 30 ns. NULL never interrupts. */
typedef struct sw_interrupt {
    bool (*requested)(void *context);
    void *context;
} sw_interrupt;

static inline bool sw_interrupted(const sw_interrupt *interrupt) {
    return interrupt != NULL && interrupt->requested(interrupt->context);
}

/* Asks only if that is due. */
static inline sw_status sw_poll(bool due, const sw_interrupt *interrupt) {
    return due && sw_interrupted(interrupt) ? SW_INTERRUPTED : SW_OK;
}

/* For a loop over the rows of a map: asks at every sixteenth. */
static inline sw_status sw_poll_row(int row, const sw_interrupt *interrupt) {
    return sw_poll(row % 16 == 15, interrupt);
}

/* Returns from the calling function unless `call` gives SW_OK. */
#define SW_TRY(call)                                                                                         \
    do {                                                                                                     \
        sw_status sw_tried = (call);                                                                         \
        if (sw_tried != SW_OK) {                                                                             \
            return sw_tried;                                                                                 \
        }                                                                                                    \
    } while (0)
