/* The type _core.Pilot. Its methods return None for an argument that the Python layer must first convert or
 * refuse, which spares the usual case those checks. */
#include "python/controller.h"

#include "base/memory.h"
#include "python/grid.h"

#include <string.h>

#define MAX_STATE 65536

static size_t memory_size(const sw_pilot *pilot) {
    return sizeof(sw_pilot_memory) + (size_t)pilot->members * (2 + (size_t)pilot->width) * sizeof(double);
}

static PyObject *pilot_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *grid;
    int members, every, width, wide;
    if (!PyArg_ParseTuple(arguments, "Oiiip", &grid, &members, &every, &width, &wide)) {
        return NULL;
    }
    const sw_grid *terrain = sw_py_grid(grid);
    if (terrain == NULL || members < 0 || members > SW_MAX_AGENTS || every < 1 || width < 0 ||
        width > MAX_STATE) {
        return sw_py_raise(SW_INVALID);
    }
    sw_py_pilot *self = (sw_py_pilot *)type->tp_alloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->grid = Py_NewRef(grid);
    self->wide = wide;
    sw_pilot *pilot = &self->pilot;
    *pilot = (sw_pilot){.navigator.grid = terrain, .members = members, .every = every, .width = width};
    pilot->memory = sw_allocate(memory_size(pilot), 1);
    if (pilot->memory == NULL) {
        Py_DECREF(self);
        return sw_py_raise(SW_NO_MEMORY);
    }
    return (PyObject *)self;
}

static void pilot_dealloc(PyObject *object) {
    sw_py_pilot *self = (sw_py_pilot *)object;
    sw_navigator_clear(&self->pilot.navigator);
    sw_view_clear(&self->pilot.view);
    sw_free(self->pilot.memory);
    for (int i = 0; i < SW_FILLED_COUNT; i++) {
        Py_XDECREF(self->arrays[i]);
    }
    Py_XDECREF(self->constants);
    Py_XDECREF(self->grid);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *pilot_attach(sw_py_pilot *self, PyObject *arguments) {
    unsigned long long address;
    PyObject *given[4];
    if (!PyArg_ParseTuple(arguments, "KOOOO", &address, &given[0], &given[1], &given[2], &given[3])) {
        return NULL;
    }
    if (self->constants != NULL) {
        return sw_py_raise(SW_INVALID);
    }
    static const int types[4] = {NPY_DOUBLE, NPY_BOOL, NPY_BOOL, NPY_DOUBLE};
    const sw_grid *grid = self->pilot.navigator.grid;
    sw_array *arrays = self->pilot.view.arrays;
    for (int i = 0; i < 4; i++) {
        npy_intp shape[2] = {i == 0 ? -1 : grid->height, i == 0 ? 1 : grid->width};
        void *data = sw_py_array(given[i], types[i], i == 0 ? 1 : 2, shape);
        if (data == NULL) {
            return NULL;
        }
        arrays[SW_VIEW_PARAMETERS + i] = (sw_array){data, shape[0], shape[1]};
    }
    arrays[SW_VIEW_TICK] = (sw_array){&self->pilot.tick, 1, 1};
    self->constants = Py_NewRef(arguments);
    self->compiled = (void (*)(sw_pilot *))(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    Py_RETURN_NONE;
}

static PyObject *pilot_reset(sw_py_pilot *self, PyObject *arguments) {
    unsigned long long random;
    if (!PyArg_ParseTuple(arguments, "K", &random)) {
        return NULL;
    }
    memset(self->pilot.memory, 0, memory_size(&self->pilot));
    self->pilot.memory->random.state = random;
    Py_RETURN_NONE;
}

static PyObject *pilot_save(sw_py_pilot *self, PyObject *Py_UNUSED(arguments)) {
    return PyBytes_FromStringAndSize((const char *)self->pilot.memory, (Py_ssize_t)memory_size(&self->pilot));
}

static PyObject *pilot_load(sw_py_pilot *self, PyObject *bytes) {
    if (!PyBytes_Check(bytes) || (size_t)PyBytes_GET_SIZE(bytes) != memory_size(&self->pilot)) {
        return sw_py_raise(SW_INVALID);
    }
    memcpy(self->pilot.memory, PyBytes_AS_STRING(bytes), memory_size(&self->pilot));
    Py_RETURN_NONE;
}

const sw_squad *sw_py_pilot_squad(PyObject *object) {
    if (!PyObject_TypeCheck(object, &sw_py_pilot_type) ||
        ((sw_py_pilot *)object)->caller != PyThreadState_Get()) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a view's methods work only while its strategy is being called, and in that thread");
        return NULL;
    }
    return ((sw_py_pilot *)object)->pilot.squad;
}

static bool is_called(sw_py_pilot *self) {
    return sw_py_pilot_squad((PyObject *)self) != NULL;
}

/* The data of a plain array of doubles that has this shape, or else NULL with no exception. */
static const double *doubles(PyObject *object, int dimensions, npy_intp *shape) {
    const double *data =
        PyArray_CheckExact(object) ? sw_py_array(object, NPY_DOUBLE, dimensions, shape) : NULL;
    PyErr_Clear();
    return data;
}

/* The same for (x, y) pairs, or one pair. */
static const double *pairs(PyObject *object, int64_t *count) {
    bool one = PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) == 1;
    npy_intp shape[2] = {one ? 1 : -1, 2};
    const double *data = doubles(object, 2 - one, shape + one);
    *count = shape[0];
    return data;
}

