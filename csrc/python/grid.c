/* _core.Grid: terrain in the form that the kernels read. */
#include "python/grid.h"

#include "base/memory.h"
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
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_grid_create((int32_t)shape[1], (int32_t)shape[0], passable, transparent, cost,
                                      &call.interrupt, &self->grid);
    sw_py_acquire_gil(&call);
    if (status != SW_OK) {
        Py_DECREF(self);
        return sw_py_raise(status);
    }
    return (PyObject *)self;
}

static void grid_dealloc(sw_py_grid_object *self) {
    for (int i = 0; i < self->idle_count; i++) {
        sw_search_destroy(self->idle[i]);
    }
    sw_free(self->jumps);
    sw_grid_destroy(self->grid);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *grid_visible(sw_py_grid_object *self, PyObject *arguments) {
    float ax, ay, bx, by;
    if (!PyArg_ParseTuple(arguments, "ffff", &ax, &ay, &bx, &by)) {
        return NULL;
    }
    return PyBool_FromLong(sw_line_is_clear(self->grid, ax, ay, bx, by, SW_TRANSPARENT));
}

static PyObject *grid_regions(sw_py_grid_object *self, PyObject *Py_UNUSED(arguments)) {
    const sw_grid *grid = self->grid;
    npy_intp shape[2] = {grid->height, grid->width};
    PyObject *result = PyArray_SimpleNew(2, shape, NPY_INT32);
    for (int32_t y = 0; result != NULL && y < grid->height; y++) {
        memcpy(PyArray_GETPTR1((PyArrayObject *)result, y), grid->region + sw_grid_cell(grid, 0, y),
               (size_t)grid->width * sizeof *grid->region);
    }
    return result;
}

static PyObject *grid_is_uniform(sw_py_grid_object *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->grid->min_cost == self->grid->max_cost);
}

static PyGetSetDef properties[] = {
    {"uniform", (getter)grid_is_uniform, NULL, "Whether all floor costs the same.", NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

static PyMethodDef methods[] = {
    {"visible", SW_PY_METHOD(grid_visible), METH_VARARGS, "Whether two positions see each other."},
    {"regions", SW_PY_METHOD(grid_regions), METH_NOARGS, "Region numbers, 0 where impassable."},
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

const sw_grid *sw_py_grid(PyObject *object) {
    if (!Py_IS_TYPE(object, &grid_type)) {
        PyErr_Format(PyExc_TypeError, "expected a core grid, not %s", Py_TYPE(object)->tp_name);
        return NULL;
    }
    return ((sw_py_grid_object *)object)->grid;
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
