/* The grid type, for the bindings that take one. */
#pragma once

#include "python/binding.h"

#include "grid/grid.h"

/* The terrain of a _core.Grid, valid while `object` lives; else NULL with TypeError. */
const sw_grid *sw_py_grid(PyObject *object);
