/* Tables of typed columns, from arrays and from Arrow's C stream interface. */
#include <stddef.h>

#include "fixtures.h"

static cdtree_array column(const char *name, cdtree_cell_type type, const void *data, size_t rows) {
    return (cdtree_array){
        .size = sizeof(cdtree_array), .name = name, .cell_type = type, .data = data, .rows = rows};
}

static cdtree_frame *frame_of(const cdtree_array *columns, size_t count) {
    cdtree_frame *frame;
    OK(cdtree_frame_new(&frame));
    OK(cdtree_frame_add(frame, columns, count));
    return frame;
}

static cdtree_matrix features(const cdtree_frame *frame) {
    cdtree_matrix x;
    OK(cdtree_frame_get_matrix(frame, &x));
    return x;
}

static int shows(const cdtree_tree *tree, const char *words) {
    char *text;
    OK(cdtree_export(tree, "text", NULL, &text, NULL));
    const int found = strstr(text, words) != NULL;
    cdtree_free_buffer(text);
    return found;
}

static int gives(const cdtree_tree *tree, cdtree_frame *frame, const int32_t *labels) {
    const cdtree_dataset data = labelled(features(frame), labels);
    const int right = predicts(tree, &data);
    cdtree_frame_free(frame);
    return right;
}

static void levels_and_labels_go_by_name(void) {
    const char *sizes[] = {"XS", "XS", "S", "S", "M", "L"}, *levels[] = {"XS", "S", "M", "L", "XL"};
    const char *fits[] = {"yes", "yes", "yes", "yes", "no", "no"};
    const int16_t ages[] = {30, 40, 30, 40, 30, 40};
    const cdtree_array columns[] = {column("fits", CDTREE_STRING, fits, 6),
                                    column("size", CDTREE_STRING, sizes, 6),
                                    column("age", CDTREE_INT16, ages, 6)};
    cdtree_frame *frame = frame_of(columns, 3);
    size_t col;
    OK(cdtree_frame_find(frame, "Size", &col));
    OK(cdtree_frame_declare(frame, col, "ordered", levels, 5));
    OK(cdtree_frame_set_target(frame, 0));
    cdtree_schema *schema;
    int32_t labels[6];
    OK(cdtree_schema_new(0, &schema));
    OK(cdtree_frame_get_labels(frame, schema, labels, 6));
    cdtree_tree *tree = new_tree();
    const cdtree_dataset data = labelled(features(frame), labels);
    OK(cdtree_set_schema(tree, schema));
    OK(cdtree_fit(tree, &data, NULL));
    CHECK(shows(tree, "fits") && shows(tree, "size <= S: yes"));

    const char *later_sizes[] = {"XL", "xs ", "huge"};
    const double later_ages[] = {1, 2, 3};
    const cdtree_array later[] = {column("age", CDTREE_DOUBLE, later_ages, 3),
                                  column("size", CDTREE_STRING, later_sizes, 3)};
    cdtree_frame *other = frame_of(later, 2);
    const cdtree_matrix x = features(other);
    size_t unseen[2], splits[2];
    OK(cdtree_count_unseen(tree, &x, 1, unseen, 2));
    OK(cdtree_get_split_counts(tree, splits, 2));
    CHECK(unseen[0] == 1 && unseen[1] == 0 && splits[0] == 1 && splits[1] == 0);
    CHECK(gives(tree, other, (int32_t[]){0, 1, 1}));

    other = frame_of(later, 1);
    const cdtree_matrix short_x = features(other);
    FAILS(SHAPE, "no column \"size\"", cdtree_predict_labels(tree, &short_x, labels, 3));
    OK(cdtree_frame_add(other, later + 1, 1));
    FAILS(SHAPE, "cdtree_frame_get_matrix", cdtree_predict_labels(tree, &short_x, labels, 3));
    cdtree_frame_free(other);
    cdtree_frame_free(frame);
    cdtree_schema_free(schema);
    cdtree_free(tree);
}

