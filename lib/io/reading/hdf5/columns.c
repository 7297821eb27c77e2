#include "io/reading/hdf5/columns.h"

#include "io/reading/hdf5/items.h"
#include "io/reading/limits.h"

#include <stdlib.h>
#include <string.h>

#define TOO_MANY "%s: there are more than %d columns; copy the log to a file of its own"

typedef struct Dataset {
    const char *path;
    hsize_t size[2];  // of a 2-D array, else 0
    int first, count; // its places: a vector's one, or a table's members
    bool table;
} Dataset;

typedef struct Catalogue {
    Arena *arena;
    hid_t file;
    const Table *table;
    const char *name;
    Mapping *mapping;
    const char *scope; // log.dataset as a full path, or ""
    LIST(Dataset) datasets;
    LIST(Hdf5Place) places;
    LIST(char *) headings; // the last part of each place's path, or "" outside the scope
    bool pandas;           // pandas wrote the file
    // While one dataset is looked at:
    const char *group, *link;
    bool alias;                       // the same name leads to it elsewhere, so here only its full path matches
    hid_t space, types[MOST_NESTING]; // its type, and those of the members that are being listed
    char *member;
    sheave_status status;
    sheave_error error;
} Catalogue;

// ---- Listing ----

static const char *full_path(Arena *arena, const char *base, const char *path) {
    char *full = *path == '/' ? arena_print(arena, "%s", path) : arena_print(arena, "%s/%s", base, path);
    for (char *end = full + strlen(full); end > full && end[-1] == '/';)
        *--end = '\0';
    return full;
}

static bool in_scope(const Catalogue *catalogue, const char *path) {
    size_t length = strlen(catalogue->scope);
    return !strncmp(path, catalogue->scope, length) && (!path[length] || path[length] == '/');
}

static void add_place(Catalogue *catalogue, Hdf5Place place) {
    Arena *arena = catalogue->arena;
    const char *heading = place.member ? place.member : strrchr(place.path, '/') + 1;
    *PUSH(arena, catalogue->places) = place;
    *PUSH(arena, catalogue->headings) =
        arena_print(arena, "%s", in_scope(catalogue, place.path) && !catalogue->alias ? heading : "");
    if (catalogue->places.count > MOST_COLUMNS)
        arena_raise(arena, SHEAVE_BAD_INPUT, TOO_MANY, catalogue->name, MOST_COLUMNS);
}

static Hdf5Place member_of(Catalogue *catalogue, Hdf5Place place, int depth, int index) {
    Arena *arena = catalogue->arena;
    catalogue->member = H5Tget_member_name(catalogue->types[depth], (unsigned)index);
    if (!catalogue->member)
        arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
    const char **members = NEW(arena, const char *, depth + 2), *name = arena_print(arena, "%s", catalogue->member);
    H5free_memory(catalogue->member);
    catalogue->member = NULL;
    for (int i = 0; i <= depth; i++)
        members[i] = i < depth ? place.members[i] : name;
    place.members = members;
    place.member = depth ? arena_print(arena, "%s.%s", place.member, name) : name;
    place.path = arena_print(arena, "%s/%s", place.path, name);
    return place;
}

// A compound's own members come before those inside them, so that column numbers count only those.
static void add_members(Catalogue *catalogue, Hdf5Place place, int depth) {
    int first = catalogue->places.count, count = H5Tget_nmembers(catalogue->types[depth]);
    for (int i = 0; i < count; i++)
        add_place(catalogue, member_of(catalogue, place, depth, i));
    for (int i = 0; i < count && depth + 1 < MOST_NESTING; i++) {
        if (H5Tget_member_class(catalogue->types[depth], (unsigned)i) != H5T_COMPOUND)
            continue;
        hdf5_release(catalogue->types[depth + 1]);
        catalogue->types[depth + 1] = H5Tget_member_type(catalogue->types[depth], (unsigned)i);
        add_members(catalogue, catalogue->places.items[first + i], depth + 1);
    }
}

static void add_dataset(void *context) {
    Catalogue *catalogue = context;
    hsize_t size[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(catalogue->space, size, NULL), long_axes = 0, axis = 0;
    for (int i = 0; i < rank; i++)
        if (size[i] != 1) {
            long_axes++;
            axis = i;
        }
    Dataset dataset = {.path = arena_print(catalogue->arena, "%s/%s", catalogue->group, catalogue->link),
                       .first = catalogue->places.count};
    dataset.table = H5Tget_class(catalogue->types[0]) == H5T_COMPOUND;
    if (rank == 2 && !dataset.table)
        memcpy(dataset.size, size, sizeof dataset.size);
    if (rank > 0 && long_axes <= 1) { // MATLAB's (1, N) and (N, 1) are vectors
        Hdf5Place place = {.dataset = dataset.path, .path = dataset.path, .axis = axis, .rows = size[axis]};
        dataset.count = dataset.table ? H5Tget_nmembers(catalogue->types[0]) : 1;
        if (dataset.table)
            add_members(catalogue, place, 0);
        else
            add_place(catalogue, place);
    }
    *PUSH(catalogue->arena, catalogue->datasets) = dataset;
    if (catalogue->datasets.count > MOST_COLUMNS)
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT, TOO_MANY, catalogue->name, MOST_COLUMNS);
}

