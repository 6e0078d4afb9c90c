#include "fuzzy/terms.h"

#include <math.h>

#include "base/elementary.h"

bool sw_fuzzy_term_is_valid(const sw_fuzzy_term *term, size_t number_count) {
    int count = term->parameter_count;
    if (term->first_parameter < 0 || count < 1 ||
        (size_t)term->first_parameter + (size_t)count > number_count) {
        return false;
    }
    switch (term->shape) {
    case SW_FUZZY_LINEAR:
        return true;
    case SW_FUZZY_POINTS:
        return count % 2 == 0;
    case SW_FUZZY_BELL:
        return count == 3;
    case SW_FUZZY_TRAPEZOID:
    case SW_FUZZY_GAUSSIAN_PRODUCT:
    case SW_FUZZY_SIGMOID_DIFFERENCE:
    case SW_FUZZY_SIGMOID_PRODUCT:
    case SW_FUZZY_PI_SHAPE:
        return count == 4;
    default:
        return count == 2;
    }
}

/* How many of the points have an abscissa of at most `x`. */
static int points_up_to(const double *points, int count, double x) {
    int low = 0;
    while (count > 0) {
        int half = count / 2;
        bool passed = points[2 * (low + half)] <= x;
        low += passed ? half + 1 : 0;
        count = passed ? count - half - 1 : half;
    }
    return low;
}

/* The height at `x` of the side that follows the first `passed` points. */
static double on_side(const double *points, int count, int passed, double x) {
    if (passed == 0 || passed == count) {
        return points[passed == 0 ? 1 : 2 * count - 1];
    }
    const double *from = points + 2 * (passed - 1), *to = from + 2;
    /* Measuring from the lower end keeps small memberships accurate. */
    const double *low = from[1] < to[1] ? from : to, *high = from[1] < to[1] ? to : from;
    return x == high[0] ? high[1] : low[1] + (high[1] - low[1]) * fabs((x - low[0]) / (high[0] - low[0]));
}

static double polyline(const double *points, int count, double x) {
    int passed = points_up_to(points, count, x);
    double value = on_side(points, count, passed, x);
    for (int i = passed - 1; i >= 0 && points[2 * i] == x; i--) {
        value = sw_fuzzy_max(points[2 * i + 1], value);
    }
    return value;
}

static double gaussian(double mean, double deviation, double x) {
    double z = (x - mean) / deviation;
    return sw_exp(-0.5 * z * z);
}

static double sigmoid(double center, double slope, double x) {
    return 1 / (1 + sw_exp(slope * (center - x)));
}

static double sigmoid_difference(const double *p, double x) {
    /* Where both are near 1, their mirror images are near 0 and keep the digits of the difference. */
    double mirror = p[1] * (x - p[0]) > 0 ? -1 : 1;
    return fabs(sigmoid(p[0], mirror * p[1], x) - sigmoid(p[3], mirror * p[2], x));
}

/* Two parabolas that lead from 0 to 1 as `share` does. NaN, from a side at infinity, gives 1. */
static double s_curve(double share) {
    share = sw_fuzzy_max(sw_fuzzy_min(share, 1), 0);
    return share <= 0.5 ? 2 * share * share : 1 - 2 * (1 - share) * (1 - share);
}

static double cosine(double center, double width, double x) {
    double share = (x - center) / width, root = fabs(share) < 0.5 ? sw_cos(SW_PI * share) : 0;
    return root * root;
}

static double concave(double inflection, double end, double x) {
    double distance = (end - x) / (end - inflection);
    return distance > 0 ? 1 / (1 + distance) : 1;
}

static double unit_shape(int shape, const double *p, int count, double x) {
    switch (shape) {
    case SW_FUZZY_TRAPEZOID:
        return sw_fuzzy_trapezoid(p, 1, x);
    case SW_FUZZY_POINTS:
        return polyline(p, count / 2, x);
    case SW_FUZZY_GAUSSIAN:
        return gaussian(p[0], p[1], x);
    case SW_FUZZY_GAUSSIAN_PRODUCT:
        return (x < p[0] ? gaussian(p[0], p[1], x) : 1) * (x > p[2] ? gaussian(p[2], p[3], x) : 1);
    case SW_FUZZY_BELL:
        return 1 / (1 + sw_pow(fabs((x - p[0]) / p[1]), 2 * p[2]));
    case SW_FUZZY_SIGMOID:
        return sigmoid(p[0], p[1], x);
    case SW_FUZZY_SIGMOID_DIFFERENCE:
        return sigmoid_difference(p, x);
    case SW_FUZZY_SIGMOID_PRODUCT:
        return sigmoid(p[0], p[1], x) * sigmoid(p[3], p[2], x);
    case SW_FUZZY_PI_SHAPE:
        return s_curve((x - p[0]) / (p[1] - p[0])) * s_curve((p[3] - x) / (p[3] - p[2]));
    case SW_FUZZY_COSINE:
        return cosine(p[0], p[1], x);
    case SW_FUZZY_SPIKE:
        return sw_exp(-fabs(10 * (x - p[0]) / p[1]));
    case SW_FUZZY_CONCAVE:
        return concave(p[0], p[1], x);
    default:
        return 0;
    }
}

static double finish(const sw_fuzzy_term *term, double unit) {
    double value = term->height * unit;
    value = term->power == 1 ? value : sw_pow(value, term->power);
    return term->complement ? 1 - value : value;
}

double sw_fuzzy_membership(const sw_fuzzy_term *term, const double *numbers, double x) {
    return finish(term, unit_shape(term->shape, numbers + term->first_parameter, term->parameter_count, x));
}

double sw_fuzzy_membership_inside(const sw_fuzzy_term *term, const double *numbers, double left, double x) {
    if (term->shape != SW_FUZZY_POINTS) {
        return sw_fuzzy_membership(term, numbers, x);
    }
    const double *points = numbers + term->first_parameter;
    int count = term->parameter_count / 2;
    return finish(term, on_side(points, count, points_up_to(points, count, left), x));
}
