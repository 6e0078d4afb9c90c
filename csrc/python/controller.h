/* _core.Pilot: the core's side of one squad's own strategy, for the length of a match.
 *
 * It fills the view, has the strategy called, and answers what the strategy asks meanwhile. Python's subclass
 * calls an interpreted strategy, and a compiled one is called from C. */
#pragma once

#include "python/match.h"

#include "match/control/requests.h"
#include "match/perception/view.h"

/* What lasts from tick to tick. */
typedef struct sw_pilot_memory {
    int64_t due; /* the tick at which the strategy is next called */
    int64_t has_drawn;
    sw_random random;
    double rows[]; /* each member's last direction, and then each member's state */
} sw_pilot_memory;

typedef struct sw_pilot {
    sw_view view; /* first, since a compiled strategy has one pointer for both */
    sw_navigator navigator;
    int32_t members, every, width; /* `width` is that of a row of state */
    sw_pilot_memory *memory;
    /* These hold while the strategy is being called. */
    const sw_squad *squad;
    int64_t tick;
    sw_status failure; /* no fault of the strategy's: an interrupt, or a lack of memory */
    bool submitted;
} sw_pilot;

typedef struct sw_py_pilot {
    PyObject_HEAD
    sw_pilot pilot;
    bool wide;                         /* whether its arrays take 64 bits, and not the 32 of release 1.0 */
    void (*compiled)(sw_pilot *pilot); /* or NULL */
    PyObject *grid, *constants;        /* what the pilot points into */
    PyObject *arrays[SW_FILLED_COUNT]; /* those last given to an interpreted strategy, or NULL */
    PyThreadState *caller;             /* the thread that may use the methods now, if any */
} sw_py_pilot;

extern PyTypeObject sw_py_pilot_type;

/* The squad for which this thread is calling the pilot's strategy; else NULL with RuntimeError. */
const sw_squad *sw_py_pilot_squad(PyObject *object);

/* What a strategy may ask for, from requests.c. None needs the GIL. Those that return an sw_status give
 * SW_INVALID for a wrong shape, or a position that is not finite. */
int32_t sw_pilot_toward(sw_pilot *pilot, const double *goals, int64_t count, double *directions);
int32_t sw_pilot_distances(sw_pilot *pilot, const double *positions, int64_t count, double *costs);
int32_t sw_pilot_visible(sw_pilot *pilot, const double *a, const double *b); /* 1, 0, or -1 if invalid */
double sw_pilot_random(sw_pilot *pilot);
int32_t sw_pilot_is_recording(sw_pilot *pilot);
int32_t sw_pilot_draw_line(sw_pilot *pilot, const double *points, int64_t count);
int32_t sw_pilot_draw_field(sw_pilot *pilot, const double *values, int64_t rows, int64_t columns);
int32_t sw_pilot_submit(sw_pilot *pilot, const double *directions, int64_t rows, int64_t columns);