static void times_masks_and_dictionaries(void) {
    /* 2024-03-04 to 2024-03-07, from the last back. */
    const int64_t days[] = {19789, 19788, 19787, 19786};
    cdtree_array applied = column("applied", CDTREE_INT64, days + 3, 4);
    applied.stride = -1;
    applied.kind = "datetime";
    applied.unit = "D";
    cdtree_frame *frame = frame_of(&applied, 1);
    cdtree_tree *tree = fitted(labelled(features(frame), (int32_t[]){0, 0, 1, 1}));
    CHECK(shows(tree, "applied <= 2024-03-05"));
    cdtree_frame_free(frame);

    const cdtree_array texts =
        column(NULL, CDTREE_STRING, (const char *[]){"2024-04-01", "2024/1/1", "soon"}, 3);
    cdtree_array later = column("applied", CDTREE_INT8, (int8_t[]){1, 0, -1, 2}, 4);
    later.dictionary = &texts;
    later.missing = (uint8_t[]){0, 0, 0, 1};
    CHECK(gives(tree, frame_of(&later, 1), (int32_t[]){0, 1, 0, 0}));

    later.missing = NULL;
    frame = frame_of(&later, 1);
    const cdtree_matrix x = features(frame);
    FAILS(DATA, "column \"applied\", row 3: \"soon\" is not a date",
          cdtree_predict_labels(tree, &x, (int32_t[4]){0}, 4));
    cdtree_frame_free(frame);
    cdtree_free(tree);
}

static void a_struct_may_be_older_or_newer(void) {
    const float cells[] = {1, 2};
    struct {
        cdtree_array known;
        size_t later;
    } newer[2] = {{column("a", CDTREE_FLOAT, cells, 2), 0}, {column("b", CDTREE_FLOAT, cells, 2), 0}};
    newer[0].known.size = newer[1].known.size = sizeof *newer;
    cdtree_frame *frame = frame_of(&newer[0].known, 2);
    newer[1].later = 1;
    FAILS(PARAMETER, "newer", cdtree_frame_add(frame, &newer[0].known, 2));

    cdtree_array older = column("c", CDTREE_FLOAT, cells, 2);
    older.size = offsetof(cdtree_array, stride);
    older.kind = "past its end, and so never read";
    OK(cdtree_frame_add(frame, &older, 1));
    CHECK(features(frame).cols == 3);
    older.size = 0;
    FAILS(PARAMETER, "sizeof", cdtree_frame_add(frame, &older, 1));
    older = column("d", CDTREE_FLOAT, cells, 1);
    FAILS(SHAPE, "column \"d\" has 1 rows", cdtree_frame_add(frame, &older, 1));
    older.cell_type = CDTREE_FRAME;
    FAILS(PARAMETER, "cell_type", cdtree_frame_add(frame, &older, 1));
    FAILS(SHAPE, "no target", cdtree_frame_get_values(frame, NULL, (double[2]){0}, 2));
    FAILS(POINTER, "stream", cdtree_frame_add_arrow(frame, NULL));
    cdtree_frame_free(frame);
}

/* The three structs of Arrow's C stream interface, whose layout its specification fixes. */
typedef struct Schema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct Schema **children, *dictionary;
    void (*release)(struct Schema *);
    void *own;
} Schema;

typedef struct Array {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct Array **children, *dictionary;
    void (*release)(struct Array *);
    void *own;
} Array;

typedef struct Stream {
    int (*get_schema)(struct Stream *, Schema *);
    int (*get_next)(struct Stream *, Array *);
    const char *(*get_last_error)(struct Stream *);
    void (*release)(struct Stream *);
    void *own;
} Stream;

static int batches_given, batches_released, streams_released, failing_batch;

static void release_schema(Schema *schema) { schema->release = NULL; }
static void release_column(Array *array) { array->release = NULL; }
static void release_batch(Array *array) { array->release = NULL, ++batches_released; }
static void release_stream(Stream *stream) { stream->release = NULL, ++streams_released; }
static const char *last_error(Stream *stream) { return stream ? "the disk is gone" : NULL; }

