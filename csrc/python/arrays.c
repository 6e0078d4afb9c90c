/* Checks on the arrays that the Python layer hands over. */
#include "python/binding.h"

void *sw_py_array(PyObject *object, int type, int dimensions, npy_intp *shape) {
    PyArrayObject *array = (PyArrayObject *)object;
    bool fits = PyArray_Check(object) && PyArray_EquivTypenums(PyArray_TYPE(array), type) &&
                PyArray_ISCARRAY_RO(array) && PyArray_NDIM(array) == dimensions;
    for (int axis = 0; fits && axis < dimensions; axis++) {
        fits = shape[axis] < 0 || shape[axis] == PyArray_DIM(array, axis);
        shape[axis] = PyArray_DIM(array, axis);
    }
    if (!fits) {
        PyErr_SetString(PyExc_TypeError, "an array has the wrong type, shape or layout");
        return NULL;
    }
    return PyArray_DATA(array);
}

void *sw_py_output_array(PyObject *object, int type, int dimensions, npy_intp *shape) {
    void *data = sw_py_array(object, type, dimensions, shape);
    if (data == NULL || PyArray_FailUnlessWriteable((PyArrayObject *)object, "the output array") < 0) {
        return NULL;
    }
    return data;
}
