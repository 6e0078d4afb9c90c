/* Gives other bindings the system inside a _core.FuzzySystem. */
#pragma once

#include "python/binding.h"

#include "fuzzy/system.h"

/* NULL with TypeError if the object is not one. The system lives as long as the object. */
const sw_fuzzy_system *sw_py_fuzzy_system(PyObject *object);
