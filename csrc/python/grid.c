/* _core.Grid: terrain in the form that the kernels read. */
#include "python/grid.h"

#include "base/memory.h"
#include "grid/field_of_view.h"
#include "grid/sight.h"

static PyObject *grid_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"", "", "", NULL};
    PyObject *passable_array, *transparent_array, *cost_array;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OOO", names, &passable_array, &transparent_array,
                                     &cost_array)) {
        return NULL;
    }
    npy_intp shape[2] = {-1, -1};
    const uint8_t *passable, *transparent;
    const double *cost = NULL;
    if ((passable = sw_py_array(passable_array, NPY_BOOL, 2, shape)) == NULL ||
        (transparent = sw_py_array(transparent_array, NPY_BOOL, 2, shape)) == NULL ||
        (cost_array != Py_None && (cost = sw_py_array(cost_array, NPY_FLOAT64, 2, shape)) == NULL)) {
        return NULL;
    }
    if (shape[0] > SW_GRID_MAX_SIDE || shape[1] > SW_GRID_MAX_SIDE) {
        return sw_py_raise(SW_OVER_LIMIT);
    }
    sw_py_grid_object *self = (sw_py_grid_object *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    if ((self->family = sw_allocate(1, sizeof *self->family)) == NULL) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    self->family->members = 1;
    self->edition.number = self->family->editions = 1;
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_grid_create((int32_t)shape[1], (int32_t)shape[0], passable, transparent, cost,
                                      &call.interrupt, &self->edition.grid);
    sw_py_acquire_gil(&call);
    self->grid = self->edition.grid;
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_raise(status);
    }
    return (PyObject *)self;
}

static void leave_family(sw_py_family *family, sw_edition *edition) {
    if (--family->members > 0) {
        if (edition->number > 1 && family->spare_count < SW_PY_SPARE_EDITIONS) {
            family->spares[family->spare_count++] = *edition;
            *edition = (sw_edition){0};
        }
        return;
    }
    for (int i = 0; i < family->idle_count; i++) {
        sw_search_destroy(family->idle[i]);
    }
    for (int i = 0; i < family->spare_count; i++) {
        sw_edition_clear(&family->spares[i]);
    }
    sw_free(family);
}

static void grid_dealloc(sw_py_grid_object *self) {
    if (self->family != NULL) {
        leave_family(self->family, &self->edition);
    }
    sw_edition_clear(&self->edition);
    sw_free(self->completed.region);
    sw_landmarks_destroy(self->landmarks);
    Py_TYPE(self)->tp_free(self);
}

/* Ends the building of something that a grid keeps. Two threads may both build it, and the second to finish
 * drops its own. */
static bool built(sw_py_call *call, sw_status status) {
    sw_py_acquire_gil(call);
    if (status != SW_OK) {
        sw_py_raise(status);
    }
    return status == SW_OK;
}

static bool ensure_regions(sw_py_grid_object *self) {
    if (self->grid->region != NULL) {
        return true;
    }
    sw_grid completed = *self->grid;
    sw_py_call call;
    sw_py_release_gil(&call);
    bool done = built(&call, sw_grid_find_regions(&completed, &call.interrupt));
    if (done && self->grid->region == NULL) {
        self->completed = completed;
        self->grid = &self->completed;
    } else {
        sw_free(completed.region);
    }
    return done;
}

bool sw_py_ensure_jumps(sw_py_grid_object *self) {
    self->family->uses_jumps = true;
    if (self->edition.jumps != NULL) {
        return true;
    }
    sw_jumps *jumps;
    sw_py_call call;
    sw_py_release_gil(&call);
    bool done = built(&call, sw_jumps_create(self->edition.grid, &call.interrupt, &jumps));
    if (self->edition.jumps == NULL) {
        self->edition.jumps = jumps;
    } else {
        sw_free(jumps);
    }
    return done;
}

