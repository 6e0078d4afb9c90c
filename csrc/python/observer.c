/* _core.Observer: gives a user's strategy the observations that its squad would get as learners. */
#include "python/learning.h"

#include "python/controller.h"

typedef struct observer_object {
    PyObject_HEAD
    const sw_squad *squad; /* the one that it was made for */
    sw_observer *observer;
    npy_intp row_size;
} observer_object;

static PyObject *observer_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *pilot;
    int neighbors;
    const sw_squad *squad =
        PyArg_ParseTuple(arguments, "Oi", &pilot, &neighbors) ? sw_py_pilot_squad(pilot) : NULL;
    observer_object *self = squad == NULL ? NULL : (observer_object *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    sw_status status =
        sw_observer_create(squad->match, (sw_observing){.neighbors = neighbors}, &self->observer);
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_raise(status);
    }
    self->squad = squad;
    self->row_size = sw_observation_size(neighbors);
    return (PyObject *)self;
}

static void observer_dealloc(PyObject *object) {
    sw_observer_destroy(((observer_object *)object)->observer);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *observer_observe(observer_object *self, PyObject *pilot) {
    const sw_squad *squad = sw_py_pilot_squad(pilot);
    if (squad != self->squad) {
        return sw_py_raise(SW_INVALID);
    }
    PyObject *rows = PyArray_SimpleNew(2, ((npy_intp[]){squad->state->alive, self->row_size}), NPY_FLOAT32);
    if (rows == NULL) {
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_observe(self->observer, squad->match, squad->living, squad->state->alive,
                                  PyArray_DATA((PyArrayObject *)rows), &call.interrupt);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(rows);
        return sw_py_raise(status);
    }
    return rows;
}

static PyMethodDef methods[] = {
    {"observe", SW_PY_METHOD(observer_observe), METH_O, "A row for each living agent of the pilot's squad."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_observer_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Observer",
    .tp_basicsize = sizeof(observer_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = observer_new,
    .tp_dealloc = observer_dealloc,
    .tp_methods = methods,
};
