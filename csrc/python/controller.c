/* Its methods return None for an argument that the Python layer must first convert or refuse, which spares
 * the usual case those checks. */
#include "python/controller.h"

#include "match/control/requests.h"
#include "match/control/strategy.h"
#include "match/perception/observation.h"

#include <string.h>

#define CONSTANT_COUNT (SW_ARRAY_COUNT - SW_VIEW_PARAMETERS)

typedef struct controller_object {
    PyObject_HEAD
    void (*compiled)(sw_view *view); /* or NULL */
    sw_array constants[CONSTANT_COUNT];
    PyObject *attached;                /* keeps the constants alive */
    PyObject *arrays[SW_FILLED_COUNT]; /* those last given to an interpreted strategy, or NULL */
    sw_view *view;                     /* during a call in Python */
    PyThreadState *caller;             /* the thread that may use the methods now, if any */
} controller_object;

static void controller_dealloc(PyObject *object) {
    controller_object *self = (controller_object *)object;
    for (int i = 0; i < SW_FILLED_COUNT; i++) {
        Py_XDECREF(self->arrays[i]);
    }
    Py_XDECREF(self->attached);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *controller_attach(controller_object *self, PyObject *arguments) {
    unsigned long long address;
    PyObject *given[CONSTANT_COUNT];
    if (!PyArg_ParseTuple(arguments, "KOOOO", &address, &given[0], &given[1], &given[2], &given[3])) {
        return NULL;
    }
    if (self->attached != NULL) {
        return sw_py_raise(SW_INVALID);
    }
    static const int types[CONSTANT_COUNT] = {NPY_DOUBLE, NPY_BOOL, NPY_BOOL, NPY_DOUBLE};
    for (int i = 0; i < CONSTANT_COUNT; i++) {
        npy_intp shape[2] = {-1, i == 0 ? 1 : -1};
        void *data = sw_py_array(given[i], types[i], i == 0 ? 1 : 2, shape);
        if (data == NULL) {
            return NULL;
        }
        self->constants[i] = (sw_array){data, shape[0], shape[1]};
    }
    self->attached = Py_NewRef(arguments);
    self->compiled = (void (*)(sw_view *))(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    Py_RETURN_NONE;
}

/* Whether the strategy has neither kept this array nor changed its form, so that it can serve again. */
static bool is_spare(PyObject *object, int type, int dimensions, const npy_intp *shape) {
    PyArrayObject *array = (PyArrayObject *)object;
    return object != NULL && Py_REFCNT(object) == 1 && PyArray_TYPE(array) == type &&
           PyArray_ISCARRAY(array) && PyArray_NDIM(array) == dimensions &&
           PyArray_CompareLists(PyArray_DIMS(array), shape, dimensions);
}

/* Leaves a copy in `*slot`, and returns it as a borrowed reference. */
static PyObject *copy_array(PyObject **slot, const sw_array *from, char code, int dimensions) {
    int type = code == 'q' ? NPY_INT64 : NPY_DOUBLE;
    npy_intp shape[2] = {from->rows, from->columns};
    if (!is_spare(*slot, type, dimensions, shape)) {
        Py_XDECREF(*slot);
        if ((*slot = PyArray_SimpleNew(dimensions, shape, type)) == NULL) {
            return NULL;
        }
    }
    memcpy(PyArray_DATA((PyArrayObject *)*slot), from->data, shape[0] * shape[1] * sizeof(double));
    return *slot;
}

/* Calls the controller with the tick and a copy of each array. Call it with the GIL. */
static sw_status call_python(controller_object *self, sw_view *view) {
#define X(prefix, enumerator, name, type, dimensions) {(type), (dimensions)},
    static const char forms[][2] = {SW_VIEW_ARRAYS(X)};
#undef X
    if (self->view != NULL) {
        return SW_INVALID;
    }
    PyObject *arguments[1 + SW_FILLED_COUNT] = {PyLong_FromLongLong(view->tick)}, *result = NULL;
    for (int i = 0; i < SW_FILLED_COUNT && arguments[i] != NULL; i++) {
        arguments[i + 1] = copy_array(&self->arrays[i], &view->arrays[i], forms[i][0], forms[i][1]);
    }
    if (arguments[SW_FILLED_COUNT] != NULL) {
        self->view = view, self->caller = PyThreadState_Get();
        result = PyObject_Vectorcall((PyObject *)self, arguments, 1 + SW_FILLED_COUNT, NULL);
        self->view = NULL, self->caller = NULL;
    }
    sw_status status = result == NULL ? SW_INTERRUPTED : view->submitted ? SW_OK : SW_INVALID;
    Py_XDECREF(result);
    Py_XDECREF(arguments[0]);
    return status;
}

sw_status sw_py_decide(void *context, sw_view *view) {
    const sw_py_controllers *controllers = context;
    const sw_squad *squad = view->squad;
    controller_object *self =
        (controller_object *)PyTuple_GET_ITEM(controllers->by_squad, squad - squad->match->squads);
    if (self->compiled != NULL) {
        memcpy(view->arrays + SW_VIEW_PARAMETERS, self->constants, sizeof self->constants);
        self->compiled(view);
        if (view->failure != SW_OK || view->submitted) {
            return view->failure;
        }
        /* Compiled code cannot say what went wrong, so Python goes through the same call and raises it. */
        SW_TRY(sw_begin_call(view));
    }
    PyEval_RestoreThread(controllers->call->thread);
    sw_status status = call_python(self, view);
    controllers->call->thread = PyEval_SaveThread();
    return status;
}

static bool is_called(const controller_object *self) {
    if (self->caller != PyThreadState_Get()) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a view's methods work only while its strategy is being called, and in that thread");
    }
    return self->caller == PyThreadState_Get();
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

/* A long request goes without the GIL. A signal handler may run meanwhile, and must not come back in. */
static void begin_request(controller_object *self, sw_py_call *call) {
    self->caller = NULL;
    sw_py_release_gil(call);
    self->view->interrupt = &call->interrupt;
}

static void end_request(controller_object *self, sw_py_call *call) {
    self->view->interrupt = NULL;
    sw_py_acquire_gil(call);
    self->caller = call->thread;
}

typedef int32_t (*route_request)(sw_view *view, const double *positions, int64_t count, double *out);

static PyObject *request_routes(controller_object *self, route_request request, PyObject *argument,
                                npy_intp rows, npy_intp columns) {
    int64_t count;
    const double *positions = pairs(argument, &count);
    if (positions == NULL) {
        Py_RETURN_NONE;
    }
    PyObject *result = PyArray_SimpleNew(2, ((npy_intp[]){rows, columns}), NPY_DOUBLE);
    if (result == NULL) {
        return NULL;
    }
    sw_py_call call;
    begin_request(self, &call);
    int32_t status = request(self->view, positions, count, PyArray_DATA((PyArrayObject *)result));
    end_request(self, &call);
    return answer(status, result);
}

static PyObject *controller_toward(controller_object *self, PyObject *goals) {
    return is_called(self)
               ? request_routes(self, sw_request_toward, goals, self->view->squad->state->alive, 2)
               : NULL;
}

static PyObject *controller_distances(controller_object *self, PyObject *positions) {
    if (!is_called(self)) {
        return NULL;
    }
    const sw_grid *grid = self->view->squad->match->grid;
    return request_routes(self, sw_request_distances, positions, grid->height, grid->width);
}

static PyObject *controller_observe(controller_object *self, PyObject *arguments) {
    unsigned char neighbors;
    if (!PyArg_ParseTuple(arguments, "b", &neighbors) || !is_called(self)) {
        return NULL;
    }
    const sw_squad *squad = self->view->squad;
    npy_intp shape[2] = {squad->state->alive, sw_observation_size(neighbors)};
    PyObject *rows = PyArray_SimpleNew(2, shape, NPY_FLOAT32);
    if (rows == NULL) {
        return NULL;
    }
    sw_py_call call;
    begin_request(self, &call);
    sw_status status = sw_observe(squad->match, (sw_observing){.neighbors = neighbors}, squad->living,
                                  squad->state->alive, PyArray_DATA((PyArrayObject *)rows), &call.interrupt);
    end_request(self, &call);
    return answer(status, rows);
}

static PyObject *controller_visible(controller_object *self, PyObject *arguments) {
    PyObject *first, *second;
    if (!PyArg_ParseTuple(arguments, "OO", &first, &second) || !is_called(self)) {
        return NULL;
    }
    const double *a = doubles(first, 1, (npy_intp[]){2}), *b = doubles(second, 1, (npy_intp[]){2});
    int32_t visible = a == NULL || b == NULL ? -1 : sw_request_visible(self->view, a, b);
    return visible < 0 ? Py_NewRef(Py_None) : PyBool_FromLong(visible);
}

static PyObject *controller_random(controller_object *self, PyObject *Py_UNUSED(arguments)) {
    return is_called(self) ? PyFloat_FromDouble(sw_request_random(self->view)) : NULL;
}

static PyObject *controller_numpy_seed(controller_object *self, PyObject *Py_UNUSED(arguments)) {
    return is_called(self)
               ? PyLong_FromUnsignedLongLong(sw_squad_stream(self->view->squad, SW_NUMPY_STREAM).state)
               : NULL;
}

static PyObject *controller_is_recording(controller_object *self, PyObject *Py_UNUSED(arguments)) {
    return is_called(self) ? PyBool_FromLong(sw_request_is_recording(self->view)) : NULL;
}

static PyObject *controller_draw_line(controller_object *self, PyObject *argument) {
    if (!is_called(self)) {
        return NULL;
    }
    int64_t count;
    const double *points = pairs(argument, &count);
    return answer(points == NULL ? SW_INVALID : sw_request_draw_line(self->view, points, count),
                  Py_NewRef(Py_True));
}

static PyObject *controller_draw_field(controller_object *self, PyObject *argument) {
    if (!is_called(self)) {
        return NULL;
    }
    npy_intp shape[2] = {-1, -1};
    const double *values = doubles(argument, 2, shape);
    return answer(values == NULL ? SW_INVALID : sw_request_draw_field(self->view, values, shape[0], shape[1]),
                  Py_NewRef(Py_True));
}

static PyObject *controller_submit(controller_object *self, PyObject *arguments) {
    PyObject *direction_array, *state_array;
    if (!PyArg_ParseTuple(arguments, "OO", &direction_array, &state_array) || !is_called(self)) {
        return NULL;
    }
    const sw_array *kept = &self->view->arrays[SW_VIEW_STATE];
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
                                     : sw_request_submit(self->view, directions, shape[0], shape[1]),
                  Py_NewRef(Py_True));
}

static PyMethodDef methods[] = {
    {"attach", SW_PY_METHOD(controller_attach), METH_VARARGS,
     "Call this compiled function, with these constants."},
    {"toward", SW_PY_METHOD(controller_toward), METH_O, "Directions along the best routes."},
    {"distances", SW_PY_METHOD(controller_distances), METH_O, "Route costs to the nearest position."},
    {"observe", SW_PY_METHOD(controller_observe), METH_VARARGS,
     "What its living agents would see as learners."},
    {"visible", SW_PY_METHOD(controller_visible), METH_VARARGS, "Whether no wall is between two positions."},
    {"random", SW_PY_METHOD(controller_random), METH_NOARGS, "The next number of its stream."},
    {"numpy_seed", SW_PY_METHOD(controller_numpy_seed), METH_NOARGS, "The seed of view.rng in this match."},
    {"is_recording", SW_PY_METHOD(controller_is_recording), METH_NOARGS, "Whether a drawing would be kept."},
    {"draw_line", SW_PY_METHOD(controller_draw_line), METH_O, "Record a line."},
    {"draw_field", SW_PY_METHOD(controller_draw_field), METH_O, "Record a value for each cell."},
    {"submit", SW_PY_METHOD(controller_submit), METH_VARARGS, "Hand in the directions and the state."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject controller_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "swarmai._core.Controller",
    .tp_basicsize = sizeof(controller_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = controller_dealloc,
    .tp_methods = methods,
};

static bool suits(PyObject *object, const sw_grid *grid) {
    const controller_object *self = (controller_object *)object;
    if (!PyObject_TypeCheck(object, &controller_type)) {
        return false;
    }
    const sw_array *passable = &self->constants[SW_GRID_PASSABLE - SW_VIEW_PARAMETERS];
    return self->compiled == NULL || (passable->rows == grid->height && passable->columns == grid->width);
}

bool sw_py_check_controllers(PyObject *by_squad, const sw_scenario *scenario) {
    bool valid = PyTuple_Check(by_squad) && PyTuple_GET_SIZE(by_squad) == scenario->squad_count;
    for (int32_t i = 0; valid && i < scenario->squad_count; i++) {
        PyObject *item = PyTuple_GET_ITEM(by_squad, i);
        valid = scenario->squads[i].strategy == &sw_external_strategy ? suits(item, scenario->grid)
                                                                      : item == Py_None;
    }
    if (!valid) {
        sw_py_raise(SW_INVALID);
    }
    return valid;
}

/* What the compiler needs: each array's name, type and dimensions, and each request's address. */
static PyObject *describe_view(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define REQUESTS(X)                                                                                          \
    X(toward) X(distances) X(visible) X(random) X(is_recording) X(draw_line) X(draw_field) X(submit)
#define ARRAY_FORMAT(prefix, enumerator, name, type, dimensions) "(sCi)"
#define ARRAY_VALUES(prefix, enumerator, name, type, dimensions) , prefix name, type, dimensions
#define REQUEST_FORMAT(name) "sK"
#define REQUEST_VALUES(name) , #name, (unsigned long long)(uintptr_t)sw_request_##name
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

int sw_py_add_controller(PyObject *module) {
    bool failed =
        PyModule_AddType(module, &controller_type) < 0 || PyModule_AddFunctions(module, functions) < 0;
    return failed ? -1 : 0;
}
