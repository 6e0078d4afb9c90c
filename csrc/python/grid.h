/* The grid type, for the bindings that take one. */
#pragma once

#include "python/binding.h"

#include "grid/search.h"

#define SW_PY_IDLE_SEARCHES 64

/* Beside its terrain a grid keeps what paths.c has set up for it. Those fields change only under the GIL. */
typedef struct sw_py_grid_object {
    PyObject_HEAD
    sw_grid *grid;
    sw_jumps *jumps;                      /* NULL until first needed */
    sw_search *idle[SW_PY_IDLE_SEARCHES]; /* workspaces that no call is using */
    int idle_count;
} sw_py_grid_object;

/* The terrain of a _core.Grid, valid while `object` lives; else NULL with TypeError. */
const sw_grid *sw_py_grid(PyObject *object);

/* A new (count, 2) array of the cells' (x, y), or NULL with an exception set. */
PyObject *sw_py_cell_pairs(const sw_grid *grid, const int32_t *cells, npy_intp count);
