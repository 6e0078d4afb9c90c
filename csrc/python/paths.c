#include "python/binding.h"

int sw_py_add_paths(PyObject *Py_UNUSED(module)) {
    return 0;
}
