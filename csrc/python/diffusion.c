/* _core.Field: a scent field. Cells cross this boundary as int32 (x, y) pairs. */
#include "python/diffusion.h"

#include "base/memory.h"
#include "python/grid.h"

#include <float.h>
#include <math.h>

#define LN_2 0.693147180559945309
#define CLIMB_CHECK_STEPS 65536

typedef struct field_object {
    PyObject_HEAD
    PyObject *grid_owner;
    const sw_grid *grid;
    sw_field *field;
    bool busy;
} field_object;

static bool claim(field_object *self) {
    return sw_py_claim(&self->busy, "field");
}

/* Claims the field and releases the GIL, until end_work. */
static bool begin_work(field_object *self, sw_py_call *call) {
    if (!claim(self)) {
        return false;
    }
    sw_py_release_gil(call);
    return true;
}

/* False, with an exception set, unless the work ended with SW_OK. */
static bool end_work(field_object *self, sw_py_call *call, sw_status status) {
    sw_py_acquire_gil(call);
    self->busy = false;
    if (status != SW_OK) {
        sw_py_raise(status);
    }
    return status == SW_OK;
}

static bool interrupted_after(int32_t row, const sw_interrupt *interrupt) {
    return row % 16 == 15 && sw_interrupted(interrupt);
}

/* The cell at (x, y), or -1 unless that is floor. */
static int32_t floor_cell(const sw_grid *grid, int32_t x, int32_t y) {
    bool inside = x >= 0 && x < grid->width && y >= 0 && y < grid->height;
    return inside && (grid->terrain[sw_grid_cell(grid, x, y)] & SW_PASSABLE) ? sw_grid_cell(grid, x, y) : -1;
}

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

/* Sources and blockers are set and read alike. */
typedef struct mark_kind {
    void (*set)(sw_field *, const int32_t *, int32_t, const float *, int);
    void (*get)(const sw_field *, int32_t *, float *);
    float least, most;
    bool is_source;
} mark_kind;

static const mark_kind SOURCES = {sw_field_set_sources, sw_field_get_sources, -SW_FIELD_MAX_STRENGTH,
                                  SW_FIELD_MAX_STRENGTH, true};
static const mark_kind BLOCKERS = {sw_field_set_blockers, sw_field_get_blockers, 0, 1, false};

