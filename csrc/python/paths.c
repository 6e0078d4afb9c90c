/* Routes and distance fields. Each call borrows a workspace from its grid's family, so threads never share
 * one. */
#include "python/grid.h"

#include "base/memory.h"
#include "grid/waypoints.h"
#include "grid/whole_field.h"

/* Short queries end before the search itself would ask the interrupt. */
#define QUERIES_PER_CHECK 16

/* Routes up to this long are traced once, on the stack. */
#define SHORT_ROUTE 2048

/* One call's use of a grid. */
typedef struct search_call {
    sw_py_family *family;
    const sw_grid *grid;
    sw_search *search;
    sw_search *backward;           /* with landmarks */
    const sw_jumps *jumps;         /* NULL for A* */
    const sw_landmarks *landmarks; /* NULL unless the grid is prepared */
    bool diagonal;
    sw_py_call call;
} search_call;

static sw_status borrow_workspace(const search_call *s, sw_search **search) {
    sw_py_family *family = s->family;
    for (int i = family->idle_count - 1; i >= 0; i--) {
        if (sw_search_move(family->idle[i], s->grid)) {
            *search = family->idle[i];
            family->idle[i] = family->idle[--family->idle_count];
            return SW_OK;
        }
    }
    return sw_search_create(s->grid, search);
}

static void return_workspaces(const search_call *s) {
    sw_search *const both[] = {s->backward, s->search};
    for (int i = 0; i < 2; i++) {
        if (both[i] != NULL && s->family->idle_count < SW_PY_IDLE_SEARCHES) {
            sw_search_set_interrupt(both[i], NULL);
            s->family->idle[s->family->idle_count++] = both[i];
        } else {
            sw_search_destroy(both[i]);
        }
    }
}

/* Borrows a workspace and releases the GIL, or returns false with an exception. */
static bool begin(search_call *s, PyObject *grid, bool diagonal, bool jump, bool routes) {
    sw_py_grid_object *owner = (sw_py_grid_object *)grid;
    if (jump && !sw_py_ensure_jumps(owner)) {
        return false;
    }
    *s = (search_call){.family = owner->family,
                       .grid = owner->grid,
                       .jumps = jump ? owner->edition.jumps : NULL,
                       .landmarks = routes ? owner->landmarks : NULL,
                       .diagonal = diagonal};
    sw_status status = borrow_workspace(s, &s->search);
    if (status == SW_OK && s->landmarks != NULL) {
        status = borrow_workspace(s, &s->backward);
    }
    if (status != SW_OK) {
        return_workspaces(s);
        sw_py_raise(status);
        return false;
    }
    sw_py_release_gil(&s->call);
    sw_search_set_interrupt(s->search, &s->call.interrupt);
    return true;
}

/* The end of a call that wrote its results into an array. */
static PyObject *finish(search_call *s, sw_status status) {
    sw_py_acquire_gil(&s->call);
    return_workspaces(s);
    if (status != SW_OK || s->call.stopped) {
        return sw_py_raise(status);
    }
    Py_RETURN_NONE;
}