static bool is_alias(const Catalogue *catalogue, hid_t group, const char *link, const H5L_info_t *info) {
    char target[1024] = "";
    return info->type == H5L_TYPE_SOFT && H5Lget_val(group, link, target, sizeof target - 1, H5P_DEFAULT) >= 0 &&
           *target == '/' && in_scope(catalogue, target) && !strcmp(basename(target), basename(link));
}

// netCDF keeps a dataset of zeros for a dimension that has no variable.
static bool is_bare_dimension(hid_t dataset) {
    return strstr(attribute_text(dataset, "NAME").text, "not a netCDF variable") != NULL;
}

// Nothing may be raised through HDF5's own frames, hence the guard. MATLAB keeps its bookkeeping under #refs#.
static herr_t visit(hid_t group, const char *link, const H5L_info_t *info, void *context) {
    Catalogue *catalogue = context;
    if (*link == '#' || info->type == H5L_TYPE_EXTERNAL)
        return 0;
    hid_t dataset = H5Dopen2(group, link, H5P_DEFAULT);
    if (dataset < 0)
        catalogue->pandas |= H5Aexists_by_name(group, link, "pandas_type", H5P_DEFAULT) > 0;
    if (dataset > 0 && !is_bare_dimension(dataset)) {
        catalogue->link = link;
        catalogue->alias = is_alias(catalogue, group, link, info) || (*catalogue->group && !*catalogue->scope);
        catalogue->types[0] = H5Dget_type(dataset);
        catalogue->space = H5Dget_space(dataset);
        catalogue->status = arena_guard(catalogue->arena, add_dataset, catalogue, &catalogue->error);
        if (catalogue->member)
            H5free_memory(catalogue->member);
        hdf5_release(catalogue->space);
        for (int i = 0; i < MOST_NESTING; catalogue->types[i++] = 0)
            hdf5_release(catalogue->types[i]);
    }
    hdf5_release(dataset);
    return catalogue->status != SHEAVE_OK;
}

static bool is_listed(const Catalogue *catalogue, const char *path) {
    size_t length = strlen(path);
    FOR_EACH (dataset, catalogue->datasets)
        if (!strncmp(dataset->path, path, length) && (!dataset->path[length] || dataset->path[length] == '/'))
            return true;
    return false;
}

// Listing the file does not go through links to groups, so a group that the model names is listed under that name.
static void list_group(Catalogue *catalogue, const char *path) {
    hid_t group =
        is_listed(catalogue, path) ? H5I_INVALID_HID : H5Gopen2(catalogue->file, *path ? path : "/", H5P_DEFAULT);
    catalogue->group = path;
    bool damaged = group > 0 ? H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, visit, catalogue) < 0 : !*path;
    hdf5_release(group);
    if (damaged)
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT, HDF5_DAMAGED, catalogue->name);
    if (catalogue->status != SHEAVE_OK)
        arena_raise(catalogue->arena, catalogue->status, "%s", catalogue->error.message);
}

static void list_groups_of(Catalogue *catalogue, const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        list_group(catalogue, arena_print(catalogue->arena, "%.*s", (int)(end - path), path));
    }
}

static void list_datasets(Catalogue *catalogue) {
    list_group(catalogue, "");
    list_groups_of(catalogue, catalogue->scope);
    for (const Binding *b = catalogue->mapping->bindings; b <= catalogue->mapping->time; b++)
        if (b->from && strchr(b->from, '/'))
            list_groups_of(catalogue, full_path(catalogue->arena, catalogue->scope, b->from));
    if (!catalogue->datasets.count || !is_listed(catalogue, catalogue->scope))
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT,
                    "%s: there is no dataset in '%s/'; check the file and log.dataset", catalogue->name,
                    catalogue->scope);
}

// ---- Finding ----

// Each of these leaves `place` alone if there is no such column.
static void find_in_dataset(const Catalogue *catalogue, const Dataset *dataset, long position, Hdf5Place *place) {
    if (dataset->table) {
        if (position <= dataset->count)
            *place = catalogue->places.items[dataset->first + position - 1];
        return;
    }
    if (catalogue->mapping->time_axis == AXIS_UNSTATED)
        arena_raise(
            catalogue->arena, SHEAVE_BAD_INPUT,
            "%s: %s is a %llu x %llu array; set log.time_axis to rows if each row is one sample, or else to columns",
            catalogue->name, dataset->path, (unsigned long long)dataset->size[0], (unsigned long long)dataset->size[1]);
    int axis = catalogue->mapping->time_axis == AXIS_COLUMNS;
    if ((hsize_t)position <= dataset->size[!axis])
        *place = (Hdf5Place){.dataset = dataset->path,
                             .path = arena_print(catalogue->arena, "%s/%ld", dataset->path, position),
                             .axis = axis,
                             .line = (hsize_t)position - 1,
                             .rows = dataset->size[axis]};
}

