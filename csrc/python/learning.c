/* _core.Learners: a match, with the agents that learn in it. */
#include "python/learning.h"

#include "base/memory.h"

static PyObject *learners_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    sw_py_match *match;
    PyObject *id_array, *life_array, *caches, *controllers;
    int neighbors, traits;
    if (!PyArg_ParseTuple(arguments, "O!OOipO!O", &sw_py_match_type, &match, &id_array, &life_array,
                          &neighbors, &traits, &PyBool_Type, &caches, &controllers)) {
        return NULL;
    }
    npy_intp shape[2] = {-1, 2};
    const int32_t *ids = sw_py_array(id_array, NPY_INT32, 1, shape);
    const double *life = ids == NULL ? NULL : sw_py_array(life_array, NPY_DOUBLE, 2, shape);
    if (life == NULL || !sw_py_match_is_ready(match) ||
        !sw_py_check_controllers(controllers, match->match->scenario)) {
        return NULL;
    }
    if (shape[0] > match->match->agent_count) {
        return sw_py_raise(SW_INVALID);
    }
    sw_py_learners *self = (sw_py_learners *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->match = (sw_py_match *)Py_NewRef(match);
    self->controllers = Py_NewRef(controllers);
    self->count = shape[0];
    sw_learner *members = sw_allocate(self->count, sizeof *members);
    sw_observing options = {neighbors, traits, match->match->scenario->has_neutrals, caches == Py_True};
    sw_status status = SW_NO_MEMORY;
    if (members != NULL) {
        for (npy_intp i = 0; i < self->count; i++) {
            members[i] = (sw_learner){ids[i], life[2 * i], life[2 * i + 1]};
        }
        status = sw_learners_create(match->match, members, (int32_t)self->count, options, &self->learners);
    }
    sw_free(members);
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_raise(status);
    }
    self->row_size = sw_observation_size(options);
    self->neighbors = neighbors;
    return (PyObject *)self;
}

/* A controller may lead back to the environment that holds this. */
static int learners_traverse(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT(((sw_py_learners *)object)->controllers);
    return 0;
}

static void learners_dealloc(PyObject *object) {
    sw_py_learners *self = (sw_py_learners *)object;
    PyObject_GC_UnTrack(object);
    sw_free(self->learners);
    Py_XDECREF(self->controllers);
    Py_XDECREF(self->match);
    Py_TYPE(object)->tp_free(object);
}

bool sw_py_read_tables(PyObject *tuple, sw_py_tables *tables) {
    PyObject *observations, *numbers, *flags, *targets;
    if (!PyTuple_Check(tuple) ||
        !PyArg_ParseTuple(tuple, "OOOO", &observations, &numbers, &flags, &targets)) {
        sw_py_raise(SW_INVALID);
        return false;
    }
    npy_intp shape[2] = {-1, -1};
    *tables = (sw_py_tables){.observations = sw_py_output_array(observations, NPY_FLOAT32, 2, shape)};
    tables->rows = shape[0];
    tables->row_size = shape[1];
    if (tables->observations != NULL) {
        tables->numbers =
            sw_py_output_array(numbers, NPY_DOUBLE, 2, (npy_intp[]){SW_REPORT_NUMBERS, tables->rows});
    }
    if (tables->numbers != NULL) {
        tables->flags = sw_py_output_array(flags, NPY_BOOL, 2, (npy_intp[]){SW_REPORT_FLAGS, tables->rows});
    }
    shape[1] = -1;
    int64_t *ids = tables->flags == NULL ? NULL : sw_py_output_array(targets, NPY_INT64, 2, shape);
    tables->neighbors = shape[1];
    tables->targets = tables->neighbors > 0 ? ids : NULL;
    return ids != NULL;
}

sw_report sw_py_report_from(const sw_py_tables *tables, npy_intp row) {
    sw_report report = {.observations = tables->observations + row * tables->row_size};
    report.targets = tables->targets == NULL ? NULL : tables->targets + row * tables->neighbors;
    for (int i = 0; i < SW_REPORT_NUMBERS; i++) {
        report.numbers[i] = tables->numbers + i * tables->rows + row;
    }
    for (int i = 0; i < SW_REPORT_FLAGS; i++) {
        report.flags[i] = tables->flags + i * tables->rows + row;
    }
    return report;
}

bool sw_py_learners_begin(sw_py_learners *self, const sw_py_tables *tables, npy_intp row) {
    if (row < 0 || row > tables->rows - self->count || tables->row_size != self->row_size ||
        (tables->targets != NULL && tables->neighbors != self->neighbors)) {
        sw_py_raise(SW_INVALID);
        return false;
    }
    return sw_py_match_is_ready(self->match) && sw_py_claim(&self->match->busy, "match");
}

static PyObject *learners_look(sw_py_learners *self, PyObject *arguments) {
    PyObject *tuple;
    sw_py_tables tables;
    Py_ssize_t row;
    if (!PyArg_ParseTuple(arguments, "On", &tuple, &row) || !sw_py_read_tables(tuple, &tables) ||
        !sw_py_learners_begin(self, &tables, row)) {
        return NULL;
    }
    sw_report report = sw_py_report_from(&tables, row);
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_learners_look(self->learners, &report, &call.interrupt);
    sw_py_acquire_gil(&call);
    self->match->busy = false;
    return sw_py_match_result(status);
}

static PyMethodDef methods[] = {
    {"look", SW_PY_METHOD(learners_look), METH_VARARGS,
     "Report on the match as it stands, from this row on."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_learners_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Learners",
    .tp_basicsize = sizeof(sw_py_learners),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = learners_new,
    .tp_traverse = learners_traverse,
    .tp_dealloc = learners_dealloc,
    .tp_methods = methods,
};

static PyObject *observation_size(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned char neighbors;
    int traits, neutrals;
    return PyArg_ParseTuple(arguments, "bpp", &neighbors, &traits, &neutrals)
               ? PyLong_FromLong(sw_observation_size((sw_observing){neighbors, traits, neutrals, false}))
               : NULL;
}

static PyMethodDef functions[] = {
    {"observation_size", observation_size, METH_VARARGS, "The entries of a row with this many neighbours."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_learning(PyObject *module) {
    bool failed = PyModule_AddType(module, &sw_py_learners_type) < 0 ||
                  PyModule_AddType(module, &sw_py_step_type) < 0 ||
                  PyModule_AddFunctions(module, functions) < 0 ||
                  PyModule_AddIntConstant(module, "MAX_OBSERVED_NEIGHBORS", SW_MAX_OBSERVED_NEIGHBORS) < 0;
    return failed ? -1 : 0;
}
