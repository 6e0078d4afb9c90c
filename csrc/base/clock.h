/* Clock time, for measurements and signal checks. It never reaches the state of a simulation. */
#pragma once

/* Monotonic seconds from an arbitrary start. */
double sw_clock_seconds(void);
