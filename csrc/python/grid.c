#include "python/binding.h"

int sw_py_add_grid(PyObject *Py_UNUSED(module)) {
    return 0;
}