static void find_by_path(Catalogue *catalogue, const char *from, Hdf5Place *place) {
    const char *path = full_path(catalogue->arena, catalogue->scope, from);
    FOR_EACH (known, catalogue->places)
        if (!strcmp(known->path, path)) {
            *place = *known;
            return;
        }
    FOR_EACH (dataset, catalogue->datasets) {
        size_t length = strlen(dataset->path);
        if (strncmp(path, dataset->path, length) != 0 || (!dataset->table && !dataset->size[0]))
            continue;
        if (!path[length])
            arena_raise(catalogue->arena, SHEAVE_BAD_INPUT, "%s: %s has several columns; choose one, as in %s/1",
                        catalogue->name, path, path);
        char *end;
        long position = path[length] == '/' ? strtol(path + length + 1, &end, 10) : 0;
        if (position > 0 && !*end)
            find_in_dataset(catalogue, dataset, position, place);
    }
}

static Headings headings_of(const Catalogue *catalogue) {
    return (Headings){.names = catalogue->headings.items, .count = catalogue->headings.count, .place = catalogue->name};
}

static void find_by_name(const Catalogue *catalogue, const Binding *binding, Hdf5Place *place) {
    Headings headings = headings_of(catalogue);
    int rival, found = headings_find(&headings, catalogue->mapping, binding, &rival);
    if (rival >= 0)
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT,
                    "%s: %s and %s could both be '%s'; give its path in %s, or a group in log.dataset", catalogue->name,
                    catalogue->places.items[found].path, catalogue->places.items[rival].path, binding->name,
                    binding->key);
    if (found >= 0)
        *place = catalogue->places.items[found];
}

// The table or array that column numbers refer to, or NULL.
static const Dataset *numbered_dataset(Catalogue *catalogue) {
    const Dataset *found = NULL;
    FOR_EACH (dataset, catalogue->datasets) {
        if (!in_scope(catalogue, dataset->path) || (!dataset->table && (dataset->count || !dataset->size[0])))
            continue;
        if (found)
            arena_raise(catalogue->arena, SHEAVE_BAD_INPUT,
                        "%s: column numbers could refer to %s or %s; name one in log.dataset", catalogue->name,
                        found->path, dataset->path);
        found = dataset;
    }
    return found;
}

static void find_by_number(Catalogue *catalogue, const Binding *binding, Hdf5Place *place) {
    Hdf5Place named = {0};
    find_by_name(catalogue, binding, &named);
    const Dataset *dataset = numbered_dataset(catalogue);
    if (!dataset) { // the model's column numbers must be meant for CSV, so go by name
        *place = named;
        return;
    }
    find_in_dataset(catalogue, dataset, binding->position, place);
    if (named.path && (!place->path || strcmp(named.path, place->path) != 0))
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT,
                    "%s: there is %s, but %s says column %d of %s; correct that key", catalogue->name, named.path,
                    binding->key, binding->position, dataset->path);
    if (!place->path && binding->required)
        arena_raise(catalogue->arena, SHEAVE_BAD_INPUT, "%s: %s has no column %d for '%s'; check %s and log.time_axis",
                    catalogue->name, dataset->path, binding->position, binding->name, binding->key);
}

static void find(Catalogue *catalogue, Binding *binding, Hdf5Place *place) {
    Headings headings = headings_of(catalogue);
    if (binding->quoted)
        heed_number_as_heading(catalogue->table, &headings, binding);
    if (binding->position)
        find_by_number(catalogue, binding, place);
    else
        find_by_path(catalogue, binding->from ? binding->from : binding->name, place);
    if (!binding->position && !place->path)
        find_by_name(catalogue, binding, place);
    if (place->path || !binding->required)
        return;
    if (catalogue->pandas)
        arena_raise(
            catalogue->arena, SHEAVE_BAD_INPUT,
            "%s: no column '%s' can be found in this layout of pandas's own; save the frame with format='table', "
            "data_columns=True, or give pandas.read_hdf(FILE) to sheave.run() in Python",
            catalogue->name, binding->from ? binding->from : binding->name);
    if (binding->from && strchr(binding->from, '/'))
        for (int i = 0; i < headings.count; i++)
            catalogue->headings.items[i] = arena_print(catalogue->arena, "%s", catalogue->places.items[i].path);
    headings_raise_missing(catalogue->arena, &headings, catalogue->mapping, binding);
}

Hdf5Place *hdf5_find_columns(Arena *arena, hid_t file, const Table *table) {
    Mapping *mapping = table->mapping;
    Catalogue catalogue = {.arena = arena, .file = file, .table = table, .name = table->name, .mapping = mapping};
    catalogue.scope = mapping->dataset ? full_path(arena, "", mapping->dataset) : "";
    list_datasets(&catalogue);
    Hdf5Place *places = NEW(arena, Hdf5Place, mapping->column_count + 1);
    for (int i = 0; i <= mapping->column_count; i++) {
        Binding *binding = &mapping->bindings[i];
        if (!binding->excluded)
            find(&catalogue, binding, &places[i]);
        binding->source = places[i].path ? i : -1;
    }
    number_rows_without_time(mapping);
    return places;
}
