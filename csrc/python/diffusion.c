/* _core.Field: making, changing and saving a scent field. Cells cross as int32 (x, y) pairs. */
#include "python/diffusion.h"

#include "base/memory.h"
#include "python/field_object.h"
#include "python/grid.h"

static PyObject *field_new(PyTypeObject *Py_UNUSED(type), PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"", "", "", "", NULL};
    PyObject *grid_owner;
    float rate, decay;
    int precision;
    const sw_grid *grid;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "Offi", names, &grid_owner, &rate, &decay,
                                     &precision) ||
        (grid = sw_py_grid(grid_owner)) == NULL) {
        return NULL;
    }
    sw_field *field;
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_field_settings settings = {rate, decay, (sw_precision)precision};
    sw_status status = sw_field_create(grid, settings, &call.interrupt, &field);
    sw_py_acquire_gil(&call);
    return status == SW_OK ? sw_py_wrap_field(grid_owner, field) : sw_py_raise(status);
}

static void field_dealloc(field_object *self) {
    sw_field_destroy(self->field);
    Py_XDECREF(self->grid_owner);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *field_copy(field_object *self, PyObject *Py_UNUSED(arguments)) {
    sw_py_call call;
    sw_field *copy;
    if (!begin_work(self, &call) ||
        !end_work(self, &call, sw_field_copy(self->field, &call.interrupt, &copy))) {
        return NULL;
    }
    return sw_py_wrap_field(self->grid_owner, copy);
}

/* Sources and blockers are set and read alike, and deposits are made in the same way. */
typedef struct mark_kind {
    void (*set)(sw_field *, const int32_t *, int32_t, const float *, int);
    void (*get)(const sw_field *, int32_t *, float *);
    float least, most;
} mark_kind;

static const mark_kind SOURCES = {sw_field_set_sources, sw_field_get_sources, -SW_FIELD_MAX_STRENGTH,
                                  SW_FIELD_MAX_STRENGTH};
static const mark_kind DEPOSITS = {NULL, NULL, -SW_FIELD_MAX_STRENGTH, SW_FIELD_MAX_STRENGTH};
static const mark_kind BLOCKERS = {sw_field_set_blockers, sw_field_get_blockers, 0, 1};

/* Works on its own copy of the arguments, since another thread may write to the arrays. */
static sw_status place_marks(field_object *self, const mark_kind *kind, const int32_t *pairs, int32_t count,
                             const float *given, int value_stride, const sw_interrupt *interrupt) {
    SW_TRY(sw_field_reserve(self->field, kind == &SOURCES ? count : 0, kind == &BLOCKERS ? count : 0));
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    float *values = sw_allocate((size_t)count, sizeof *values);
    sw_status status = cells != NULL && values != NULL ? SW_OK : SW_NO_MEMORY;
    for (ptrdiff_t i = 0; status == SW_OK && i < count; i++) {
        cells[i] = sw_grid_floor_cell(self->grid, pairs[2 * i], pairs[2 * i + 1]);
        values[i] = given[i * value_stride];
        status = cells[i] != 0 && values[i] >= kind->least && values[i] <= kind->most ? SW_OK : SW_INVALID;
    }
    if (status == SW_OK && kind->set == NULL) {
        status = sw_field_add(self->field, cells, count, values, value_stride, interrupt);
    } else if (status == SW_OK) {
        kind->set(self->field, cells, count, values, value_stride);
    }
    sw_free(cells);
    sw_free(values);
    return status;
}

static PyObject *set_marks(field_object *self, PyObject *arguments, const mark_kind *kind) {
    PyObject *pair_array, *value_array;
    npy_intp pair_shape[2] = {-1, 2}, value_count = -1;
    const int32_t *pairs;
    const float *values;
    if (!PyArg_ParseTuple(arguments, "OO", &pair_array, &value_array) ||
        (pairs = sw_py_array(pair_array, NPY_INT32, 2, pair_shape)) == NULL ||
        (values = sw_py_array(value_array, NPY_FLOAT32, 1, &value_count)) == NULL) {
        return NULL;
    }
    if (pair_shape[0] > INT32_MAX || (value_count != 1 && value_count != pair_shape[0])) {
        return sw_py_raise(SW_INVALID);
    }
    sw_py_call call;
    if (!begin_work(self, &call) || !end_work(self, &call,
                                              place_marks(self, kind, pairs, (int32_t)pair_shape[0], values,
                                                          value_count != 1, &call.interrupt))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *field_set_sources(field_object *self, PyObject *arguments) {
    return set_marks(self, arguments, &SOURCES);
}

static PyObject *field_add(field_object *self, PyObject *arguments) {
    return set_marks(self, arguments, &DEPOSITS);
}

static PyObject *field_set_blockers(field_object *self, PyObject *arguments) {
    return set_marks(self, arguments, &BLOCKERS);
}

/* The field is claimed. */
static PyObject *get_marks(field_object *self, const mark_kind *kind, npy_intp count) {
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    PyObject *values = cells == NULL ? PyErr_NoMemory() : PyArray_SimpleNew(1, &count, NPY_FLOAT32);
    PyObject *marks = NULL;
    if (values != NULL) {
        kind->get(self->field, cells, PyArray_DATA((PyArrayObject *)values));
        marks = Py_BuildValue("NN", sw_py_cell_pairs(self->grid, cells, count), values);
    }
    sw_free(cells);
    return marks;
}

static PyObject *field_step(field_object *self, PyObject *argument) {
    long long iterations = PyLong_AsLongLong(argument);
    sw_py_call call;
    if (PyErr_Occurred() || !begin_work(self, &call) ||
        !end_work(self, &call, sw_field_step(self->field, iterations, &call.interrupt))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

/* The field is claimed. */
static PyObject *save_scent(field_object *self) {
    PyObject *scent = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)sw_field_state_size(self->field));
    if (scent == NULL) {
        return NULL;
    }
    char *bytes = PyBytes_AS_STRING(scent);
    sw_py_call call;
    sw_py_release_gil(&call);
    bool stopped = sw_field_save(self->field, bytes, &call.interrupt) != SW_OK;
    sw_py_acquire_gil(&call);
    if (stopped) {
        Py_CLEAR(scent);
    }
    return scent;
}

static PyObject *field_save(field_object *self, PyObject *Py_UNUSED(arguments)) {
    if (!claim(self)) {
        return NULL;
    }
    sw_field_summary summary = sw_field_summarize(self->field);
    PyObject *scent = save_scent(self);
    PyObject *sources = scent == NULL ? NULL : get_marks(self, &SOURCES, summary.source_count);
    PyObject *blockers = sources == NULL ? NULL : get_marks(self, &BLOCKERS, summary.blocker_count);
    self->busy = false;
    return Py_BuildValue("NNN", scent, sources, blockers);
}

static PyObject *field_load(field_object *self, PyObject *scent) {
    char *bytes;
    Py_ssize_t size;
    sw_py_call call;
    if (PyBytes_AsStringAndSize(scent, &bytes, &size) < 0 || !begin_work(self, &call) ||
        !end_work(self, &call, sw_field_load(self->field, bytes, (size_t)size, &call.interrupt))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *field_settings(field_object *self, PyObject *Py_UNUSED(arguments)) {
    sw_field_settings settings = sw_field_get_settings(self->field);
    return Py_BuildValue("ffi", settings.rate, settings.decay, (int)settings.precision);
}

static PyObject *field_wide_rows(field_object *self, PyObject *Py_UNUSED(arguments)) {
    if (!claim(self)) {
        return NULL;
    }
    self->busy = false;
    return PyLong_FromLong(sw_field_summarize(self->field).wide_rows);
}

static PyMethodDef methods[] = {
    {"copy", SW_PY_METHOD(field_copy), METH_NOARGS, "An independent twin."},
    {"set_sources", SW_PY_METHOD(field_set_sources), METH_VARARGS, "Cells, and one strength or one each."},
    {"set_blockers", SW_PY_METHOD(field_set_blockers), METH_VARARGS, "Cells, and one transmit or one each."},
    {"add", SW_PY_METHOD(field_add), METH_VARARGS, "Cells, and one amount or one each."},
    {"step", SW_PY_METHOD(field_step), METH_O, "Runs this many iterations."},
    {"values", SW_PY_METHOD(sw_py_field_values), METH_NOARGS, "The scent, as float32."},
    {"log_values", SW_PY_METHOD(sw_py_field_log_values), METH_NOARGS, "The natural logarithm of its size."},
    {"sign", SW_PY_METHOD(sw_py_field_sign), METH_NOARGS, "Its sign."},
    {"climb", SW_PY_METHOD(sw_py_field_climb), METH_VARARGS, "The cells from (x, y) up to a peak."},
    {"save", SW_PY_METHOD(field_save), METH_NOARGS, "The arguments of load, set_sources and set_blockers."},
    {"load", SW_PY_METHOD(field_load), METH_O, "Replaces the scent with saved bytes."},
    {"settings", SW_PY_METHOD(field_settings), METH_NOARGS, "The rate, decay and precision."},
    {"wide_rows", SW_PY_METHOD(field_wide_rows), METH_NOARGS, "How many rows are in the wide form now."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject field_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Field",
    .tp_doc = "A scent field, from a grid, a rate, a decay and the number of a precision.",
    .tp_basicsize = sizeof(field_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = field_new,
    .tp_dealloc = (destructor)field_dealloc,
    .tp_methods = methods,
};

PyObject *sw_py_wrap_field(PyObject *grid, sw_field *field) {
    const sw_grid *terrain = sw_py_grid(grid);
    field_object *self = terrain == NULL ? NULL : (field_object *)field_type.tp_alloc(&field_type, 0);
    if (self == NULL) {
        sw_field_destroy(field);
        return NULL;
    }
    self->grid_owner = Py_NewRef(grid);
    self->grid = terrain;
    self->field = field;
    return (PyObject *)self;
}

int sw_py_add_diffusion(PyObject *module) {
    return PyModule_AddType(module, &field_type);
}
