/* What the bindings for reinforcement learning share. */
#pragma once

#include "python/controller.h"

#include "match/rules/rewards.h"

typedef struct sw_py_learners {
    PyObject_HEAD
    sw_py_match *match;
    PyObject *controllers;
    sw_learners *learners;
    npy_intp count, row_size, neighbors;
} sw_py_learners;

extern PyTypeObject sw_py_learners_type, sw_py_step_type;

/* The arrays of a report on many matches. */
typedef struct sw_py_tables {
    npy_intp rows, row_size, neighbors;
    float *observations;
    int64_t *targets; /* NULL if `neighbors` is 0 */
    double *numbers;
    uint8_t *flags;
} sw_py_tables;

/* Reads a tuple of the four arrays, which must outlive `tables`; else false with an exception. */
bool sw_py_read_tables(PyObject *tuple, sw_py_tables *tables);

/* The part of the tables from `row` on. */
sw_report sw_py_report_from(const sw_py_tables *tables, npy_intp row);

/* Marks the match as in use, if its rows from `row` on fit the tables; else false with an exception. */
bool sw_py_learners_begin(sw_py_learners *self, const sw_py_tables *tables, npy_intp row);
