/* Each function reduces its argument to a short interval and sums a Taylor series there. */
#include "base/elementary.h"

#include "base/bits.h"

#include <math.h>
#include <stdint.h>

/* The leading parts end in zeros, so their products with a whole number of turns or octaves are exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define QUARTER_TURN_HIGH 0x1.921fb544p+0
#define QUARTER_TURN_LOW 0x1.0b4611a626331p-34

#define LOG2_E 0x1.71547652b82fep+0
#define SQRT_2 0x1.6a09e667f3bcdp+0
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static int nearest_integer(double x) {
    return (int)(x + (x < 0 ? -0.5 : 0.5));
}

static double power_of_two(int exponent) {
    return sw_double_from_bits((uint64_t)(exponent + 1023) << 52);
}

/* Even and odd powers are summed apart, which halves the chain of dependent steps. `count` is even. */
static inline double polynomial(const double *coefficients, int count, double x) {
    double square = x * x, even = coefficients[count - 2], odd = coefficients[count - 1];
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + coefficients[i];
        odd = odd * square + coefficients[i + 1];
    }
    return even + odd * x;
}

double sw_exp(double x) {
    static const double series[] = {
        1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
        1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800,
    };
    if (!(x > -746 && x < 710)) {
        return x < 0 ? 0 : x + INFINITY;
    }
    int octaves = nearest_integer(x * LOG2_E);
    double rest = (x - octaves * LN2_HIGH) - octaves * LN2_LOW;
    double near_one = 1 + (rest + rest * rest * polynomial(series, LENGTH(series), rest));
    /* Two factors reach the subnormal and the largest results, where one would not be representable. */
    return near_one * power_of_two(octaves / 2) * power_of_two(octaves - octaves / 2);
}

/* Within 2 units in the last place. Zero gives -infinity, and a negative number NaN. */
static double logarithm(double x) {
    static const double series[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                    2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
    if (!(x > 0 && x < INFINITY)) {
        return x == 0 ? -INFINITY : x < 0 ? NAN : x;
    }
    int octaves = -1023;
    if (x < 0x1p-1022) {
        x *= 0x1p54;
        octaves -= 54;
    }
    uint64_t bits = sw_double_bits(x);
    octaves += (int)(bits >> 52);
    double mantissa = sw_double_from_bits((bits & ((UINT64_C(1) << 52) - 1)) | (UINT64_C(1023) << 52));
    if (mantissa > SQRT_2) {
        mantissa /= 2;
        octaves++;
    }
    /* ln(1 + f) = 2 atanh(s), and 2 s = f - s f keeps the leading term exact. */
    double f = mantissa - 1, s = f / (2 + f);
    double tail = s * s * polynomial(series, LENGTH(series), s * s);
    return octaves * LN2_HIGH + (f - (s * (f - tail) - octaves * LN2_LOW));
}

double sw_pow(double base, double exponent) {
    if (exponent == 0.5) {
        return sqrt(base);
    }
    if (exponent >= 0 && exponent <= 8 && exponent == (int)exponent) {
        double product = 1;
        for (int i = 0; i < (int)exponent; i++) {
            product *= base;
        }
        return product;
    }
    return sw_exp(exponent * logarithm(base));
}

double sw_cos(double radians) {
    static const double sine[] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000,
    };
    static const double cosine[] = {
        -1.0 / 2,       1.0 / 24,        -1.0 / 720,         1.0 / 40320,
        -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000,
    };
    if (!(fabs(radians) <= 1e6)) {
        return NAN;
    }
    int turns = nearest_integer(radians * (2 / SW_PI));
    double rest = (radians - turns * QUARTER_TURN_HIGH) - turns * QUARTER_TURN_LOW, square = rest * rest;
    unsigned quadrant = (unsigned)(turns + 1); /* the cosine is the sine a quarter turn on */
    double value = quadrant & 1 ? 1 + square * polynomial(cosine, LENGTH(cosine), square)
                                : rest + rest * square * polynomial(sine, LENGTH(sine), square);
    return quadrant & 2 ? -value : value;
}
