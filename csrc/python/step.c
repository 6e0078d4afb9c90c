/* _core.Step: one step of a batch of matches, which any number of threads may share.
 *
 * Each thread starts at a place of its own, so that a match tends to stay in one core's cache, and then takes
 * whichever matches are left. So a thread that is slow, or late, holds up no other. */
#include "python/learning.h"

#include "base/atomic.h"
#include "base/clock.h"
#include "base/memory.h"

/* The first thread waits this long for the others' last matches, since sleeping and waking takes longer. */
#define PATIENCE_SECONDS 1e-4

typedef struct step_object {
    PyObject_HEAD
    PyObject *arguments; /* these keep alive what the pointers below lead to */
    PyObject *batch;
    const double *directions;
    const int64_t *aims; /* or NULL */
    long long ticks;
    sw_py_tables tables;
    sw_atomic *taken; /* by match */
    sw_atomic finished, failed;
    Py_ssize_t held; /* how many matches, from the first, it has marked as in use */
    int playing;     /* threads */
} step_object;

static sw_py_learners *item(const step_object *self, Py_ssize_t index) {
    return (sw_py_learners *)PyTuple_GET_ITEM(self->batch, index);
}

static bool hold_matches(step_object *self) {
    for (; self->held < PyTuple_GET_SIZE(self->batch); self->held++) {
        sw_py_learners *next = item(self, self->held);
        if (!Py_IS_TYPE(next, &sw_py_learners_type) || next->count != item(self, 0)->count ||
            !sw_py_learners_begin(next, &self->tables, self->held * next->count)) {
            return false;
        }
    }
    return true;
}

static void release_matches(step_object *self) {
    while (self->held > 0) {
        item(self, --self->held)->match->busy = false;
    }
}

static PyObject *step_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    step_object *self = (step_object *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->arguments = Py_NewRef(arguments);
    PyObject *directions, *aims, *report;
    if (PyArg_ParseTuple(arguments, "O!OOLO", &PyTuple_Type, &self->batch, &directions, &aims, &self->ticks,
                         &report) &&
        sw_py_read_tables(report, &self->tables)) {
        self->directions = sw_py_array(directions, NPY_DOUBLE, 2, (npy_intp[]){self->tables.rows, 2});
        self->aims =
            aims == Py_None ? NULL : sw_py_array(aims, NPY_INT64, 1, (npy_intp[]){self->tables.rows});
        self->taken = sw_allocate(PyTuple_GET_SIZE(self->batch), sizeof *self->taken);
    }
    if (self->directions != NULL && !PyErr_Occurred() && self->taken != NULL && hold_matches(self)) {
        return (PyObject *)self;
    }
    sw_py_raise(self->taken == NULL ? SW_NO_MEMORY : SW_INVALID);
    Py_DECREF(self);
    return NULL;
}

static void step_dealloc(PyObject *object) {
    step_object *self = (step_object *)object;
    release_matches(self);
    sw_free((void *)self->taken);
    Py_XDECREF(self->arguments);
    Py_TYPE(object)->tp_free(object);
}

static sw_status play_match(const step_object *self, Py_ssize_t index, sw_py_call *call) {
    sw_py_learners *one = item(self, index);
    npy_intp row = index * one->count;
    sw_controller others = {sw_py_decide, &(sw_py_controllers){call, one->controllers}};
    sw_report report = sw_py_report_from(&self->tables, row);
    return sw_learners_step(one->learners, self->directions + 2 * row,
                            self->aims == NULL ? NULL : self->aims + row, self->ticks, &others, &report,
                            &call->interrupt);
}

/* Returns whether every match was soon played. */
static bool await_others(step_object *self) {
    Py_ssize_t count = PyTuple_GET_SIZE(self->batch);
    double until = sw_clock_seconds() + PATIENCE_SECONDS;
    while (sw_atomic_load(&self->finished) < count && sw_clock_seconds() < until) {
    }
    return sw_atomic_load(&self->finished) == count;
}

static PyObject *step_play(step_object *self, PyObject *arguments) {
    Py_ssize_t start, count = self->held;
    if (!PyArg_ParseTuple(arguments, "n", &start)) {
        return NULL;
    }
    sw_status status = SW_OK;
    int32_t finished = 0;
    sw_py_call call;
    self->playing++;
    sw_py_release_gil(&call);
    for (Py_ssize_t i = 0; i < count && status == SW_OK && !sw_atomic_load(&self->failed); i++) {
        Py_ssize_t index = (Py_ssize_t)(((size_t)start + i) % count);
        if (!sw_atomic_load(&self->taken[index]) && !sw_atomic_exchange(&self->taken[index], 1)) {
            status = play_match(self, index, &call);
            finished += status == SW_OK;
        }
    }
    sw_atomic_add(&self->finished, finished);
    if (status != SW_OK) {
        sw_atomic_exchange(&self->failed, 1);
    }
    bool complete = start == 0 && status == SW_OK && await_others(self);
    sw_py_acquire_gil(&call);
    if (--self->playing == 0 || complete) {
        release_matches(self);
    }
    if (status == SW_OVER_LIMIT) {
        return PyErr_Format(PyExc_ValueError, "this episode is too large to record; shorten time_limit");
    }
    return complete ? Py_NewRef(Py_True) : sw_py_match_result(status);
}

static PyMethodDef methods[] = {
    {"play", SW_PY_METHOD(step_play), METH_VARARGS,
     "Play the matches that no thread has taken, from this one on. From 0, True if the step is then over."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_step_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Step",
    .tp_basicsize = sizeof(step_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = step_new,
    .tp_dealloc = step_dealloc,
    .tp_methods = methods,
};
