/* Everything that can be seen from one cell. */
#pragma once

#include "grid/grid.h"

/* Sets to 1 the entries of `seen`, a row-major array of height × width zeros, for the cells in view whose
 * centres are within `radius` of the origin's. The radius is at least 0, and may be infinite.
 *
 * A transparent cell is in view just if sw_line_is_clear joins the two centres. A wall is in view if any part
 * of it is, or if it is next along a diagonal from the origin to a transparent cell in view: that shows the
 * corners of a room. From inside a wall nothing is in view. */
sw_status sw_field_of_view(const sw_grid *grid, int32_t origin, double radius, const sw_interrupt *interrupt,
                           uint8_t *seen);
