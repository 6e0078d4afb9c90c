/* Calls into the core: the GIL, interrupts, exclusive use and errors. */
#include "python/binding.h"

#include "base/clock.h"

/* Taking the GIL can wait a whole switch interval of 5 ms, so checks are spaced well beyond that. */
#define CHECK_SECONDS 0.05

static PyObject *cancel_key;

PyObject *sw_py_raise(sw_status status) {
    if (PyErr_Occurred()) {
        return NULL;
    }
    if (status == SW_NO_MEMORY) {
        return PyErr_NoMemory();
    }
    PyErr_SetString(PyExc_ValueError,
                    status == SW_OVER_LIMIT ? "a size limit was passed" : "an argument is out of range");
    return NULL;
}

static bool thread_is_cancelled(void) {
    PyObject *state = PyThreadState_GetDict();
    PyObject *event = state == NULL ? NULL : PyDict_GetItem(state, cancel_key);
    if (event == NULL || event == Py_None) {
        return false;
    }
    PyObject *is_set = PyObject_CallMethod(event, "is_set", NULL);
    if (is_set == Py_True) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
    }
    Py_XDECREF(is_set);
    return PyErr_Occurred() != NULL;
}

static bool stop_requested(void *context) {
    sw_py_call *call = context;
    double now = sw_clock_seconds();
    if (call->next_check == 0) {
        call->next_check = now + CHECK_SECONDS;
    } else if (!call->stopped && now >= call->next_check) {
        PyEval_RestoreThread(call->thread);
        call->stopped = PyErr_CheckSignals() < 0 || thread_is_cancelled();
        call->thread = PyEval_SaveThread();
        call->next_check = now + CHECK_SECONDS;
    }
    return call->stopped;
}

void sw_py_release_gil(sw_py_call *call) {
    *call = (sw_py_call){.interrupt = {stop_requested, call}, .thread = PyEval_SaveThread()};
}

void sw_py_acquire_gil(sw_py_call *call) {
    PyEval_RestoreThread(call->thread);
}

bool sw_py_claim(bool *busy, const char *what) {
    if (*busy) {
        PyErr_Format(PyExc_RuntimeError, "this %s is in use by another thread, or by the call that led here",
                     what);
        return false;
    }
    *busy = true;
    return true;
}

static PyObject *set_cancel_event(PyObject *Py_UNUSED(module), PyObject *event) {
    PyObject *state = PyThreadState_GetDict();
    if (state == NULL || PyDict_SetItem(state, cancel_key, event) < 0) {
        return sw_py_raise(SW_NO_MEMORY);
    }
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"set_cancel_event", set_cancel_event, METH_O, "Stop this thread's long calls once the event is set."},
    {NULL, NULL, 0, NULL},
};

int sw_py_add_calls(PyObject *module) {
    cancel_key = PyUnicode_InternFromString("swarmai.cancel");
    return cancel_key == NULL ? -1 : PyModule_AddFunctions(module, functions);
}
