/* _core.Controller: calls a user's strategy or rules, and passes on its requests.
 *
 * Python's subclass calls an interpreted strategy, and a compiled one is called from C. It keeps no state of
 * the game, since that is in the match. */
#pragma once

#include "python/match.h"

/* The context of an sw_controller whose function is sw_py_decide. */
typedef struct sw_py_controllers {
    sw_py_call *call;
    PyObject *by_squad; /* a tuple that has passed sw_py_check_controllers */
} sw_py_controllers;

/* Whether this is a tuple with a Controller for each squad that needs one, and then one for any rules; else
 * false with an exception. */
bool sw_py_check_controllers(PyObject *by_squad, const sw_scenario *scenario);

/* Call it without the GIL. */
sw_status sw_py_decide(void *context, sw_view *view);
