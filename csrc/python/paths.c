/* Routes and distance fields. Each call borrows a workspace from its grid, so threads never share one. */
#include "python/grid.h"

#include "base/memory.h"

/* Short queries end before the search itself would ask the interrupt. */
#define QUERIES_PER_CHECK 16

/* Routes up to this long are traced once, on the stack. */
#define SHORT_ROUTE 2048

/* One call's use of a grid. */
typedef struct search_call {
    sw_py_grid_object *owner;
    const sw_grid *grid;
    sw_search *search;
    const sw_jumps *jumps; /* NULL for A* */
    bool diagonal;
    sw_py_call call;
} search_call;

/* Two threads may both build the table. The second to finish drops its own. */
static sw_status ensure_jumps(sw_py_grid_object *owner) {
    if (owner->jumps != NULL) {
        return SW_OK;
    }
    sw_jumps *jumps;
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_jumps_create(owner->grid, &call.interrupt, &jumps);
    sw_py_acquire_gil(&call);
    if (owner->jumps == NULL) {
        owner->jumps = jumps;
    } else {
        sw_free(jumps);
    }
    return status;
}

/* Borrows a workspace and releases the GIL, or returns false with an exception. */
static bool begin(search_call *s, PyObject *grid, bool diagonal, bool jump) {
    sw_py_grid_object *owner = (sw_py_grid_object *)grid;
    *s = (search_call){.owner = owner, .grid = owner->grid, .diagonal = diagonal};
    sw_status status = jump ? ensure_jumps(owner) : SW_OK;
    s->jumps = jump ? owner->jumps : NULL;
    if (status == SW_OK && owner->idle_count > 0) {
        s->search = owner->idle[--owner->idle_count];
    } else if (status == SW_OK) {
        status = sw_search_create(s->grid, &s->search);
    }
    if (status != SW_OK) {
        sw_py_raise(status);
        return false;
    }
    sw_py_release_gil(&s->call);
    sw_search_set_interrupt(s->search, &s->call.interrupt);
    return true;
}

static void return_workspace(search_call *s) {
    sw_search_set_interrupt(s->search, NULL);
    if (s->owner->idle_count < SW_PY_IDLE_SEARCHES) {
        s->owner->idle[s->owner->idle_count++] = s->search;
    } else {
        sw_search_destroy(s->search);
    }
}

/* The end of a call that wrote its results into an array. */
static PyObject *finish(search_call *s, sw_status status) {
    sw_py_acquire_gil(&s->call);
    return_workspace(s);
    if (status != SW_OK || s->call.stopped) {
        return sw_py_raise(status);
    }
    Py_RETURN_NONE;
}

static double route_cost(const search_call *s, int32_t start, int32_t goal) {
    return s->jumps != NULL ? sw_jump_search(s->search, s->jumps, start, goal)
                            : sw_astar_search(s->search, start, goal, s->diagonal);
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

/* The floor cell that a plain pair of integers names. Anything else gives 0, and is left to Python. */
static int32_t plain_cell(const sw_grid *grid, PyObject *pair) {
    if ((PyTuple_CheckExact(pair) || PyList_CheckExact(pair)) && PySequence_Fast_GET_SIZE(pair) == 2) {
        PyObject **items = PySequence_Fast_ITEMS(pair);
        return sw_grid_floor_cell(grid, coordinate(items[0]), coordinate(items[1]));
    }
    return 0;
}

/* The route just found, as a read-only (n, 2) array. */
static PyObject *route_array(const search_call *s) {
    int32_t short_route[SHORT_ROUTE], *long_route = NULL;
    int32_t count = sw_search_route(s->search, short_route, SHORT_ROUTE);
    if (count > SHORT_ROUTE) {
        if ((long_route = sw_allocate((size_t)count, sizeof *long_route)) == NULL) {
            return PyErr_NoMemory();
        }
        sw_search_route(s->search, long_route, count);
    }
    PyObject *array = sw_py_cell_pairs(s->grid, long_route == NULL ? short_route : long_route, count);
    sw_free(long_route);
    if (array != NULL) {
        PyArray_CLEARFLAGS((PyArrayObject *)array, NPY_ARRAY_WRITEABLE);
    }
    return array;
}

static PyObject *find_path(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != 5) {
        return PyErr_Format(PyExc_TypeError, "find_path takes 5 arguments, not %zd", count);
    }
    const sw_grid *grid = sw_py_grid(arguments[0]);
    if (grid == NULL) {
        return NULL;
    }
    int32_t start = plain_cell(grid, arguments[1]), goal = plain_cell(grid, arguments[2]);
    if (start == 0 || goal == 0) {
        Py_RETURN_FALSE;
    }
    if (grid->region[start] != grid->region[goal]) {
        Py_RETURN_NONE; /* before any set-up */
    }
    search_call s;
    if (!begin(&s, arguments[0], arguments[3] == Py_True, arguments[4] == Py_True)) {
        return NULL;
    }
    double cost = route_cost(&s, start, goal);
    sw_py_acquire_gil(&s.call);
    long long expanded = sw_search_expanded(s.search);
    PyObject *cells = s.call.stopped ? NULL : route_array(&s);
    return_workspace(&s);
    return cells == NULL ? NULL : Py_BuildValue("NdL", cells, cost, expanded);
}