/* Takes over `result`, and gives it back if all went well. */
static PyObject *answer(int32_t status, PyObject *result) {
    if (status == SW_OK) {
        return result;
    }
    Py_DECREF(result);
    return status == SW_INVALID ? Py_NewRef(Py_None) : sw_py_raise((sw_status)status);
}

typedef int32_t (*route_request)(sw_pilot *pilot, const double *positions, int64_t count, double *out);

static PyObject *ask_navigator(sw_py_pilot *self, route_request request, PyObject *argument, npy_intp rows,
                               npy_intp columns) {
    int64_t count;
    const double *positions = pairs(argument, &count);
    if (positions == NULL) {
        Py_RETURN_NONE;
    }
    PyObject *result = PyArray_SimpleNew(2, ((npy_intp[]){rows, columns}), NPY_DOUBLE);
    if (result == NULL) {
        return NULL;
    }
    /* A signal handler may run meanwhile, and must not come back in. */
    PyThreadState *caller = self->caller;
    self->caller = NULL;
    sw_py_call call;
    sw_py_release_gil(&call);
    self->pilot.navigator.interrupt = &call.interrupt;
    int32_t status = request(&self->pilot, positions, count, PyArray_DATA((PyArrayObject *)result));
    self->pilot.navigator.interrupt = NULL;
    sw_py_acquire_gil(&call);
    self->caller = caller;
    return answer(status, result);
}

static PyObject *pilot_toward(sw_py_pilot *self, PyObject *goals) {
    return is_called(self) ? ask_navigator(self, sw_pilot_toward, goals, self->pilot.squad->state->alive, 2)
                           : NULL;
}

static PyObject *pilot_distances(sw_py_pilot *self, PyObject *positions) {
    const sw_grid *grid = self->pilot.navigator.grid;
    return is_called(self) ? ask_navigator(self, sw_pilot_distances, positions, grid->height, grid->width)
                           : NULL;
}

static PyObject *pilot_visible(sw_py_pilot *self, PyObject *arguments) {
    PyObject *first, *second;
    if (!PyArg_ParseTuple(arguments, "OO", &first, &second) || !is_called(self)) {
        return NULL;
    }
    const double *a = doubles(first, 1, (npy_intp[]){2}), *b = doubles(second, 1, (npy_intp[]){2});
    int32_t visible = a == NULL || b == NULL ? -1 : sw_pilot_visible(&self->pilot, a, b);
    return visible < 0 ? Py_NewRef(Py_None) : PyBool_FromLong(visible);
}

static PyObject *pilot_random(sw_py_pilot *self, PyObject *Py_UNUSED(arguments)) {
    return is_called(self) ? PyFloat_FromDouble(sw_pilot_random(&self->pilot)) : NULL;
}

static PyObject *pilot_is_recording(sw_py_pilot *self, PyObject *Py_UNUSED(arguments)) {
    return is_called(self) ? PyBool_FromLong(sw_pilot_is_recording(&self->pilot)) : NULL;
}

static PyObject *pilot_draw_line(sw_py_pilot *self, PyObject *argument) {
    if (!is_called(self)) {
        return NULL;
    }
    int64_t count;
    const double *points = pairs(argument, &count);
    return answer(points == NULL ? SW_INVALID : sw_pilot_draw_line(&self->pilot, points, count),
                  Py_NewRef(Py_True));
}

