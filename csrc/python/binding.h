/* What every binding shares. Include it first.
 *
 * The Python layer validates and words the errors. A binding still checks whatever memory safety needs. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL sw_numpy_api
#ifndef SW_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "base/status.h"

/* For a PyMethodDef whose function is not exactly a PyCFunction. */
#define SW_PY_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* Sets the exception for a status other than SW_OK, unless one is already set, and returns NULL. */
PyObject *sw_py_raise(sw_status status);

/* The data of `object` if it is an aligned, native, C-contiguous array of this type and shape, else NULL
 * with TypeError. A negative entry of `shape` accepts any length and is replaced by it. Nothing is copied. */
void *sw_py_array(PyObject *object, int type, int dimensions, npy_intp *shape);

/* The same, for an array that will be written. */
void *sw_py_output_array(PyObject *object, int type, int dimensions, npy_intp *shape);

/* A stretch of work without the GIL. Pass `&call.interrupt` to the core: it answers to Ctrl-C, and to the
 * thread's cancel event (see swarmai/_base/threads.py), and leaves the exception set. */
typedef struct sw_py_call {
    sw_interrupt interrupt;
    PyThreadState *thread;
    double next_check;
    bool stopped;
} sw_py_call;

void sw_py_release_gil(sw_py_call *call);
void sw_py_acquire_gil(sw_py_call *call);

/* Marks a mutable object as in use, or fails with RuntimeError if it already is: by another thread, a
 * callback or a signal handler. The caller clears the flag. Both happen under the GIL. */
bool sw_py_claim(bool *busy, const char *what);

/* Each adds its types and functions to the module, and returns 0, or -1 with an exception set. */
int sw_py_add_calls(PyObject *module);
int sw_py_add_grid(PyObject *module);
int sw_py_add_paths(PyObject *module);
int sw_py_add_diffusion(PyObject *module);
int sw_py_add_flock(PyObject *module);
int sw_py_add_fuzzy(PyObject *module);
int sw_py_add_match(PyObject *module);
int sw_py_add_controller(PyObject *module);
int sw_py_add_learning(PyObject *module);
int sw_py_add_vocabulary(PyObject *module);
