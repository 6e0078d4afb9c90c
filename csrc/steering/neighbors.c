/* Building the spatial index. */
#include "steering/neighbors.h"

#include "base/memory.h"
#include "base/simd.h"
#include "base/vector.h"
#include "steering/bins.h"

#include <string.h>

/* Up to here, looking at every agent is quicker than sorting them. */
#define SMALL_CROWD 32
/* Flocking takes a row's agents eight at a time, so thinner rows would leave lanes idle. */
#define AGENTS_PER_ROW 16
/* Columns are counted in floats, which are whole up to 2^24. */
#define MAX_COLUMNS (1 << 24)
#define MAX_CAPACITY (1 << 28)
#define AGENTS_PER_CHECK 16384
/* Keeps the scales finite for a crowd on one point or line. */
#define MIN_EXTENT 1e-20F

/* Every array has four-byte entries, and room for a vector to be read from its last one. */
static void *allocate_array(size_t count, bool *failed) {
    void *array = sw_allocate(count + SW_LANES, sizeof(float));
    *failed |= array == NULL;
    return array;
}

static sw_crowd allocate_crowd(size_t count, bool *failed) {
    sw_crowd crowd;
    crowd.x = allocate_array(count, failed);
    crowd.y = allocate_array(count, failed);
    crowd.vx = allocate_array(count, failed);
    crowd.vy = allocate_array(count, failed);
    crowd.ids = allocate_array(count, failed);
    return crowd;
}

static void free_crowd(const sw_crowd *crowd) {
    sw_free(crowd->x);
    sw_free(crowd->y);
    sw_free(crowd->vx);
    sw_free(crowd->vy);
    sw_free(crowd->ids);
}

static void use_single_bin(sw_neighbors *neighbors, int32_t count) {
    neighbors->count = count;
    neighbors->bounds = (sw_box){0, 0, neighbors->width, neighbors->height};
    neighbors->row_count = 1;
    neighbors->rows.last_column[0] = 0;
    neighbors->rows.first_bin[1] = 1;
    neighbors->first_slots[1] = count;
}

sw_status sw_neighbors_create(int32_t capacity, float width, float height, float radius, bool wrap,
                              sw_neighbors **neighbors) {
    *neighbors = NULL;
    if (capacity < 0 || capacity > MAX_CAPACITY || !(width > 0 && height > 0 && radius >= 0)) {
        return SW_INVALID;
    }
    sw_neighbors *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    *made = (sw_neighbors){.width = width, .height = height, .radius = radius, .wrap = wrap};
    size_t agents = (size_t)capacity, rows = agents / AGENTS_PER_ROW + 1;
    bool failed = false;
    made->sorted = allocate_crowd(agents, &failed);
    made->staged = allocate_crowd(agents, &failed);
    made->rows.first_bin = allocate_array(rows, &failed);
    made->rows.last_column = allocate_array(rows, &failed);
    made->rows.columns_per_unit = allocate_array(rows, &failed);
    made->first_slots = allocate_array(agents + rows, &failed);
    made->bins = allocate_array(agents, &failed);
    made->tallies = allocate_array(4 * rows, &failed);
    made->pull_x = allocate_array(agents, &failed);
    made->pull_y = allocate_array(agents, &failed);
    if (failed) {
        sw_neighbors_destroy(made);
        return SW_NO_MEMORY;
    }
    use_single_bin(made, 0);
    *neighbors = made;
    return SW_OK;
}

void sw_neighbors_destroy(sw_neighbors *neighbors) {
    if (neighbors != NULL) {
        free_crowd(&neighbors->sorted);
        free_crowd(&neighbors->staged);
        sw_free(neighbors->rows.first_bin);
        sw_free(neighbors->rows.last_column);
        sw_free(neighbors->rows.columns_per_unit);
        sw_free(neighbors->pull_x);
        sw_free(neighbors->pull_y);
        sw_free(neighbors->first_slots);
        sw_free(neighbors->bins);
        sw_free(neighbors->tallies);
        sw_free(neighbors);
    }
}

static void find_extent(const float *values, int32_t count, float *min, float *max) {
    if (count < SW_LANES) {
        *min = INFINITY;
        *max = -INFINITY;
        for (int32_t i = 0; i < count; i++) {
            *min = sw_min(*min, values[i]);
            *max = sw_max(*max, values[i]);
        }
        return;
    }
    sw_f8 low = sw_f8_load_unaligned(values + count - SW_LANES), high = low;
    for (int32_t i = 0; i + SW_LANES <= count; i += SW_LANES) {
        sw_f8 some = sw_f8_load_unaligned(values + i);
        low = sw_f8_min(low, some);
        high = sw_f8_max(high, some);
    }
    *min = sw_f8_min_lane(low);
    *max = sw_f8_max_lane(high);
}