static bool ensure_landmarks(sw_py_grid_object *self) {
    if (self->landmarks != NULL) {
        return true;
    }
    const sw_grid *grid = self->grid;
    sw_landmarks *landmarks;
    sw_py_call call;
    sw_py_release_gil(&call);
    bool done = built(&call, sw_landmarks_create(grid, &call.interrupt, &landmarks));
    if (self->landmarks == NULL) {
        self->landmarks = landmarks;
    } else {
        sw_landmarks_destroy(landmarks);
    }
    return done;
}

static PyObject *grid_visible(sw_py_grid_object *self, PyObject *arguments) {
    float ax, ay, bx, by;
    if (!PyArg_ParseTuple(arguments, "ffff", &ax, &ay, &bx, &by)) {
        return NULL;
    }
    return PyBool_FromLong(sw_line_is_clear(self->grid, ax, ay, bx, by, SW_TRANSPARENT));
}

static PyObject *grid_regions(sw_py_grid_object *self, PyObject *Py_UNUSED(arguments)) {
    const sw_grid *grid = sw_py_grid((PyObject *)self);
    if (grid == NULL) {
        return NULL;
    }
    npy_intp shape[2] = {grid->height, grid->width};
    PyObject *result = PyArray_SimpleNew(2, shape, NPY_INT32);
    for (int32_t y = 0; result != NULL && y < grid->height; y++) {
        memcpy(PyArray_GETPTR1((PyArrayObject *)result, y), grid->region + sw_grid_cell(grid, 0, y),
               (size_t)grid->width * sizeof *grid->region);
    }
    return result;
}

static PyObject *grid_layers(sw_py_grid_object *self, PyObject *Py_UNUSED(arguments)) {
    const sw_grid *grid = self->grid;
    npy_intp shape[2] = {grid->height, grid->width};
    PyObject *passable = PyArray_SimpleNew(2, shape, NPY_BOOL);
    PyObject *transparent = passable == NULL ? NULL : PyArray_SimpleNew(2, shape, NPY_BOOL);
    PyObject *cost = transparent == NULL || grid->cost == NULL ? Py_NewRef(Py_None)
                                                               : PyArray_SimpleNew(2, shape, NPY_FLOAT64);
    for (int32_t y = 0, width = grid->width; transparent != NULL && cost != NULL && y < grid->height; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y);
        uint8_t *floor = PyArray_GETPTR1((PyArrayObject *)passable, y);
        uint8_t *clear = PyArray_GETPTR1((PyArrayObject *)transparent, y);
        for (int32_t x = 0; x < width; x++) {
            floor[x] = (terrain[x] & SW_PASSABLE) != 0;
            clear[x] = (terrain[x] & SW_TRANSPARENT) != 0;
        }
        if (grid->cost != NULL) {
            memcpy(PyArray_GETPTR1((PyArrayObject *)cost, y), grid->cost + sw_grid_cell(grid, 0, y),
                   (size_t)width * sizeof *grid->cost);
        }
    }
    return Py_BuildValue("NNN", passable, transparent, cost);
}

static PyObject *grid_field_of_view(sw_py_grid_object *self, PyObject *arguments) {
    PyObject *pair;
    double radius;
    if (!PyArg_ParseTuple(arguments, "Od", &pair, &radius)) {
        return NULL;
    }
    const sw_grid *grid = self->grid;
    int32_t origin = sw_py_plain_cell(grid, pair);
    if (origin == 0 || !(radius >= 0)) {
        Py_RETURN_NONE;
    }
    PyObject *seen = PyArray_ZEROS(2, ((npy_intp[]){grid->height, grid->width}), NPY_BOOL, 0);
    if (seen == NULL) {
        return NULL;
    }
    uint8_t *flags = PyArray_DATA((PyArrayObject *)seen);
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_field_of_view(grid, origin, radius, &call.interrupt, flags);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(seen);
        return sw_py_raise(status);
    }
    return seen;
}

static PyObject *grid_prepare(sw_py_grid_object *self, PyObject *Py_UNUSED(arguments)) {
    const sw_grid *grid = sw_py_grid((PyObject *)self);
    bool ready =
        grid != NULL && (sw_grid_is_uniform(grid) ? sw_py_ensure_jumps(self) : ensure_landmarks(self));
    return ready ? Py_NewRef(Py_None) : NULL;
}

