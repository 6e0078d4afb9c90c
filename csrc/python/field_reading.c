/* The methods of _core.Field that read its scent: as arrays over the map, and as a climb. */
#include "python/field_object.h"

#include "base/bits.h"
#include "base/memory.h"
#include "python/grid.h"

#include <float.h>
#include <math.h>

#define LN_2 0.693147180559945309
#define CLIMB_CHECK_STEPS 65536

typedef void (*row_writer)(const sw_scent *scent, int32_t count, void *row);

static void write_values(const sw_scent *scent, int32_t count, void *row) {
    for (int32_t x = 0; x < count; x++) {
        int32_t exponent = scent[x].exponent;
        uint32_t bits = exponent < FLT_MIN_EXP - 1 ? 0 : (uint32_t)(exponent + 127) << 23;
        ((float *)row)[x] = scent[x].fraction * sw_float_from_bits(bits) + 0.0F; /* the sum turns −0 into 0 */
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
        status = sw_poll_row(y, interrupt);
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

PyObject *sw_py_field_values(field_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_map(self, NPY_FLOAT32, write_values);
}

PyObject *sw_py_field_log_values(field_object *self, PyObject *Py_UNUSED(arguments)) {
    return read_map(self, NPY_FLOAT64, write_log_values);
}

PyObject *sw_py_field_sign(field_object *self, PyObject *Py_UNUSED(arguments)) {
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
        SW_TRY(sw_poll(route->count % CLIMB_CHECK_STEPS == 0, interrupt));
        direction = sw_field_uphill(self->field, cell);
        cell += direction < 0 ? 0 : self->grid->step[direction];
    }
    return SW_OK;
}

PyObject *sw_py_field_climb(field_object *self, PyObject *arguments) {
    int x, y;
    if (!PyArg_ParseTuple(arguments, "ii", &x, &y)) {
        return NULL;
    }
    int32_t start = sw_grid_floor_cell(self->grid, x, y);
    if (start == 0) {
        return sw_py_raise(SW_INVALID);
    }
    trail route = {0};
    sw_py_call call;
    PyObject *pairs = NULL;
    if (begin_work(self, &call) && end_work(self, &call, climb(self, start, &route, &call.interrupt))) {
        pairs = sw_py_cell_pairs(self->grid, route.cells, (npy_intp)route.count);
    }
    sw_free(route.cells);
    return pairs;
}