sw_patch sw_neighbors_patch(const sw_neighbors *neighbors, sw_slots staged) {
    sw_patch patch = {.slots = staged};
    int32_t count = staged.last - staged.first;
    find_extent(neighbors->staged.x + staged.first, count, &patch.box.left, &patch.box.right);
    find_extent(neighbors->staged.y + staged.first, count, &patch.box.top, &patch.box.bottom);
    return patch;
}

static void lay_out_rows(sw_neighbors *neighbors, sw_box bounds) {
    neighbors->bounds = bounds;
    float extent = bounds.bottom - bounds.top + MIN_EXTENT;
    int32_t max_rows = neighbors->count / AGENTS_PER_ROW;
    int32_t rows = sw_bins_clamp(extent / (neighbors->radius + MIN_EXTENT), (float)max_rows);
    neighbors->row_count = rows > 1 ? rows : 1;
    neighbors->rows_per_unit = (float)neighbors->row_count / extent;
    neighbors->row_height = extent / (float)neighbors->row_count;
    int32_t bin_count = neighbors->count + neighbors->row_count;
    neighbors->rows.first_bin[neighbors->row_count] = bin_count;
    neighbors->first_slots[bin_count] = neighbors->count;
}

/* Some rows, and the slots that their agents will fill. A row has a bin for each agent and one more, so a
 * band's bins start at the sum of its first slot and first row, whatever the other bands hold. */
typedef struct band {
    int32_t first_row, end_row;
    sw_slots slots;
} band;

/* Needs each agent's row in `bins`. */
static void lay_out_columns(const sw_neighbors *neighbors, band rows) {
    const sw_neighbors index = *neighbors; /* a copy, which the stores below cannot alias */
    /* Successive agents mostly share a row. With one counter a row, each would wait for the one before. */
    memset(index.tallies + 4 * rows.first_row, 0,
           4 * (size_t)(rows.end_row - rows.first_row) * sizeof(int32_t));
    for (int32_t i = rows.slots.first; i < rows.slots.last; i++) {
        index.tallies[4 * index.bins[i] + (i & 3)]++;
    }
    float per_unit = 1 / (index.bounds.right - index.bounds.left + MIN_EXTENT);
    for (int32_t row = rows.first_row, bin = rows.slots.first + row; row < rows.end_row; row++) {
        const int32_t *tally = index.tallies + 4 * row;
        int32_t bins = tally[0] + tally[1] + tally[2] + tally[3] + 1;
        int32_t columns = bins < MAX_COLUMNS ? bins : MAX_COLUMNS;
        index.rows.first_bin[row] = bin;
        index.rows.last_column[row] = (float)(columns - 1);
        index.rows.columns_per_unit[row] = (float)columns * per_unit;
        bin += bins;
    }
}

static inline void copy_agent(const sw_crowd *to, int32_t slot, const sw_crowd *from, int32_t source,
                              int32_t id) {
    to->x[slot] = from->x[source];
    to->y[slot] = from->y[source];
    to->vx[slot] = from->vx[source];
    to->vy[slot] = from->vy[source];
    to->ids[slot] = id;
}

/* A stable counting sort. It fills each bin from its end, so that the bin's cursor is left at its start.
 * `members` gives the band's agents in order, by their staged slots. NULL means the band's own slots. */
SW_INLINE sw_status fill_bins(const sw_neighbors *neighbors, band rows, const int32_t *members,
                              const sw_interrupt *interrupt) {
    const sw_neighbors index = *neighbors;
    const int32_t first = rows.slots.first, first_bin = first + rows.first_row;
    const int32_t end_bin = rows.slots.last + rows.end_row;
    memset(index.first_slots + first_bin, 0, (size_t)(end_bin - first_bin) * sizeof(int32_t));
    for (int32_t i = first; i < rows.slots.last; i++) {
        index.bins[i] = sw_bins_bin(&index, index.bins[i], index.staged.x[members == NULL ? i : members[i]]);
        index.first_slots[index.bins[i]]++;
    }
    for (int32_t bin = first_bin, total = first; bin < end_bin; bin++) {
        total += index.first_slots[bin];
        index.first_slots[bin] = total;
    }
    for (int32_t end = rows.slots.last; end > first; end -= AGENTS_PER_CHECK) {
        int32_t start = end - first < AGENTS_PER_CHECK ? first : end - AGENTS_PER_CHECK;
        for (int32_t i = end - 1; i >= start; i--) {
            int32_t slot = --index.first_slots[index.bins[i]], source = members == NULL ? i : members[i];
            copy_agent(&index.sorted, slot, &index.staged, source, index.staged.ids[source]);
        }
        SW_TRY(sw_poll(true, interrupt));
    }
    return SW_OK;
}

