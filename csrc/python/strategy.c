/* Calls users' strategies. */
#include "python/controller.h"

#include <string.h>

static double *state_of(const sw_pilot *pilot) {
    return pilot->memory->rows + 2 * (ptrdiff_t)pilot->members;
}

/* Whether the strategy has neither kept this array nor changed its form, so that it can serve again. */
static bool is_spare(PyObject *object, int type, int dimensions, const npy_intp *shape) {
    PyArrayObject *array = (PyArrayObject *)object;
    return object != NULL && Py_REFCNT(object) == 1 && PyArray_TYPE(array) == type &&
           PyArray_ISCARRAY(array) && PyArray_NDIM(array) == dimensions &&
           PyArray_CompareLists(PyArray_DIMS(array), shape, dimensions);
}

/* Leaves a copy in `*slot`, and returns it as a borrowed reference. */
static PyObject *copy_array(PyObject **slot, const sw_array *from, char code, int dimensions, bool wide) {
    static const int types[2][2] = {{NPY_FLOAT32, NPY_INT32}, {NPY_FLOAT64, NPY_INT64}};
    npy_intp shape[2] = {from->rows, from->columns}, size = shape[0] * shape[1];
    if (!is_spare(*slot, types[wide][code == 'q'], dimensions, shape)) {
        Py_XDECREF(*slot);
        if ((*slot = PyArray_SimpleNew(dimensions, shape, types[wide][code == 'q'])) == NULL) {
            return NULL;
        }
    }
    void *data = PyArray_DATA((PyArrayObject *)*slot);
    if (wide) {
        memcpy(data, from->data, size * sizeof(double));
    } else if (code == 'q') {
        for (npy_intp i = 0; i < size; i++) {
            ((int32_t *)data)[i] = (int32_t)((const int64_t *)from->data)[i];
        }
    } else {
        for (npy_intp i = 0; i < size; i++) {
            ((float *)data)[i] = (float)((const double *)from->data)[i];
        }
    }
    return *slot;
}

/* Calls the pilot with the tick and a copy of each array. */
static sw_status call_python(sw_py_pilot *self, sw_py_call *call) {
#define X(prefix, enumerator, name, type, dimensions) {(type), (dimensions)},
    static const char forms[][2] = {SW_VIEW_ARRAYS(X)};
#undef X
    PyEval_RestoreThread(call->thread);
    PyObject *arguments[1 + SW_FILLED_COUNT] = {PyLong_FromLongLong(self->pilot.tick)}, *result = NULL;
    for (int i = 0; i < SW_FILLED_COUNT && arguments[i] != NULL; i++) {
        arguments[i + 1] =
            copy_array(&self->arrays[i], &self->pilot.view.arrays[i], forms[i][0], forms[i][1], self->wide);
    }
    if (arguments[SW_FILLED_COUNT] != NULL) {
        self->caller = call->thread;
        result = PyObject_Vectorcall((PyObject *)self, arguments, 1 + SW_FILLED_COUNT, NULL);
        self->caller = NULL;
    }
    sw_status status = result == NULL ? SW_INTERRUPTED : self->pilot.submitted ? SW_OK : SW_INVALID;
    Py_XDECREF(result);
    Py_XDECREF(arguments[0]);
    call->thread = PyEval_SaveThread();
    return status;
}

static sw_status call_compiled(sw_py_pilot *self, sw_py_call *call) {
    sw_pilot *pilot = &self->pilot;
    pilot->navigator.interrupt = &call->interrupt;
    self->compiled(pilot);
    return pilot->failure != SW_OK ? pilot->failure : pilot->submitted ? SW_OK : SW_INVALID;
}

/* One call of the strategy. If it fails, the next sees and draws the same. */
static sw_status attempt(sw_py_pilot *self, sw_py_call *call, sw_status (*run)(sw_py_pilot *, sw_py_call *)) {
    sw_pilot *pilot = &self->pilot;
    sw_pilot_memory *memory = pilot->memory;
    SW_TRY(sw_view_fill(&pilot->view, pilot->squad, state_of(pilot), pilot->width));
    if (memory->has_drawn) {
        sw_record_erase(pilot->squad->match, pilot->squad);
        memory->has_drawn = false;
    }
    pilot->failure = SW_OK;
    pilot->submitted = false;
    sw_random random = memory->random;
    sw_status status = run(self, call);
    if (status != SW_OK) {
        memory->random = random;
    }
    return status;
}

static sw_status decide(sw_py_pilot *self, const sw_squad *squad, sw_py_call *call) {
    sw_pilot *pilot = &self->pilot;
    pilot->squad = squad;
    pilot->tick = squad->match->now->tick;
    pilot->navigator.round++;
    sw_status status = self->compiled == NULL ? SW_INVALID : attempt(self, call, call_compiled);
    /* Compiled code cannot say what went wrong, so Python goes through the same call and raises it. */
    if (status == SW_INVALID) {
        status = attempt(self, call, call_python);
    }
    pilot->squad = NULL;
    SW_TRY(status);
    const double *rows = pilot->view.arrays[SW_VIEW_STATE].data;
    ptrdiff_t width = pilot->width;
    for (int32_t i = 0; width > 0 && i < squad->state->alive; i++) {
        memcpy(state_of(pilot) + (squad->living[i] - squad->first) * width, rows + i * width,
               width * sizeof *rows);
    }
    /* A squad that enters late falls in with the others, as it does with an environment's steps. */
    pilot->memory->due = (pilot->tick / pilot->every + 1) * pilot->every;
    return SW_OK;
}

/* A copied pilot has its own copy of the map. */
static bool suits(const sw_pilot *pilot, const sw_squad *squad) {
    const sw_grid *own = pilot->navigator.grid, *played = squad->match->grid;
    return own->width == played->width && own->height == played->height &&
           pilot->members == squad->plan->count && pilot->squad == NULL;
}

sw_status sw_py_direct(void *context, sw_match *match, sw_squad *squad) {
    sw_py_strategies *strategies = context;
    PyObject *callback = PyTuple_GET_ITEM(strategies->callbacks, squad - match->squads);
    if (!PyObject_TypeCheck(callback, &sw_py_pilot_type)) {
        return SW_INVALID;
    }
    sw_py_pilot *self = (sw_py_pilot *)callback;
    const sw_pilot *pilot = &self->pilot;
    if (!suits(pilot, squad)) {
        return SW_INVALID;
    }
    if (match->now->tick >= pilot->memory->due) {
        SW_TRY(decide(self, squad, strategies->call));
    }
    SW_EACH_LIVING(squad, i, id) {
        const double *direction = pilot->memory->rows + 2 * (ptrdiff_t)(id - squad->first);
        SW_TRY(sw_match_set_goal(match, id, direction[0], direction[1]));
    }
    return SW_OK;
}
