/* The inside of a _core.Field, for diffusion.c and field_reading.c. */
#pragma once

#include "python/diffusion.h"

typedef struct field_object {
    PyObject_HEAD
    PyObject *grid_owner;
    const sw_grid *grid;
    sw_field *field;
    bool busy;
} field_object;

static inline bool claim(field_object *self) {
    return sw_py_claim(&self->busy, "field");
}

/* Claims the field and releases the GIL, until end_work. */
static inline bool begin_work(field_object *self, sw_py_call *call) {
    if (!claim(self)) {
        return false;
    }
    sw_py_release_gil(call);
    return true;
}

/* False, with an exception set, unless the work ended with SW_OK. */
static inline bool end_work(field_object *self, sw_py_call *call, sw_status status) {
    sw_py_acquire_gil(call);
    self->busy = false;
    if (status != SW_OK) {
        sw_py_raise(status);
    }
    return status == SW_OK;
}

PyObject *sw_py_field_values(field_object *self, PyObject *arguments);
PyObject *sw_py_field_log_values(field_object *self, PyObject *arguments);
PyObject *sw_py_field_sign(field_object *self, PyObject *arguments);
PyObject *sw_py_field_climb(field_object *self, PyObject *arguments);
