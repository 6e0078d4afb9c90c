/* The field type, for the bindings that hand one out. */
#pragma once

#include "python/binding.h"

#include "diffusion/field.h"

/* A new _core.Field, or NULL with an exception set. It owns `field` in either case. `grid` is the _core.Grid
 * that the field was made on, and is kept alive. */
PyObject *sw_py_wrap_field(PyObject *grid, sw_field *field);
