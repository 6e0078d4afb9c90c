/* `ask` returns None for an argument that the Python layer must first convert or refuse, which spares
 * the usual case those checks. */
#include "python/controller.h"

#include "match/control/fork_requests.h"
#include "match/control/strategy.h"
#include "match/rules/world.h"

#include <string.h>

#define CONSTANT_COUNT (SW_ARRAY_COUNT - SW_VIEW_PARAMETERS)

typedef struct controller_object {
    PyObject_HEAD
    void (*compiled)(sw_view *view); /* or NULL */
    sw_array constants[CONSTANT_COUNT];
    uint64_t revision;                 /* of the terrain that Python was last told of */
    bool told;                         /* or else that terrain is unknown */
    PyObject *attached;                /* keeps the constants alive */
    PyObject *arrays[SW_FILLED_COUNT]; /* those last given to an interpreted strategy, or NULL */
    PyObject *flag;                    /* an array whose first byte is 1 during a call, or NULL */
    sw_view *view;                     /* during a call in Python */
    PyThreadState *caller;             /* the thread that may use the methods now, if any */
} controller_object;

static void controller_dealloc(PyObject *object) {
    controller_object *self = (controller_object *)object;
    for (int i = 0; i < SW_FILLED_COUNT; i++) {
        Py_XDECREF(self->arrays[i]);
    }
    Py_XDECREF(self->attached);
    Py_XDECREF(self->flag);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *controller_attach(controller_object *self, PyObject *arguments) {
    unsigned long long address;
    PyObject *given[CONSTANT_COUNT];
    if (!PyArg_ParseTuple(arguments, "KOOOO", &address, &given[0], &given[1], &given[2], &given[3])) {
        return NULL;
    }
    if (self->view != NULL) {
        return sw_py_raise(SW_INVALID);
    }
    sw_array constants[CONSTANT_COUNT];
    static const int types[CONSTANT_COUNT] = {NPY_DOUBLE, NPY_BOOL, NPY_BOOL, NPY_DOUBLE};
    for (int i = 0; i < CONSTANT_COUNT; i++) {
        npy_intp shape[2] = {-1, i == 0 ? 1 : -1};
        void *data = sw_py_array(given[i], types[i], i == 0 ? 1 : 2, shape);
        if (data == NULL) {
            return NULL;
        }
        constants[i] = (sw_array){data, shape[0], shape[1]};
    }
    memcpy(self->constants, constants, sizeof constants);
    Py_XSETREF(self->attached, Py_NewRef(arguments));
    self->compiled = (void (*)(sw_view *))(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    Py_RETURN_NONE;
}

static PyObject *controller_signal_by(controller_object *self, PyObject *flag) {
    if (self->flag != NULL || sw_py_output_array(flag, NPY_UINT8, 1, (npy_intp[]){1}) == NULL) {
        return sw_py_raise(SW_INVALID);
    }
    self->flag = Py_NewRef(flag);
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

static int array_count(const sw_view *view) {
    return view->squad == NULL ? SW_VIEW_TICK - SW_WORLD_POSITIONS : SW_FILLED_COUNT;
}

/* Fills `objects` with copies of the view's arrays, as borrowed references. False with an exception. */
static bool copy_arrays(PyObject **slots, const sw_view *view, PyObject **objects) {
#define X(prefix, enumerator, name, type, dimensions) {(type), (dimensions)},
    static const char forms[][2] = {SW_VIEW_ARRAYS(X) SW_WORLD_ARRAYS(X)};
#undef X
    for (int i = 0, at = view->squad == NULL ? SW_WORLD_POSITIONS : 0; i < array_count(view); i++, at++) {
        if ((objects[i] = copy_array(&slots[i], &view->arrays[at], forms[at][0], forms[at][1])) == NULL) {
            return false;
        }
    }
    return true;
}

/* Calls the controller with the tick and a copy of each array. Call it with the GIL. */
static sw_status call_python(controller_object *self, sw_view *view) {
    if (self->view != NULL) {
        return SW_INVALID;
    }
    PyObject *arguments[1 + SW_FILLED_COUNT] = {PyLong_FromLongLong(view->arrays[SW_VIEW_TICK].rows)},
                            *result = NULL;
    if (arguments[0] != NULL && copy_arrays(self->arrays, view, arguments + 1)) {
        self->view = view, self->caller = PyThreadState_Get();
        result = PyObject_Vectorcall((PyObject *)self, arguments, 1 + array_count(view), NULL);
        self->view = NULL, self->caller = NULL;
    }
    sw_status status = result == NULL ? SW_INTERRUPTED : view->submitted ? SW_OK : SW_INVALID;
    Py_XDECREF(result);
    Py_XDECREF(arguments[0]);
    return status;
}

static bool suits(PyObject *object, const sw_grid *grid);

/* Call it with the GIL. */
static sw_status tell_of_terrain(controller_object *self, const sw_match *match) {
    PyObject *terrain = sw_py_changed_terrain(match);
    PyObject *result =
        terrain == NULL ? NULL : PyObject_CallMethod((PyObject *)self, "take_terrain", "(O)", terrain);
    self->told = result != NULL && suits((PyObject *)self, match->grid);
    self->revision = match->now->revision;
    Py_XDECREF(result);
    Py_XDECREF(terrain);
    return self->told ? SW_OK : SW_INVALID;
}

static sw_status decide(const sw_py_controllers *controllers, controller_object *self, sw_view *view) {
    if (sw_has_rules(view->match) && (!self->told || self->revision != view->match->now->revision)) {
        PyEval_RestoreThread(controllers->call->thread);
        sw_status status = tell_of_terrain(self, view->match);
        controllers->call->thread = PyEval_SaveThread();
        SW_TRY(status);
    }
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

sw_status sw_py_decide(void *context, sw_view *view) {
    const sw_py_controllers *controllers = context;
    controller_object *self =
        (controller_object *)PyTuple_GET_ITEM(controllers->by_squad, sw_author_of(view));
    if (self->flag == NULL) {
        return decide(controllers, self, view);
    }
    volatile uint8_t *flag = PyArray_DATA((PyArrayObject *)self->flag);
    *flag = 1;
    sw_status status = decide(controllers, self, view);
    *flag = 0;
    return status;
}

static bool is_called(const controller_object *self) {
    if (self->caller != PyThreadState_Get()) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a view's methods work only while its strategy is being called, and in that thread");
    }
    return self->caller == PyThreadState_Get();
}

static bool read_array(PyObject *object, char form, sw_array *read) {
    char code = (char)Py_TOLOWER(form);
    int type = code == 'q' ? NPY_INT64 : code == 'f' ? NPY_FLOAT32 : NPY_DOUBLE;
    int dimensions = PyArray_CheckExact(object) ? PyArray_NDIM((PyArrayObject *)object) : 0;
    if (dimensions != 1 && dimensions != 2) {
        return false;
    }
    npy_intp shape[2] = {-1, -1};
    void *data = (code == form ? sw_py_array : sw_py_output_array)(object, type, dimensions, shape);
    *read = (sw_array){data, shape[0], dimensions == 1 ? SW_ONE_AXIS : shape[1]};
    return data != NULL;
}

/* It may leave an exception. */
static bool read_argument(PyObject *object, char form, sw_argument *read) {
    switch (form) {
    case 'i':
        return PyLong_CheckExact(object) &&
               ((read->whole = PyLong_AsLongLong(object)) != -1 || !PyErr_Occurred());
    case 'r':
        read->real = PyFloat_Check(object) ? PyFloat_AS_DOUBLE(object) : 0;
        return PyFloat_Check(object);
    case 'n':
        read->name = PyUnicode_Check(object) ? sw_py_name_key(object) : 0;
        return PyUnicode_Check(object);
    default:
        return read_array(object, form, &read->array);
    }
}

/* A slow request goes without the GIL. A signal handler may run meanwhile, and must not come back in. */
static double request_slowly(controller_object *self, int64_t fork, int64_t request,
                             const sw_argument *given) {
    sw_py_call call;
    self->caller = NULL;
    sw_py_release_gil(&call);
    self->view->interrupt = &call.interrupt;
    double answer = sw_request(self->view, fork, request, given);
    self->view->interrupt = NULL;
    sw_py_acquire_gil(&call);
    self->caller = call.thread;
    return answer;
}

/* (fork, request, *arguments) */
static PyObject *controller_ask(controller_object *self, PyObject *const *arguments, Py_ssize_t count) {
#define X(name, arguments, slow) {(arguments), (slow)},
    static const struct {
        const char *forms;
        bool slow;
    } requests[] = {SW_REQUESTS(X)};
#undef X
    sw_argument fork, request, given[SW_MAX_ARGUMENTS];
    if (!is_called(self)) {
        return NULL;
    }
    if (count < 2 || !read_argument(arguments[0], 'i', &fork) ||
        !read_argument(arguments[1], 'i', &request) || request.whole < 0 ||
        request.whole >= SW_REQUEST_COUNT || strlen(requests[request.whole].forms) != (size_t)count - 2) {
        return sw_py_raise(SW_INVALID);
    }
    for (Py_ssize_t i = 2; i < count; i++) {
        if (!read_argument(arguments[i], requests[request.whole].forms[i - 2], &given[i - 2])) {
            PyErr_Clear();
            Py_RETURN_NONE;
        }
    }
    self->view->failure = SW_OK;
    self->view->interrupt = NULL;
    double answer = requests[request.whole].slow ? request_slowly(self, fork.whole, request.whole, given)
                                                 : sw_request(self->view, fork.whole, request.whole, given);
    if (self->view->failure != SW_OK || PyErr_Occurred()) {
        return sw_py_raise(self->view->failure);
    }
    return isnan(answer) ? Py_NewRef(Py_None) : PyFloat_FromDouble(answer);
}

static PyObject *controller_arrays_of(controller_object *self, PyObject *arguments) {
    long long fork;
    if (!PyArg_ParseTuple(arguments, "L", &fork) || !is_called(self)) {
        return NULL;
    }
    sw_asking asking = {.caller = self->view};
    if (sw_turn_to_fork(&asking, fork) != SW_OK) {
        return sw_py_raise(SW_INVALID);
    }
    PyObject *arrays = PyTuple_New(SW_FILLED_COUNT), *borrowed[SW_FILLED_COUNT];
    if (arrays == NULL || !copy_arrays(PySequence_Fast_ITEMS(arrays), asking.view, borrowed)) {
        Py_XDECREF(arrays);
        return NULL;
    }
    const sw_array *table = asking.view->arrays;
    return Py_BuildValue("LLN", (long long)table[SW_VIEW_TICK].rows, (long long)table[SW_VIEW_WINNER].rows,
                         arrays);
}

static PyMethodDef methods[] = {
    {"attach", SW_PY_METHOD(controller_attach), METH_VARARGS,
     "Call this compiled function, with these constants."},
    {"signal_by", SW_PY_METHOD(controller_signal_by), METH_O, "Keep this byte at 1 during each call."},
    {"ask", SW_PY_METHOD(controller_ask), METH_FASTCALL, "Make a request of the view, or of a fork."},
    {"arrays_of", SW_PY_METHOD(controller_arrays_of), METH_VARARGS,
     "The tick, the winner and the arrays of a fork."},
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
    bool has_rules = scenario->rules.every > 0;
    bool valid = PyTuple_Check(by_squad) && PyTuple_GET_SIZE(by_squad) == scenario->squad_count + has_rules;
    valid = valid && (!has_rules || suits(PyTuple_GET_ITEM(by_squad, scenario->squad_count), scenario->grid));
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

/* Each array's name, type and dimensions; each request's name and arguments; and two functions' addresses. */
static PyObject *describe_view(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define ARRAY_FORMAT(prefix, enumerator, name, type, dimensions) "(sCi)"
#define ARRAY_VALUES(prefix, enumerator, name, type, dimensions) , prefix name, type, dimensions
#define REQUEST_FORMAT(name, arguments, slow) "ss"
#define REQUEST_VALUES(name, arguments, slow) , #name, arguments
#define ADDRESS(function) , #function, (unsigned long long)(uintptr_t)(function)
    /* clang-format off */
    return Py_BuildValue(
        "[" SW_VIEW_ARRAYS(ARRAY_FORMAT) SW_WORLD_ARRAYS(ARRAY_FORMAT) SW_COMPILED_ARRAYS(ARRAY_FORMAT) "]{" SW_REQUESTS(REQUEST_FORMAT) "}{sKsK}"
        SW_VIEW_ARRAYS(ARRAY_VALUES) SW_WORLD_ARRAYS(ARRAY_VALUES) SW_COMPILED_ARRAYS(ARRAY_VALUES) SW_REQUESTS(REQUEST_VALUES)
        ADDRESS(sw_request) ADDRESS(sw_name_key));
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