static PyObject *pilot_draw_field(sw_py_pilot *self, PyObject *argument) {
    if (!is_called(self)) {
        return NULL;
    }
    npy_intp shape[2] = {-1, -1};
    const double *values = doubles(argument, 2, shape);
    return answer(values == NULL ? SW_INVALID : sw_pilot_draw_field(&self->pilot, values, shape[0], shape[1]),
                  Py_NewRef(Py_True));
}

static PyObject *pilot_submit(sw_py_pilot *self, PyObject *arguments) {
    PyObject *direction_array, *state_array;
    if (!PyArg_ParseTuple(arguments, "OO", &direction_array, &state_array) || !is_called(self)) {
        return NULL;
    }
    const sw_array *kept = &self->pilot.view.arrays[SW_VIEW_STATE];
    npy_intp shape[2] = {-1, -1};
    const double *directions = doubles(direction_array, 2, shape);
    if (kept->columns > 0) {
        const double *state = doubles(state_array, 2, (npy_intp[]){kept->rows, kept->columns});
        if (state == NULL) {
            Py_RETURN_NONE;
        }
        memcpy(kept->data, state, (size_t)(kept->rows * kept->columns) * sizeof *state);
    }
    return answer(directions == NULL ? SW_INVALID
                                     : sw_pilot_submit(&self->pilot, directions, shape[0], shape[1]),
                  Py_NewRef(Py_True));
}

static PyMethodDef methods[] = {
    {"attach", SW_PY_METHOD(pilot_attach), METH_VARARGS,
     "Call this compiled function, with these constants."},
    {"reset", SW_PY_METHOD(pilot_reset), METH_VARARGS, "Start a match, with this random state."},
    {"save", SW_PY_METHOD(pilot_save), METH_NOARGS, "What lasts from tick to tick."},
    {"load", SW_PY_METHOD(pilot_load), METH_O, "Take on what save gave."},
    {"toward", SW_PY_METHOD(pilot_toward), METH_O, "Directions along the best routes."},
    {"distances", SW_PY_METHOD(pilot_distances), METH_O, "Route costs to the nearest position."},
    {"visible", SW_PY_METHOD(pilot_visible), METH_VARARGS, "Whether no wall is between two positions."},
    {"random", SW_PY_METHOD(pilot_random), METH_NOARGS, "The next number of its stream."},
    {"is_recording", SW_PY_METHOD(pilot_is_recording), METH_NOARGS, "Whether a drawing would be kept."},
    {"draw_line", SW_PY_METHOD(pilot_draw_line), METH_O, "Record a line."},
    {"draw_field", SW_PY_METHOD(pilot_draw_field), METH_O, "Record a value for each cell."},
    {"submit", SW_PY_METHOD(pilot_submit), METH_VARARGS, "Hand in the directions and the state."},
    {NULL, NULL, 0, NULL},
};

PyTypeObject sw_py_pilot_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Pilot",
    .tp_basicsize = sizeof(sw_py_pilot),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = pilot_new,
    .tp_dealloc = pilot_dealloc,
    .tp_methods = methods,
};

/* What the compiler needs: each array's name, type and dimensions, and each request's address. */
static PyObject *describe_view(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define REQUESTS(X)                                                                                          \
    X(toward) X(distances) X(visible) X(random) X(is_recording) X(draw_line) X(draw_field) X(submit)
#define ARRAY_FORMAT(prefix, enumerator, name, type, dimensions) "(sCi)"
#define ARRAY_VALUES(prefix, enumerator, name, type, dimensions) , prefix name, type, dimensions
#define REQUEST_FORMAT(name) "sK"
#define REQUEST_VALUES(name) , #name, (unsigned long long)(uintptr_t)sw_pilot_##name
    /* clang-format off */
    return Py_BuildValue(
        "[" SW_VIEW_ARRAYS(ARRAY_FORMAT) SW_COMPILED_ARRAYS(ARRAY_FORMAT) "]{" REQUESTS(REQUEST_FORMAT) "}"
        SW_VIEW_ARRAYS(ARRAY_VALUES) SW_COMPILED_ARRAYS(ARRAY_VALUES) REQUESTS(REQUEST_VALUES));
    /* clang-format on */
}

static PyMethodDef functions[] = {
    {"describe_view", describe_view, METH_NOARGS, "The arrays of a view, and the addresses of requests."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_pilot(PyObject *module) {
    bool failed = PyModule_AddType(module, &sw_py_pilot_type) < 0 ||
                  PyModule_AddFunctions(module, functions) < 0 ||
                  PyModule_AddIntConstant(module, "MAX_STATE", MAX_STATE) < 0;
    return failed ? -1 : 0;
}
