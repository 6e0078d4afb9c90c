/* Elementary functions that give the same bits on every CPU and C library, which libm's do not.
 *
 * They use only IEEE 754 arithmetic, in a fixed order. NaN gives NaN. */
#pragma once

#define SW_PI 3.14159265358979323846

/* Within 2 units in the last place. */
double sw_exp(double x);

/* For a base of 0 or more. The relative error is about 2^-51 (1 + |exponent ln base|). */
double sw_pow(double base, double exponent);

/* Within 2^-52 for angles up to a million radians either way. Larger ones give NaN. */
double sw_cos(double radians);
