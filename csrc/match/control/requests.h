/* What a user's function may ask of its match. Interpreted and compiled ones make the same requests, and none
 * needs the GIL. */
#pragma once

#include "match/perception/view.h"

#include <float.h>

/* The columns of an argument that is an array with one axis. */
#define SW_ONE_AXIS (-1)

typedef union sw_argument {
    sw_array array;
    int64_t whole;
    double real;
    uint64_t name; /* see sw_name_key */
} sw_argument;

#define SW_MAX_ARGUMENTS 6

/* Each letter is an argument: i whole, r real, n name; d, f and q an array of doubles, floats or 64-bit whole
 * numbers, in capitals if it is written to. A slow request is worth letting go of the GIL for.
 *
 *    name          arguments slow */
/* clang-format off */
#define SW_REQUESTS(X) \
    /* Strategies and rules alike make these. */ \
    X(visible,      "dd",   false) /* two positions. Gives 1 or 0. */ \
    X(random,       "",     false) /* gives a number from 0 up to 1 */ \
    X(is_recording, "",     false) \
    X(draw_line,    "d",    false) /* positions */ \
    X(draw_field,   "d",    false) /* values by cell */ \
    X(layer,        "nD",   false) /* layer; its values */ \
    X(zone,         "nQ",   false) /* zone; room for its cells, or for none. Gives their number. */ \
    X(score,        "n",    false) /* team */ \
    /* These are for rules, and many begin with their positions and health. */ \
    X(ids,          "dnQ",  false) /* health; squad or team, or ""; room for all. Gives their number. */ \
    X(near,         "dddrnQ", false) /* position; radius; and as for ids */ \
    X(inside,       "ddnQ", false) /* zone; room for all */ \
    X(damage,       "Diri", false) /* health; id; amount; attacker */ \
    X(revive,       "DDid", false) /* id; position */ \
    X(set_cells,    "qir",  false) /* cells; passable; cost */ \
    X(open_layer,   "n",    false) /* gives the row of _layers, which it fills */ \
    X(write_layer,  "nd",   false) \
    X(add_score,    "nr",   false) \
    X(end,          "n",    false) /* team, or "" for a draw */ \
    X(commit,       "dddd", false) /* positions; health; speeds; state */ \
    /* These are for a strategy. */ \
    X(toward,       "dD",   true)  /* goals; directions */ \
    X(distances,    "dD",   true)  /* positions; costs by cell */ \
    X(numpy_seed,   "",     false) /* gives that of view.rng */ \
    X(act,          "d",    false) /* one number for all, or one each */ \
    X(attack,       "q",    false) /* one id for all, or one each */ \
    X(submit,       "dd",   false) /* directions; state */ \
    X(observe,      "iiFQ", true)  /* neighbors; traits; rows, or none; targets. Gives the size of a row. */ \
    X(close_in,     "qD",   false) /* ids; directions, where those of the agents with an id are replaced */ \
    X(builtin,      "nD",   true)  /* strategy; directions */ \
    X(fork,         "ni",   true)  /* the others' strategy; seed. Gives the fork's number. */ \
    /* These are for a fork, and give the doubles that `export` needs. */ \
    X(look,         "",     false) \
    X(hold,         "idd",  true)  /* ticks; directions; state */ \
    X(play,         "ind",  true)  /* ticks; strategy; state */ \
    X(reset,        "",     true) \
    X(export,       "D",    false) /* room for a table of arrays, and then their data */
/* clang-format on */

#define X(name, arguments, slow) SW_REQUEST_##name,
enum { SW_REQUESTS(X) SW_REQUEST_COUNT };
#undef X

/* Asks of the view that the function was called with or, unless `fork` is 0, of that fork of it. Gives NaN
 * for arguments that it refuses, and for any other failure, which it notes in `caller`. */
double sw_request(sw_view *caller, int64_t fork, int64_t request, const sw_argument *arguments);

/* Stands for a name of `length` code points, each `width` bytes wide. */
uint64_t sw_name_key(const void *text, int64_t length, int64_t width);

/* The rest is for the files that answer requests. */

typedef struct sw_asking {
    sw_view *caller, *view;
    struct sw_user_fork *fork; /* NULL for the real match */
    double answer;
} sw_asking;

#define X(name, arguments, slow) sw_status sw_answer_##name(sw_asking *asking, const sw_argument *given);
SW_REQUESTS(X)
#undef X

static inline bool sw_has_shape(sw_array array, int64_t rows, int64_t columns) {
    return array.rows == rows && array.columns == columns;
}

/* How many (x, y) pairs an array of doubles holds, or -1 if it is neither one pair nor rows of them. */
static inline int64_t sw_pair_count(sw_array array) {
    return sw_has_shape(array, 2, SW_ONE_AXIS) ? 1 : array.columns == 2 ? array.rows : -1;
}

static inline bool sw_are_within(const double *values, int64_t count, double low, double high) {
    bool within = true;
    for (int64_t i = 0; i < count; i++) {
        within &= (values[i] >= low) & (values[i] <= high);
    }
    return within;
}

static inline bool sw_are_finite(const double *values, int64_t count) {
    return sw_are_within(values, count, -DBL_MAX, DBL_MAX);
}

/* The same as sw_pair_count, and -1 unless all are finite. */
static inline int64_t sw_position_count(sw_array array) {
    int64_t count = sw_pair_count(array);
    return sw_are_finite(array.data, 2 * count) ? count : -1;
}

static inline sw_vec sw_pair_at(const double *pair) {
    return (sw_vec){(float)pair[0], (float)pair[1]};
}
