/* The defuzzifiers that look for the top of the outline: mean, smallest and largest of maximum. */
#include "fuzzy/outline.h"

#include <math.h>

/* Heights tie if they differ by this share, since 0.3 and 1 - 0.7 are meant to be the same. */
#define TIE 1e-12
/* Places closer than this share of the range are one point. */
#define SAME_PLACE 1e-10

/* Cuts that are added up can peak anywhere, so such a curve is sampled, and each peak is then refined. */
#define SAMPLES 32
#define REFINEMENTS 48

typedef struct summit {
    double height, same_place;
    double first, last;
    double length, moment; /* of the plateaus, about `first` */
    double peaks, offsets; /* how many separate points there are, and their sum from `first` */
} summit;

/* Whether the height ties with the top. A higher one becomes the top. */
static bool reaches(summit *top, double y) {
    if (y > top->height * (1 + TIE)) {
        *top = (summit){.height = y, .same_place = top->same_place};
    }
    return y > 0 && y >= top->height * (1 - TIE);
}

static void add_point(summit *top, double x) {
    top->first = top->peaks == 0 ? x : top->first;
    if (top->peaks == 0 || x - top->last > top->same_place) {
        top->peaks++;
        top->offsets += x - top->first;
    }
    top->last = x;
}

static void add_line(void *context, double x0, double y0, double x1, double y1) {
    summit *top = context;
    if (!reaches(top, sw_fuzzy_max(y0, y1))) {
        return;
    }
    bool plateau = reaches(top, sw_fuzzy_min(y0, y1));
    add_point(top, plateau || y0 > y1 ? x0 : x1);
    if (plateau) {
        top->length += x1 - x0;
        top->moment += (x1 - x0) * ((x0 - top->first) + (x1 - x0) / 2);
        top->last = x1;
    }
}

/* Golden-section search for a peak between two places. */
static double climb(sw_fuzzy_outline *outline, double low, double high) {
    const double golden = 0.6180339887498949;
    double best = low + golden * (high - low), height = sw_fuzzy_curve_height(outline, best);
    for (int step = 0; step < REFINEMENTS; step++) {
        double trial = best + (1 - golden) * (best - low > high - best ? low - best : high - best);
        double trial_height = sw_fuzzy_curve_height(outline, trial);
        if (trial_height > height) {
            *(trial < best ? &high : &low) = best;
            best = trial, height = trial_height;
        } else {
            *(trial < best ? &low : &high) = trial;
        }
    }
    return best;
}

/* Where a bounded sum leaves its ceiling, between a place that is on it and one that is not. */
static double ceiling_edge(sw_fuzzy_outline *outline, double on, double off) {
    for (int step = 0; step < REFINEMENTS; step++) {
        double middle = on + (off - on) / 2;
        *(sw_fuzzy_curve_height(outline, middle) < 1 ? &off : &on) = middle;
    }
    return on;
}

static void add_chord(summit *top, sw_fuzzy_outline *outline, double x0, double y0, double x1, double y1) {
    if (outline->output->aggregation == SW_FUZZY_BOUNDED_SUM && (y0 < 1) != (y1 < 1)) {
        double edge = y0 < 1 ? ceiling_edge(outline, x1, x0) : ceiling_edge(outline, x0, x1);
        add_line(top, y0 < 1 ? edge : x0, 1, y0 < 1 ? x1 : edge, 1);
    } else {
        add_line(top, x0, y0, x1, y1);
    }
}

static void add_curve(void *context, sw_fuzzy_outline *outline, double x0, double x1) {
    /* The maximum of monotone cuts peaks at an end. Its middle tells a plateau from a valley. */
    bool peaks_at_ends = outline->output->aggregation == SW_FUZZY_MAX;
    int last = peaks_at_ends ? 2 : SAMPLES;
    double x[SAMPLES + 1], y[SAMPLES + 1];
    for (int i = 0; i <= last; i++) {
        x[i] = i == last ? x1 : x0 + (x1 - x0) * i / last;
        y[i] = sw_fuzzy_curve_height(outline, x[i]);
    }
    double from = x0, from_height = y[0];
    for (int i = 0; i <= last; i++) {
        int before = i > 0 ? i - 1 : i, after = i < last ? i + 1 : i;
        double peak = x[i], height = y[i];
        if (!peaks_at_ends && height >= sw_fuzzy_max(y[before], y[after]) &&
            height > sw_fuzzy_min(y[before], y[after]) * (1 + TIE)) {
            peak = climb(outline, sw_fuzzy_max(x[before], from), x[after]);
            height = sw_fuzzy_curve_height(outline, peak);
        }
        bool higher = height > y[i] * (1 + TIE);
        add_chord(context, outline, from, from_height, higher ? peak : x[i], higher ? height : y[i]);
        from = higher ? peak : x[i], from_height = higher ? height : y[i];
    }
    add_chord(context, outline, from, from_height, x1, y[last]);
}

/* The mean weighs plateaus by their length. Single points count only if there is no plateau. */
double sw_fuzzy_maximum(sw_fuzzy_outline *outline, int defuzzifier) {
    static const sw_fuzzy_visitor visitor = {add_line, add_curve};
    const double *knots = outline->numbers + outline->output->first_knot;
    summit top = {.same_place = SAME_PLACE * (knots[outline->output->knot_count - 1] - knots[0])};
    sw_fuzzy_walk(outline, &visitor, &top);
    if (top.peaks == 0) {
        return NAN;
    }
    if (defuzzifier != SW_FUZZY_MEAN_OF_MAXIMUM) {
        return defuzzifier == SW_FUZZY_SMALLEST_OF_MAXIMUM ? top.first : top.last;
    }
    return top.first + (top.length > top.same_place ? top.moment / top.length : top.offsets / top.peaks);
}
