#include "python/binding.h"

int sw_py_add_diffusion(PyObject *Py_UNUSED(module)) {
    return 0;
}