static int get_schema(Stream *stream, Schema *out) {
    static Schema city = {.format = "u", .name = "city", .flags = 2, .release = release_schema},
                  price = {.format = "i", .name = "price", .release = release_schema},
                  *children[] = {&city, &price};
    *out = (Schema){
        .format = "+s", .name = "", .child_count = 2, .children = children, .release = release_schema};
    return !stream;
}

/* Two batches, which are the halves of Oslo 1, Lima 5, Oslo 1, null 9. */
static int get_next(Stream *stream, Array *out) {
    static const int32_t offsets[] = {0, 4, 8, 12, 12}, prices[] = {1, 5, 1, 9};
    static const uint8_t is_valid = 7;
    static const void *city_buffers[] = {&is_valid, offsets, "OsloLimaOslo"},
                      *price_buffers[] = {NULL, prices}, *none[1];
    static Array city = {4, 1, 0, 3, 0, city_buffers, NULL, NULL, release_column, NULL},
                 price = {4, 0, 0, 2, 0, price_buffers, NULL, NULL, release_column, NULL},
                 *children[] = {&city, &price};
    if (!stream || batches_given == failing_batch) return 5;
    *out = (Array){
        2, 0, 2 * batches_given, 1, 2, none, children, NULL, batches_given < 2 ? release_batch : NULL, NULL};
    ++batches_given;
    return 0;
}

static cdtree_status add_stream(cdtree_frame *frame, int failing) {
    Stream stream = {get_schema, get_next, last_error, release_stream, NULL};
    batches_given = batches_released = streams_released = 0;
    failing_batch = failing;
    const cdtree_status status = cdtree_frame_add_arrow(frame, &stream);
    CHECK(!stream.release && streams_released == 1);
    return status;
}

static void an_arrow_stream_is_read_and_released(void) {
    cdtree_frame *frame = frame_of(NULL, 0);
    OK(add_stream(frame, -1));
    OK(cdtree_frame_set_target(frame, 1));
    double prices[4], predicted[4];
    OK(cdtree_frame_get_values(frame, NULL, prices, 4));
    const cdtree_matrix x = features(frame);
    cdtree_tree *tree = fitted(valued(x, prices));
    OK(cdtree_predict_values(tree, &x, predicted, 4));
    CHECK(memcmp(predicted, (double[]){1, 5, 1, 9}, sizeof predicted) == 0 && shows(tree, "Oslo"));
    CHECK(batches_released == 0);
    cdtree_frame_free(frame);
    CHECK(batches_released == 2);

    frame = frame_of(NULL, 0);
    FAILS(DATA, "the disk is gone", add_stream(frame, 1));
    CHECK(features(frame).cols == 0);
    cdtree_frame_free(frame);
    CHECK(batches_released == 1);
    cdtree_free(tree);
}

static void bare_codes_can_be_strangers(void) {
    cdtree_tree *tree = new_tree();
    set_categorical(tree, 1, 0);
    const cdtree_dataset data = labelled(doubles((double[]){1, 2, 3, 4}, 4, 1), (int32_t[]){0, 1, 0, 1});
    OK(cdtree_fit(tree, &data, NULL));
    const cdtree_matrix later = doubles((double[]){101, 102, 3, NAN, 101}, 5, 1);
    size_t unseen;
    OK(cdtree_count_unseen(tree, &later, 1, &unseen, 1));
    CHECK(unseen == 3);
    OK(cdtree_count_unseen(tree, &later, 2, &unseen, 1));
    CHECK(unseen == 2);
    cdtree_free(tree);
}

int main(void) {
    RUN(levels_and_labels_go_by_name);
    RUN(times_masks_and_dictionaries);
    RUN(a_struct_may_be_older_or_newer);
    RUN(an_arrow_stream_is_read_and_released);
    RUN(bare_codes_can_be_strangers);
    return 0;
}