static PyObject *grid_is_uniform(sw_py_grid_object *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(sw_grid_is_uniform(self->grid));
}

static PyGetSetDef properties[] = {
    {"uniform", (getter)grid_is_uniform, NULL, "Whether all floor costs the same.", NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

static PyMethodDef methods[] = {
    {"visible", SW_PY_METHOD(grid_visible), METH_VARARGS, "Whether two positions see each other."},
    {"regions", SW_PY_METHOD(grid_regions), METH_NOARGS, "Region numbers, 0 where impassable."},
    {"layers", SW_PY_METHOD(grid_layers), METH_NOARGS,
     "New arrays of passable, transparent and cost (or None)."},
    {"field_of_view", SW_PY_METHOD(grid_field_of_view), METH_VARARGS,
     "What a cell sees within a radius; None unless the cell is a plain pair and the radius at least 0."},
    {"prepare", SW_PY_METHOD(grid_prepare), METH_NOARGS,
     "Build the jump table, or with costs the landmarks."},
    {"edited", SW_PY_METHOD(sw_py_grid_edited), METH_VARARGS, "A new grid with these cells changed."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject grid_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Grid",
    .tp_doc = "Constant terrain, from arrays of passable, transparent and cost (or None).",
    .tp_basicsize = sizeof(sw_py_grid_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = grid_new,
    .tp_dealloc = (destructor)grid_dealloc,
    .tp_methods = methods,
    .tp_getset = properties,
};

const sw_grid *sw_py_grid_as_it_is(PyObject *object) {
    if (!Py_IS_TYPE(object, &grid_type)) {
        PyErr_Format(PyExc_TypeError, "expected a core grid, not %s", Py_TYPE(object)->tp_name);
        return NULL;
    }
    return ((sw_py_grid_object *)object)->grid;
}

const sw_grid *sw_py_grid(PyObject *object) {
    sw_py_grid_object *self = (sw_py_grid_object *)object;
    return sw_py_grid_as_it_is(object) != NULL && ensure_regions(self) ? self->grid : NULL;
}

/* A Python or NumPy integer, or -1. No user code runs, so a list cannot change while it is read. */
static long coordinate(PyObject *number) {
    if (PyArray_CheckAnyScalarExact(number) && PyArray_IsScalar(number, Integer)) {
        Py_ssize_t value = PyNumber_AsSsize_t(number, NULL);
        PyErr_Clear();
        return value >= 0 && value < SW_GRID_MAX_SIDE ? (long)value : -1;
    }
    int overflow;
    return PyLong_CheckExact(number) ? PyLong_AsLongAndOverflow(number, &overflow) : -1;
}

int32_t sw_py_plain_cell(const sw_grid *grid, PyObject *pair) {
    if ((PyTuple_CheckExact(pair) || PyList_CheckExact(pair)) && PySequence_Fast_GET_SIZE(pair) == 2) {
        PyObject **items = PySequence_Fast_ITEMS(pair);
        return sw_grid_map_cell(grid, coordinate(items[0]), coordinate(items[1]));
    }
    return 0;
}

PyObject *sw_py_cell_pairs(const sw_grid *grid, const int32_t *cells, npy_intp count) {
    PyObject *array = PyArray_SimpleNew(2, ((npy_intp[]){count, 2}), NPY_INT32);
    if (array == NULL) {
        return NULL;
    }
    int32_t *pairs = PyArray_DATA((PyArrayObject *)array);
    const sw_grid local = *grid; /* a copy, which the stores below cannot alias */
    for (npy_intp i = 0; i < count; i++) {
        int32_t cell = cells[i];
        pairs[2 * i] = sw_grid_x(&local, cell);
        pairs[2 * i + 1] = sw_grid_y(&local, cell);
    }
    return array;
}

int sw_py_add_grid(PyObject *module) {
    return PyModule_AddType(module, &grid_type);
}
