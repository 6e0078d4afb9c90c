/* _core.Grid.edited: a new grid of the same family, with some cells changed. */
#include "python/grid.h"

#include "base/memory.h"

/* The arrays of a call. A cost of NaN stands for the cell's present one. */
typedef struct request {
    const int32_t *pairs;
    const uint8_t *passable, *transparent;
    const double *cost;
    npy_intp count;
} request;

static sw_status read_changes(const sw_grid *grid, request r, sw_change *changes) {
    for (npy_intp i = 0; i < r.count; i++) {
        int32_t cell = sw_grid_map_cell(grid, r.pairs[2 * i], r.pairs[2 * i + 1]);
        bool passable = r.passable[i] != 0;
        double cost = passable ? r.cost[i] : 1;
        if (isnan(cost)) {
            cost = grid->cost == NULL ? 1 : grid->cost[cell];
        }
        if (cell == 0 || !(cost > 0 && cost <= SW_GRID_MAX_COST)) {
            return SW_INVALID;
        }
        changes[i] =
            (sw_change){cell, passable * SW_PASSABLE | (r.transparent[i] != 0) * SW_TRANSPARENT, cost};
    }
    return SW_OK;
}

static sw_status edit(sw_py_grid_object *self, request r, sw_edition *made) {
    sw_py_family *family = self->family;
    const sw_edition from = self->edition; /* a copy, since another thread may add a jump table */
    uint64_t number = ++family->editions;
    *made = family->spare_count > 0 ? family->spares[--family->spare_count] : (sw_edition){0};
    sw_py_call call;
    sw_py_release_gil(&call);
    sw_change *changes = sw_allocate((size_t)r.count, sizeof *changes);
    sw_status status = changes == NULL ? SW_NO_MEMORY : read_changes(from.grid, r, changes);
    if (status == SW_OK) {
        status = sw_edition_edit(&from, changes, (size_t)r.count, number, &call.interrupt, made);
    }
    sw_free(changes);
    sw_py_acquire_gil(&call);
    return status;
}

PyObject *sw_py_grid_edited(sw_py_grid_object *self, PyObject *arguments) {
    PyObject *cells, *passable, *transparent, *cost;
    npy_intp shape[2] = {-1, 2};
    request r;
    if (!PyArg_ParseTuple(arguments, "OOOO", &cells, &passable, &transparent, &cost) ||
        (r.pairs = sw_py_array(cells, NPY_INT32, 2, shape)) == NULL ||
        (r.passable = sw_py_array(passable, NPY_BOOL, 1, shape)) == NULL ||
        (r.transparent = sw_py_array(transparent, NPY_BOOL, 1, shape)) == NULL ||
        (r.cost = sw_py_array(cost, NPY_FLOAT64, 1, shape)) == NULL) {
        return NULL;
    }
    r.count = shape[0];
    /* Otherwise each of many edits of this grid would build a table of its own. */
    bool uniform = sw_grid_is_uniform(self->grid);
    if (self->family->uses_jumps && uniform && sw_edit_is_small(self->grid, (size_t)r.count) &&
        !sw_py_ensure_jumps(self)) {
        return NULL;
    }
    sw_edition edition;
    sw_status status = edit(self, r, &edition);
    PyTypeObject *type = Py_TYPE(self);
    sw_py_grid_object *made = status == SW_OK ? (sw_py_grid_object *)type->tp_alloc(type, 0) : NULL;
    if (made == NULL) {
        sw_edition_clear(&edition);
        return sw_py_raise(status);
    }
    made->edition = edition;
    made->grid = edition.grid;
    made->family = self->family;
    made->family->members++;
    return (PyObject *)made;
}