sw_status sw_neighbors_sort(sw_neighbors *neighbors, int32_t count, const sw_interrupt *interrupt) {
    if (count <= SMALL_CROWD) {
        for (int32_t i = 0; i < count; i++) {
            copy_agent(&neighbors->sorted, i, &neighbors->staged, i, neighbors->staged.ids[i]);
        }
        use_single_bin(neighbors, count);
        return SW_OK;
    }
    neighbors->count = count;
    lay_out_rows(neighbors, sw_neighbors_patch(neighbors, (sw_slots){0, count}).box);
    const sw_neighbors index = *neighbors;
    for (int32_t i = 0; i < count; i++) {
        index.bins[i] = sw_bins_row(&index, index.staged.y[i]);
    }
    band all = {0, index.row_count, {0, count}};
    lay_out_columns(neighbors, all);
    return fill_bins(neighbors, all, NULL, interrupt);
}

bool sw_neighbors_plan(sw_neighbors *neighbors, const sw_patch *patches, int32_t patch_count, int32_t bands,
                       int32_t *first_rows) {
    if (neighbors->count <= SMALL_CROWD) {
        return false;
    }
    sw_box all = patches[0].box;
    for (const sw_patch *patch = patches + 1; patch < patches + patch_count; patch++) {
        all = (sw_box){sw_min(all.left, patch->box.left), sw_min(all.top, patch->box.top),
                       sw_max(all.right, patch->box.right), sw_max(all.bottom, patch->box.bottom)};
    }
    lay_out_rows(neighbors, all);
    first_rows[0] = 0;
    for (int32_t i = 1; i < bands; i++) {
        int32_t row = sw_bins_row(neighbors, neighbors->staged.y[(int64_t)neighbors->count * i / bands]);
        first_rows[i] = row > first_rows[i - 1] ? row : first_rows[i - 1];
    }
    first_rows[bands] = neighbors->row_count;
    return true;
}

static bool reaches(const sw_neighbors *index, const sw_patch *patch, int32_t first_row, int32_t end_row) {
    return sw_bins_row(index, patch->box.bottom) >= first_row && sw_bins_row(index, patch->box.top) < end_row;
}

static int32_t count_above(const sw_neighbors *index, const sw_patch *patch, int32_t row) {
    if (!reaches(index, patch, 0, row)) {
        return 0;
    }
    if (!reaches(index, patch, row, index->row_count)) {
        return patch->slots.last - patch->slots.first;
    }
    int32_t count = 0;
    for (int32_t i = patch->slots.first; i < patch->slots.last; i++) {
        count += sw_bins_row(index, index->staged.y[i]) < row;
    }
    return count;
}

sw_slots sw_neighbors_sort_band(const sw_neighbors *neighbors, const sw_patch *patches, int32_t patch_count,
                                int32_t first_row, int32_t end_row, int32_t *scratch) {
    const sw_neighbors index = *neighbors;
    const sw_patch *end = first_row < end_row ? patches + patch_count : patches;
    int32_t first = 0;
    for (const sw_patch *patch = patches; patch < end; patch++) {
        first += count_above(&index, patch, first_row);
    }
    int32_t last = first;
    for (const sw_patch *patch = patches; patch < end; patch++) {
        const sw_slots slots = reaches(&index, patch, first_row, end_row) ? patch->slots : (sw_slots){0, 0};
        for (int32_t i = slots.first; i < slots.last; i++) {
            int32_t row = sw_bins_row(&index, index.staged.y[i]);
            if (row >= first_row && row < end_row) {
                index.bins[last] = row;
                scratch[last++] = i;
            }
        }
    }
    band rows = {first_row, end_row, {first, last}};
    lay_out_columns(neighbors, rows);
    fill_bins(neighbors, rows, scratch, NULL);
    return rows.slots;
}

void sw_neighbors_build(sw_neighbors *neighbors, const sw_motion *motion, const int32_t *ids, int32_t count) {
    const sw_crowd from = {motion->x, motion->y, motion->vx, motion->vy, NULL};
    const sw_crowd to = count <= SMALL_CROWD ? neighbors->sorted : neighbors->staged;
    for (int32_t i = 0; i < count; i++) {
        copy_agent(&to, i, &from, ids[i], ids[i]);
    }
    if (count <= SMALL_CROWD) {
        use_single_bin(neighbors, count);
    } else {
        sw_neighbors_sort(neighbors, count, NULL);
    }
}