static double route_cost(const search_call *s, int32_t start, int32_t goal) {
    if (s->landmarks != NULL) {
        return sw_landmark_search(s->search, s->backward, s->landmarks, start, goal, s->diagonal);
    }
    return s->jumps != NULL ? sw_jump_search(s->search, s->jumps, start, goal)
                            : sw_astar_search(s->search, start, goal, s->diagonal);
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
    const sw_grid *grid = sw_py_grid_as_it_is(arguments[0]);
    if (grid == NULL) {
        return NULL;
    }
    int32_t start = sw_py_plain_cell(grid, arguments[1]), goal = sw_py_plain_cell(grid, arguments[2]);
    if (!(grid->terrain[start] & grid->terrain[goal] & SW_PASSABLE)) {
        Py_RETURN_FALSE;
    }
    if (grid->region != NULL && grid->region[start] != grid->region[goal]) {
        Py_RETURN_NONE; /* before any set-up */
    }
    search_call s;
    if (!begin(&s, arguments[0], arguments[3] == Py_True, arguments[4] == Py_True, true)) {
        return NULL;
    }
    double cost = route_cost(&s, start, goal);
    sw_py_acquire_gil(&s.call);
    if (cost == INFINITY && !s.call.stopped) {
        return_workspaces(&s);
        /* An edited grid now finds its regions, so that it never searches in vain again. */
        return sw_py_grid(arguments[0]) == NULL ? NULL : Py_NewRef(Py_None);
    }
    long long expanded = sw_search_expanded(s.search);
    PyObject *cells = s.call.stopped ? NULL : route_array(&s);
    return_workspaces(&s);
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
    if (costs == NULL || !begin(&s, grid, diagonal, jump, true)) {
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

/* The floor cells of a (count, 2) array, to be freed with sw_free; or NULL with an exception. */
static int32_t *floor_cells(const sw_grid *grid, PyObject *array, int32_t *count) {
    npy_intp shape[2] = {-1, 2};
    const int32_t *pairs = sw_py_array(array, NPY_INT32, 2, shape);
    sw_status status = pairs == NULL ? SW_INVALID : shape[0] > INT32_MAX ? SW_OVER_LIMIT : SW_OK;
    int32_t *cells = status == SW_OK ? sw_allocate((size_t)shape[0], sizeof *cells) : NULL;
    status = status == SW_OK && cells == NULL ? SW_NO_MEMORY : status;
    for (npy_intp i = 0; status == SW_OK && i < shape[0]; i++) {
        cells[i] = sw_grid_floor_cell(grid, pairs[2 * i], pairs[2 * i + 1]);
        status = cells[i] == 0 ? SW_INVALID : SW_OK;
    }
    if (status != SW_OK) {
        sw_free(cells);
        sw_py_raise(status);
        return NULL;
    }
    *count = (int32_t)shape[0];
    return cells;
}

static PyObject *field(PyObject *arguments, bool directions) {
    PyObject *object, *goal_array, *out_array;
    int diagonal;
    if (!PyArg_ParseTuple(arguments, "OOpO", &object, &goal_array, &diagonal, &out_array)) {
        return NULL;
    }
    const sw_grid *grid = sw_py_grid_as_it_is(object);
    if (grid == NULL) {
        return NULL;
    }
    npy_intp shape[3] = {grid->height, grid->width, 2};
    double *out = sw_py_output_array(out_array, NPY_FLOAT64, 2 + directions, shape);
    int32_t count, *goals = out == NULL ? NULL : floor_cells(grid, goal_array, &count);
    if (goals == NULL) {
        return NULL;
    }
    PyObject *result = NULL;
    search_call s;
    if (begin(&s, object, diagonal, false, false)) {
        sw_status status = SW_OK;
        if (directions) {
            sw_distance_begin(s.search, goals, count, diagonal);
            sw_distance_fill_directions(s.search, out);
        } else {
            status = sw_whole_field(s.search, goals, count, diagonal, out);
        }
        result = finish(&s, status);
    }
    sw_free(goals);
    return result;
}

static PyObject *distance_field(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return field(arguments, false);
}

static PyObject *flow_field(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return field(arguments, true);
}

static PyObject *nearest_cells(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object;
    long start_x, start_y, goal_x, goal_y;
    const sw_grid *grid;
    if (!PyArg_ParseTuple(arguments, "O(ll)(ll)", &object, &start_x, &start_y, &goal_x, &goal_y) ||
        (grid = sw_py_grid(object)) == NULL) {
        return NULL;
    }
    int32_t start = sw_grid_floor_cell(grid, start_x, start_y), goal = sw_grid_map_cell(grid, goal_x, goal_y);
    if (start == 0 || goal == 0) {
        return sw_py_cell_pairs(grid, NULL, 0);
    }
    int32_t cells[SW_MAX_NEAREST];
    sw_py_call call;
    sw_py_release_gil(&call);
    int32_t count = sw_grid_nearest(grid, start, goal, cells);
    sw_py_acquire_gil(&call);
    return sw_py_cell_pairs(grid, cells, count);
}

static PyObject *waypoints(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object, *route;
    const sw_grid *grid;
    int32_t count, *cells;
    if (!PyArg_ParseTuple(arguments, "OO", &object, &route) || (grid = sw_py_grid_as_it_is(object)) == NULL ||
        (cells = floor_cells(grid, route, &count)) == NULL) {
        return NULL;
    }
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_status status = sw_pull_taut(grid, cells, &count, &call.interrupt);
    sw_py_acquire_gil(&call);
    PyObject *result = status == SW_OK ? sw_py_cell_pairs(grid, cells, count) : sw_py_raise(status);
    sw_free(cells);
    return result;
}

static PyMethodDef functions[] = {
    {"find_path", SW_PY_METHOD(find_path), METH_FASTCALL,
     "(cells, cost, expanded); None if there is no route; False unless both ends are plain floor cells."},
    {"path_costs", path_costs, METH_VARARGS, "Write the cost of the best route for each start and goal."},
    {"distance_field", distance_field, METH_VARARGS, "Write each cell's cost to the nearest goal."},
    {"flow_field", flow_field, METH_VARARGS, "Write each cell's direction to the nearest goal."},
    {"nearest_cells", nearest_cells, METH_VARARGS,
     "The cells nearest to a goal that a start can reach; none from off the floor."},
    {"waypoints", waypoints, METH_VARARGS, "The cells at which a route still turns when pulled taut."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_paths(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