static PyObject *path_costs(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *grid, *start_array, *goal_array, *cost_array;
    int diagonal, jump;
    if (!PyArg_ParseTuple(arguments, "OOOppO", &grid, &start_array, &goal_array, &diagonal, &jump,
                          &cost_array) ||
        sw_py_grid(grid) == NULL) {
        return NULL;
    }
    npy_intp shape[2] = {-1, 2};
    const int32_t *starts = sw_py_array(start_array, NPY_INT32, 2, shape);
    const int32_t *goals = starts == NULL ? NULL : sw_py_array(goal_array, NPY_INT32, 2, shape);
    double *costs = goals == NULL ? NULL : sw_py_output_array(cost_array, NPY_FLOAT64, 1, shape);
    search_call s;
    if (costs == NULL || !begin(&s, grid, diagonal, jump)) {
        return NULL;
    }
    for (npy_intp i = 0; i < shape[0] && !s.call.stopped; i++) {
        int32_t start = sw_grid_floor_cell(s.grid, starts[2 * i], starts[2 * i + 1]);
        int32_t goal = sw_grid_floor_cell(s.grid, goals[2 * i], goals[2 * i + 1]);
        if (start == 0 || goal == 0) {
            return finish(&s, SW_INVALID);
        }
        costs[i] = route_cost(&s, start, goal);
        if (i % QUERIES_PER_CHECK == QUERIES_PER_CHECK - 1) {
            sw_interrupted(&s.call.interrupt);
        }
    }
    return finish(&s, SW_OK);
}

static sw_status fill_field(search_call *s, const int32_t *pairs, npy_intp count, double *costs) {
    if (count > INT32_MAX) {
        return SW_OVER_LIMIT;
    }
    int32_t *goals = sw_allocate((size_t)count, sizeof *goals);
    sw_status status = goals == NULL ? SW_NO_MEMORY : SW_OK;
    for (npy_intp i = 0; status == SW_OK && i < count; i++) {
        goals[i] = sw_grid_floor_cell(s->grid, pairs[2 * i], pairs[2 * i + 1]);
        status = goals[i] == 0 ? SW_INVALID : SW_OK;
    }
    if (status == SW_OK) {
        sw_distance_begin(s->search, goals, (int32_t)count, s->diagonal);
        sw_distance_fill(s->search, costs);
    }
    sw_free(goals);
    return status;
}

static PyObject *distance_field(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object, *goal_array, *cost_array;
    int diagonal;
    if (!PyArg_ParseTuple(arguments, "OOpO", &object, &goal_array, &diagonal, &cost_array)) {
        return NULL;
    }
    const sw_grid *grid = sw_py_grid(object);
    if (grid == NULL) {
        return NULL;
    }
    npy_intp goal_shape[2] = {-1, 2}, shape[2] = {grid->height, grid->width};
    const int32_t *goals = sw_py_array(goal_array, NPY_INT32, 2, goal_shape);
    double *costs = goals == NULL ? NULL : sw_py_output_array(cost_array, NPY_FLOAT64, 2, shape);
    search_call s;
    if (costs == NULL || !begin(&s, object, diagonal, false)) {
        return NULL;
    }
    return finish(&s, fill_field(&s, goals, goal_shape[0], costs));
}

static PyObject *prepare_jumps(PyObject *Py_UNUSED(module), PyObject *grid) {
    sw_status status = sw_py_grid(grid) == NULL ? SW_INVALID : ensure_jumps((sw_py_grid_object *)grid);
    return status == SW_OK ? Py_NewRef(Py_None) : sw_py_raise(status);
}

static PyMethodDef functions[] = {
    {"find_path", SW_PY_METHOD(find_path), METH_FASTCALL,
     "(cells, cost, expanded); None if there is no route; False unless both ends are plain floor cells."},
    {"path_costs", path_costs, METH_VARARGS, "Write the cost of the best route for each start and goal."},
    {"distance_field", distance_field, METH_VARARGS, "Write each cell's cost to the nearest goal."},
    {"prepare_jumps", prepare_jumps, METH_O, "Build a grid's table of jumps, unless it has one."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_paths(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