/* Works on its own copy of the arguments, since another thread may write to the arrays. */
static sw_status place_marks(field_object *self, const mark_kind *kind, const int32_t *pairs, int32_t count,
                             const float *given, int value_stride) {
    SW_TRY(sw_field_reserve(self->field, kind->is_source ? count : 0, kind->is_source ? 0 : count));
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    float *values = sw_allocate((size_t)count, sizeof *values);
    sw_status status = cells != NULL && values != NULL ? SW_OK : SW_NO_MEMORY;
    for (ptrdiff_t i = 0; status == SW_OK && i < count; i++) {
        cells[i] = floor_cell(self->grid, pairs[2 * i], pairs[2 * i + 1]);
        values[i] = given[i * value_stride];
        status = cells[i] >= 0 && values[i] >= kind->least && values[i] <= kind->most ? SW_OK : SW_INVALID;
    }
    if (status == SW_OK) {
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
    if (!begin_work(self, &call) ||
        !end_work(self, &call,
                  place_marks(self, kind, pairs, (int32_t)pair_shape[0], values, value_count != 1))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *field_set_sources(field_object *self, PyObject *arguments) {
    return set_marks(self, arguments, &SOURCES);
}

static PyObject *field_set_blockers(field_object *self, PyObject *arguments) {
    return set_marks(self, arguments, &BLOCKERS);
}

/* Turns the `count` cells at the start of an array into the (x, y) pairs that fill it. */
static void spread_into_pairs(const sw_grid *grid, int32_t *cells, ptrdiff_t count) {
    for (ptrdiff_t i = count - 1; i >= 0; i--) {
        int32_t cell = cells[i];
        cells[2 * i] = sw_grid_x(grid, cell);
        cells[2 * i + 1] = sw_grid_y(grid, cell);
    }
}

/* The field is claimed. */
static PyObject *get_marks(field_object *self, const mark_kind *kind, npy_intp count) {
    PyObject *pairs = PyArray_SimpleNew(2, ((npy_intp[]){count, 2}), NPY_INT32);
    PyObject *values = pairs == NULL ? NULL : PyArray_SimpleNew(1, &count, NPY_FLOAT32);
    if (values == NULL) {
        Py_XDECREF(pairs);
        return NULL;
    }
    int32_t *cells = PyArray_DATA((PyArrayObject *)pairs);
    kind->get(self->field, cells, PyArray_DATA((PyArrayObject *)values));
    spread_into_pairs(self->grid, cells, count);
    return Py_BuildValue("NN", pairs, values);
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

typedef void (*row_writer)(const sw_scent *scent, int32_t count, void *row);

static void write_values(const sw_scent *scent, int32_t count, void *row) {
    for (int32_t x = 0; x < count; x++) {
        int32_t exponent = scent[x].exponent;
        uint32_t bits = exponent < FLT_MIN_EXP - 1 ? 0 : (uint32_t)(exponent + 127) << 23;
        float power;
        memcpy(&power, &bits, sizeof power);
        ((float *)row)[x] = scent[x].fraction * power + 0.0F; /* the sum turns −0 into 0 */
    }
}

static void write_log_values(const sw_scent *scent, int32_t count, void *row) {
    for (int32_t x = 0; x < count; x++) {
        double size = fabsf(scent[x].fraction);
        ((double *)row)[x] = size == 0 ? -INFINITY : log(size) + scent[x].exponent * LN_2;
    }
}

static void write_signs(const sw_scent *scent, int32_t count, void *row) {
    for (int32_t x = 0; x < count; x++) {
        ((int8_t *)row)[x] = (int8_t)((scent[x].fraction > 0) - (scent[x].fraction < 0));
    }
}

static sw_status write_rows(field_object *self, row_writer write, PyArrayObject *array,
                            const sw_interrupt *interrupt) {
    sw_scent *scent = sw_allocate((size_t)self->grid->width, sizeof *scent);
    sw_status status = scent == NULL ? SW_NO_MEMORY : SW_OK;
    for (int32_t y = 0; status == SW_OK && y < self->grid->height; y++) {
        sw_field_read_row(self->field, y, scent);
        write(scent, self->grid->width, PyArray_GETPTR1(array, y));
        status = interrupted_after(y, interrupt) ? SW_INTERRUPTED : SW_OK;
    }
    sw_free(scent);
    return status;
}

static PyObject *read_map(field_object *self, int type, row_writer write) {
    PyObject *array = PyArray_SimpleNew(2, ((npy_intp[]){self->grid->height, self->grid->width}), type);
    sw_py_call call;
    if (array == NULL || !begin_work(self, &call) ||
        !end_work(self, &call, write_rows(self, write, (PyArrayObject *)array, &call.interrupt))) {
        Py_CLEAR(array);
    }
    return array;
}

static PyObject *field_values(field_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_map(self, NPY_FLOAT32, write_values);
}

static PyObject *field_log_values(field_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_map(self, NPY_FLOAT64, write_log_values);
}

static PyObject *field_sign(field_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_map(self, NPY_INT8, write_signs);
}

typedef struct trail {
    int32_t *cells;
    size_t count, room;
} trail;

/* Every step is to stronger scent, so no cell comes twice. */
static sw_status climb(field_object *self, int32_t cell, trail *route, const sw_interrupt *interrupt) {
    for (int direction = 0; direction >= 0;) {
        if (route->count == route->room) {
            route->room = 2 * route->room + 256;
            int32_t *grown = sw_allocate(route->room, sizeof *grown);
            if (grown == NULL) {
                return SW_NO_MEMORY;
            }
            for (size_t i = 0; i < route->count; i++) {
                grown[i] = route->cells[i];
            }
            sw_free(route->cells);
            route->cells = grown;
        }
        route->cells[route->count++] = cell;
        if (route->count % CLIMB_CHECK_STEPS == 0 && sw_interrupted(interrupt)) {
            return SW_INTERRUPTED;
        }
        direction = sw_field_uphill(self->field, cell);
        cell += direction < 0 ? 0 : self->grid->step[direction];
    }
    return SW_OK;
}

static PyObject *field_climb(field_object *self, PyObject *arguments) {
    int x, y;
    if (!PyArg_ParseTuple(arguments, "ii", &x, &y)) {
        return NULL;
    }
    int32_t start = floor_cell(self->grid, x, y);
    if (start < 0) {
        return sw_py_raise(SW_INVALID);
    }
    trail route = {0};
    sw_py_call call;
    PyObject *pairs = NULL;
    if (begin_work(self, &call) && end_work(self, &call, climb(self, start, &route, &call.interrupt))) {
        pairs = PyArray_SimpleNew(2, ((npy_intp[]){(npy_intp)route.count, 2}), NPY_INT32);
    }
    if (pairs != NULL) {
        int32_t *cells = PyArray_DATA((PyArrayObject *)pairs);
        memcpy(cells, route.cells, route.count * sizeof *cells);
        spread_into_pairs(self->grid, cells, (ptrdiff_t)route.count);
    }
    sw_free(route.cells);
    return pairs;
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
    bool stopped = false;
    for (int32_t y = 0; !stopped && y < self->grid->height; y++) {
        sw_field_save_row(self->field, y, bytes);
        stopped = interrupted_after(y, &call.interrupt);
    }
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
    PyObject *state = blockers == NULL ? NULL : PyTuple_Pack(3, scent, sources, blockers);
    self->busy = false;
    Py_XDECREF(scent);
    Py_XDECREF(sources);
    Py_XDECREF(blockers);
    return state;
}

static sw_status load_scent(sw_field *field, const char *bytes, size_t size, const sw_interrupt *interrupt) {
    SW_TRY(sw_field_map_memory(field, interrupt));
    return sw_field_load(field, bytes, size);
}

static PyObject *field_load(field_object *self, PyObject *scent) {
    char *bytes;
    Py_ssize_t size;
    sw_py_call call;
    if (PyBytes_AsStringAndSize(scent, &bytes, &size) < 0 || !begin_work(self, &call) ||
        !end_work(self, &call, load_scent(self->field, bytes, (size_t)size, &call.interrupt))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *field_settings(field_object *self, PyObject *Py_UNUSED(arguments)) {
    sw_field_settings settings = sw_field_get_settings(self->field);
    return Py_BuildValue("ffi", settings.rate, settings.decay, (int)settings.precision);
}

static PyObject *field_is_wide(field_object *self, PyObject *Py_UNUSED(arguments)) {
    if (!claim(self)) {
        return NULL;
    }
    self->busy = false;
    return PyBool_FromLong(sw_field_summarize(self->field).wide);
}

static PyMethodDef methods[] = {
    {"copy", SW_PY_METHOD(field_copy), METH_NOARGS, "An independent twin."},
    {"set_sources", SW_PY_METHOD(field_set_sources), METH_VARARGS, "Cells, and one strength or one each."},
    {"set_blockers", SW_PY_METHOD(field_set_blockers), METH_VARARGS, "Cells, and one transmit or one each."},
    {"step", SW_PY_METHOD(field_step), METH_O, "Runs this many iterations."},
    {"values", SW_PY_METHOD(field_values), METH_NOARGS, "The scent, as float32."},
    {"log_values", SW_PY_METHOD(field_log_values), METH_NOARGS, "The natural logarithm of its size."},
    {"sign", SW_PY_METHOD(field_sign), METH_NOARGS, "Its sign."},
    {"climb", SW_PY_METHOD(field_climb), METH_VARARGS, "The cells from (x, y) up to a peak."},
    {"save", SW_PY_METHOD(field_save), METH_NOARGS, "The arguments of load, set_sources and set_blockers."},
    {"load", SW_PY_METHOD(field_load), METH_O, "Replaces the scent with saved bytes."},
    {"settings", SW_PY_METHOD(field_settings), METH_NOARGS, "The rate, decay and precision."},
    {"is_wide", SW_PY_METHOD(field_is_wide), METH_NOARGS, "Whether it is in the wide form now."},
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
