/* cdtree: decision trees for C. Generated from src/ffi by `make header`; do not edit.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * These rules hold for every call:
 *
 * - Errors. A call that can fail returns a cdtree_status, and cdtree_last_error() then names the cause. A failed
 *   call leaves its handle as it was, and its outputs unspecified. Nothing prints, exits or unwinds.
 * - Pointers. NULL is an error, unless the call says otherwise or the array's length is 0. Any other pointer
 *   must be valid for the stated length. Inputs are never written to, nor kept after the call, except that a
 *   cdtree_frame borrows its cells. An output must not overlap an input.
 * - Ownership. What a call returns through `T **` is yours, to free with the call that it names; after a failure
 *   it is NULL. A pointer to const in a result is borrowed from the handle, until that is changed or freed.
 * - Structs. A struct that starts with `size` may gain fields at its end: zero it, set `size` to its sizeof, and fill
 *   in what you need. Every other struct keeps its layout for good.
 * - Threads. Any number of threads may use a handle at once through `const` pointers. A call that takes it
 *   without `const` needs it alone. Worker threads end before the call that started them returns.
 * - Text is UTF-8, and ends in NUL unless it is a cdtree_text. Paths are whatever the system takes; on Windows,
 *   UTF-8 or the system's code page.
 * - Cells. NaN is a missing value, and an infinity is an error. In a matrix, a category is a whole number, its
 *   code, and a time is in seconds.
 */


#ifndef CDTREE_H
#define CDTREE_H

#include <stddef.h>
#include <stdint.h>

#define CDTREE_VERSION "0.2.0"

/**
 * The outcome of a call. The numbers never change.
 */
typedef enum cdtree_status {
  /**
   * Success.
   */
  CDTREE_OK = 0,
  /**
   * A pointer is NULL, or is not aligned for its type.
   */
  CDTREE_ERROR_POINTER = 1,
  /**
   * A setting or an argument is unknown, out of range, or does not apply to the job.
   */
  CDTREE_ERROR_PARAMETER = 2,
  /**
   * An input is empty, or its size does not match another's.
   */
  CDTREE_ERROR_SHAPE = 3,
  /**
   * A cell, a target or a weight has a value that cannot be used.
   */
  CDTREE_ERROR_DATA = 4,
  /**
   * An input is past one of the library's limits.
   */
  CDTREE_ERROR_LIMIT = 5,
  /**
   * The handle holds no tree yet.
   */
  CDTREE_ERROR_NOT_BUILT = 6,
  /**
   * A file could not be read or written.
   */
  CDTREE_ERROR_IO = 7,
  /**
   * A CSV file is malformed or ambiguous.
   */
  CDTREE_ERROR_CSV = 8,
  /**
   * A saved model is damaged, or comes from a newer release.
   */
  CDTREE_ERROR_MODEL = 9,
  /**
   * An allocation failed.
   */
  CDTREE_ERROR_OUT_OF_MEMORY = 10,
  /**
   * The progress callback asked to stop.
   */
  CDTREE_ERROR_CANCELLED = 11,
  /**
   * A bug in cdtree. Please report it, with the message.
   */
  CDTREE_ERROR_INTERNAL = 12,
} cdtree_status;

/**
 * How a node picks a branch for the value x, when x is not missing.
 */
typedef enum cdtree_test {
  /**
   * It has no branches.
   */
  CDTREE_LEAF = 0,
  /**
   * Branch 0 if `x <= threshold`, else branch 1.
   */
  CDTREE_THRESHOLD = 1,
  /**
   * Branch 0; only missing values take branch 1.
   */
  CDTREE_PRESENT = 2,
  /**
   * Branch i if `operands[2 * i] < x <= operands[2 * i + 1]`. Any other value ends at this node.
   */
  CDTREE_INTERVALS = 3,
  /**
   * Branch i if `x == operands[i]`. Any other value ends at this node.
   */
  CDTREE_CATEGORIES = 4,
  /**
   * Branch 0 if x is among `operands`, branch 1 if among `right_operands`, else `unseen_branch`.
   */
  CDTREE_SUBSETS = 5,
} cdtree_test;

/**
 * The orders of a dense array.
 */
typedef enum cdtree_layouts {
  /**
   * Row after row, as in a C array.
   */
  CDTREE_ROW_MAJOR = 0,
  /**
   * Column after column, as in Eigen and Fortran.
   */
  CDTREE_COL_MAJOR = 1,
} cdtree_layouts;

/**
 * The types of cells. A `cdtree_matrix` takes the first two and the last two, and a `cdtree_array` all but the last two.
 */
typedef enum cdtree_cell_types {
  /**
   * `float`
   */
  CDTREE_FLOAT = 0,
  /**
   * `double`
   */
  CDTREE_DOUBLE = 1,
  /**
   * `int8_t`
   */
  CDTREE_INT8 = 2,
  /**
   * `int16_t`
   */
  CDTREE_INT16 = 3,
  /**
   * `int32_t`
   */
  CDTREE_INT32 = 4,
  /**
   * `int64_t`
   */
  CDTREE_INT64 = 5,
  /**
   * `uint8_t`
   */
  CDTREE_UINT8 = 6,
  /**
   * `uint16_t`
   */
  CDTREE_UINT16 = 7,
  /**
   * `uint32_t`
   */
  CDTREE_UINT32 = 8,
  /**
   * `uint64_t`
   */
  CDTREE_UINT64 = 9,
  /**
   * A byte, of which 0 is false.
   */
  CDTREE_BOOL = 10,
  /**
   * `const char *`, of which NULL is missing.
   */
  CDTREE_STRING = 11,
  /**
   * `data` is a `struct ArrowArrayStream` of the one column, taken over as by `cdtree_frame_add_arrow`.
   */
  CDTREE_ARROW = 12,
  /**
   * Every cell is missing, and `data` is not read.
   */
  CDTREE_MISSING = 13,
  /**
   * `data` is a `cdtree_frame`; see `cdtree_frame_get_matrix`.
   */
  CDTREE_FRAME = 1000,
  /**
   * `data` is a `cdtree_sparse`; see `cdtree_sparse_get_matrix`.
   */
  CDTREE_SPARSE = 1001,
} cdtree_cell_types;

/**
 * Whether the first row names the columns.
 */
typedef enum cdtree_csv_headers {
  /**
   * Decided by comparing it with the rows under it.
   */
  CDTREE_HEADER_AUTO = 0,
  /**
   * It holds names.
   */
  CDTREE_HEADER_PRESENT = 1,
  /**
   * It holds data.
   */
  CDTREE_HEADER_ABSENT = 2,
} cdtree_csv_headers;

/**
 * How the target column is read.
 */
typedef enum cdtree_csv_targets {
  /**
   * As labels if it holds text or whole numbers, else as values.
   */
  CDTREE_TARGET_AUTO = 0,
  /**
   * As class labels. Whole numbers keep their values, and text is coded 0, 1, 2 and so on in sorted order.
   */
  CDTREE_TARGET_LABELS = 1,
  /**
   * As numbers, for regression.
   */
  CDTREE_TARGET_VALUES = 2,
  /**
   * The file holds features only.
   */
  CDTREE_TARGET_NONE = 3,
} cdtree_csv_targets;

/**
 * A result in named columns of one length, each of numbers or of texts. The call that makes it lists the names.
 */
typedef struct cdtree_columns cdtree_columns;

/**
 * Reads CSV files that share their columns. The first file sets each column's kind, and later files get the
 * same codes for the same text.
 */
typedef struct cdtree_csv_reader cdtree_csv_reader;

/**
 * Columns of numbers, times, text and categories, for any call that takes a `cdtree_matrix`.
 *
 * A build gives each column its kind. Later frames follow the tree's kinds, and are matched to it by the names of
 * their columns and categories. A frame reads its cells where they lie, so they must outlive it, unchanged.
 */
typedef struct cdtree_frame cdtree_frame;

/**
 * Says what each column holds, and names the columns, their categories, the target and its classes.
 * A tree keeps the schema that it was built with, and uses the names in exports and to read later CSV files and frames.
 */
typedef struct cdtree_schema cdtree_schema;

/**
 * A checked sparse matrix, for any call that takes a `cdtree_matrix`. It gives the same trees and predictions as its
 * dense form. It reads its arrays where they lie, so they must outlive it, unchanged.
 */
typedef struct cdtree_sparse cdtree_sparse;

/**
 * The contents of a CSV file.
 */
typedef struct cdtree_table cdtree_table;

/**
 * The settings for the next build, and the tree of the last one that succeeded.
 */
typedef struct cdtree_tree cdtree_tree;

/**
 * One of `cdtree_layouts`.
 */
typedef int32_t cdtree_layout;

/**
 * One of `cdtree_cell_types`.
 */
typedef int32_t cdtree_cell_type;

/**
 * One column of a frame.
 */
typedef struct cdtree_array {
  /**
   * `sizeof(cdtree_array)`.
   */
  size_t size;
  /**
   * Its name, or NULL.
   */
  const char *name;
  /**
   * One of `cdtree_cell_types`.
   */
  cdtree_cell_type cell_type;
  /**
   * The first cell.
   */
  const void *data;
  /**
   * The number of cells.
   */
  size_t rows;
  /**
   * The step to the next cell, in cells; 0 stands for 1. It may be negative.
   */
  ptrdiff_t stride;
  /**
   * Unless NULL, a byte for each row, which is not 0 where the cell is missing.
   */
  const uint8_t *missing;
  /**
   * Unless NULL, what the column is, whatever its cells suggest; see `cdtree_schema_set_kind`.
   */
  const char *kind;
  /**
   * For CDTREE_INT64 cells of a `kind` of time, their unit: "D", "s", "ms", "us" or "ns". INT64_MIN is missing.
   * With NULL, numbers of any type are seconds.
   */
  const char *unit;
  /**
   * Unless NULL, the cells are row numbers of this array, which has the values; any other, such as -1, is
   * missing. If `kind` is
   * "ordered", the values are the levels, lowest first.
   */
  const struct cdtree_array *dictionary;
  /**
   * Not 0 if the source holds nothing but text, as a file does. Whole numbers in text are then numbers, not codes.
   */
  int32_t only_text;
} cdtree_array;

/**
 * Borrowed UTF-8 that does not end in NUL. Print it with `printf("%.*s", (int)text.size, text.data)`.
 */
typedef struct cdtree_text {
  /**
   * Never NULL.
   */
  const char *data;
  /**
   * In bytes.
   */
  size_t size;
} cdtree_text;

/**
 * A view of rows by columns, read in place. Cell (r, c) is `data[r * row_stride + c * col_stride]`.
 */
typedef struct cdtree_matrix {
  /**
   * Cell (0, 0).
   */
  const void *data;
  /**
   * CDTREE_FLOAT, CDTREE_DOUBLE, CDTREE_FRAME or CDTREE_SPARSE.
   */
  cdtree_cell_type cell_type;
  /**
   * The number of rows.
   */
  size_t rows;
  /**
   * The number of columns.
   */
  size_t cols;
  /**
   * The step to the next row, in cells, not bytes. It may be negative or 0.
   */
  ptrdiff_t row_stride;
  /**
   * The step to the next column, likewise.
   */
  ptrdiff_t col_stride;
} cdtree_matrix;

/**
 * Compressed sparse rows (CSR): row r has `values[i]` in column `indices[i]`, for each i from `offsets[r]` up to, but
 * not including, `offsets[r + 1]`. With `by_columns` (CSC), rows and columns change places.
 *
 * A cell that is not stored is 0, and a stored NaN is missing. Indices may come in any order, and the values of one
 * that repeats are added up.
 */
typedef struct cdtree_sparse_arrays {
  /**
   * `sizeof(cdtree_sparse_arrays)`.
   */
  size_t size;
  /**
   * The number of rows.
   */
  size_t rows;
  /**
   * The number of columns.
   */
  size_t cols;
  /**
   * 0 for CSR, and anything else for CSC.
   */
  int32_t by_columns;
  /**
   * That of `offsets` and `indices`: CDTREE_INT32, CDTREE_INT64, CDTREE_UINT32 or CDTREE_UINT64.
   */
  cdtree_cell_type index_type;
  /**
   * That of `values`: CDTREE_FLOAT or CDTREE_DOUBLE.
   */
  cdtree_cell_type cell_type;
  /**
   * One more than there are rows, or with `by_columns`, columns.
   */
  const void *offsets;
  /**
   * `count` indices, from 0.
   */
  const void *indices;
  /**
   * `count` values.
   */
  const void *values;
  /**
   * The length of `indices` and of `values`.
   */
  size_t count;
} cdtree_sparse_arrays;

/**
 * Describes one setting. Its texts last as long as the library.
 */
typedef struct cdtree_setting {
  /**
   * What the calls that set and get it take.
   */
  struct cdtree_text name;
  /**
   * What it means.
   */
  struct cdtree_text doc;
  /**
   * Whether `cdtree_set_int` takes it.
   */
  int32_t takes_int;
  /**
   * Whether `cdtree_set_double` takes it.
   */
  int32_t takes_double;
  /**
   * Whether `cdtree_set_string` takes it.
   */
  int32_t takes_string;
  /**
   * Whether its int is 0 or 1.
   */
  int32_t is_flag;
  /**
   * Whether the int -1, or the double 0, turns it off.
   */
  int32_t is_optional;
  /**
   * Whether it applies to any regression tree.
   */
  int32_t for_regression;
  /**
   * Whether it applies to any classification tree.
   */
  int32_t for_classification;
  /**
   * Whether `cdtree_set_list` takes it.
   */
  int32_t takes_list;
} cdtree_setting;

/**
 * The whole of a schema.
 */
typedef struct cdtree_schema_info {
  /**
   * The number of feature columns.
   */
  size_t cols;
  /**
   * The target's name; empty if it has none.
   */
  struct cdtree_text target;
  /**
   * How many of the labels 0, 1, 2 and so on have names.
   */
  size_t class_names;
} cdtree_schema_info;

/**
 * One column of a schema.
 */
typedef struct cdtree_column {
  /**
   * Empty if it has none.
   */
  struct cdtree_text name;
  /**
   * 1 if it holds the codes of categories or of ordered levels, and else 0; see `cdtree_schema_get_kind`.
   */
  int32_t categorical;
  /**
   * How many of the codes 0, 1, 2 and so on have names.
   */
  size_t categories;
} cdtree_column;

/**
 * Told the share of a build that is done, from 0 to 1. Returns 0 to go on; anything else ends the build with
 * CDTREE_ERROR_CANCELLED. It must not use the handle that is being built, throw, or `longjmp`.
 */
typedef int32_t (*cdtree_progress)(double share, void *user_data);

/**
 * Rows with their answers. Set one of `labels` and `values`, and leave the other NULL.
 */
typedef struct cdtree_dataset {
  /**
   * The features.
   */
  struct cdtree_matrix x;
  /**
   * Class labels, for classification. Any numbers will do.
   */
  const int32_t *labels;
  /**
   * Finite targets, for regression.
   */
  const double *values;
  /**
   * The length of `labels` or `values`, which must equal `x.rows`. With `cdtree_set_output_count`, they hold each
   * row's outputs side by side, and it is that many times as long.
   */
  size_t y_count;
  /**
   * Finite and not negative; a row of weight 0 is absent. NULL gives every row weight 1.
   */
  const double *weights;
  /**
   * The length of `weights`: `x.rows`, or 0 with NULL.
   */
  size_t weight_count;
} cdtree_dataset;

/**
 * The answer for one row. With several outputs, `value` is NaN and `label` is 0; pass `node` to
 * `cdtree_get_node_predictions`.
 */
typedef struct cdtree_prediction {
  /**
   * A regressor's number, or a classifier's label.
   */
  double value;
  /**
   * A classifier's label; 0 from a regressor.
   */
  int32_t label;
  /**
   * The node where the row ends, for `cdtree_get_node_probabilities` and `cdtree_get_nodes`.
   */
  uint32_t node;
} cdtree_prediction;

/**
 * The sizes that a built tree's arrays have.
 */
typedef struct cdtree_shape {
  /**
   * The number of feature columns.
   */
  size_t cols;
  /**
   * The number of classes, of all outputs together; 0 in a regressor.
   */
  size_t classes;
  /**
   * The number of nodes. The root is node 0, siblings are adjacent, and a child comes after its parent.
   */
  size_t nodes;
} cdtree_shape;

/**
 * One node. Fields that its test does not use are 0 or NULL.
 */
typedef struct cdtree_node {
  /**
   * The kind of split.
   */
  enum cdtree_test test;
  /**
   * The column that it reads.
   */
  uint32_t column;
  /**
   * Branch i leads to node `first_child + i`.
   */
  uint32_t first_child;
  /**
   * The number of branches.
   */
  uint32_t children;
  /**
   * The branch for a missing value.
   */
  uint32_t missing_branch;
  /**
   * The branch for a category in neither subset.
   */
  uint32_t unseen_branch;
  /**
   * See CDTREE_THRESHOLD.
   */
  double threshold;
  /**
   * Rising bounds or codes, borrowed from the tree.
   */
  const double *operands;
  /**
   * Their number.
   */
  size_t operand_count;
  /**
   * See CDTREE_SUBSETS.
   */
  const double *right_operands;
  /**
   * Their number.
   */
  size_t right_operand_count;
  /**
   * The number of training rows that reached the node.
   */
  size_t rows;
  /**
   * Their total weight.
   */
  double weight;
  /**
   * By the criterion: their Gini impurity, entropy in bits, variance, or other mean loss.
   */
  double impurity;
  /**
   * Their mean target, or its median or quantile under those criteria, before any shrinkage; 0 in a classifier.
   */
  double mean;
  /**
   * The label or the number for a row that ends here; NaN with several outputs.
   */
  double prediction;
} cdtree_node;

/**
 * How "auto" scored the settings that it chose, which `cdtree_fitted_settings` gives.
 */
typedef struct cdtree_tuning {
  /**
   * 1 if "auto" built the tree. Otherwise every field is 0.
   */
  int32_t tuned;
  /**
   * Held-out accuracy, or R squared for regression.
   */
  double score;
  /**
   * The number of folds, or 0 if a validation set gave the score.
   */
  size_t folds;
} cdtree_tuning;

/**
 * Changes to what an export shows. All zero is the whole tree, with its own names.
 */
typedef struct cdtree_export_options {
  /**
   * Text, rules and DOT: unless NULL, nodes at this depth stand in for their subtrees.
   */
  const size_t *max_depth;
  /**
   * Text, rules and DOT: unless NULL, numbers are rounded to this many decimal places. A threshold takes
   * more where it would otherwise look like 0, or like another threshold of its column.
   */
  const size_t *decimals;
  /**
   * Unless NULL, a name for each column.
   */
  const char *const *feature_names;
  /**
   * Their number.
   */
  size_t feature_name_count;
  /**
   * Unless NULL, a name for each class, in the order of `cdtree_get_classes`.
   */
  const char *const *class_names;
  /**
   * Their number.
   */
  size_t class_name_count;
  /**
   * Unless NULL, the name of the C function, in place of `predict`.
   */
  const char *function_name;
} cdtree_export_options;

/**
 * How text, DOT and C look. Zero it, set `size`, and then set what should change.
 *
 * An `int32_t` here is on if positive, off if negative, and as by default if 0. The default is off unless stated.
 */
typedef struct cdtree_export_style {
  /**
   * `sizeof(cdtree_export_style)`.
   */
  size_t size;
  /**
   * Text: unless NULL, the spaces after each bar of the indentation, in place of 3.
   */
  const size_t *spacing;
  /**
   * DOT: the nodes that name their id and their impurity: "all" (or NULL), "root" or "none".
   */
  const char *label;
  /**
   * DOT: unless NULL, the font, in place of Helvetica.
   */
  const char *fontname;
  /**
   * Text: lists the weight of every class at each node of a classifier.
   */
  int32_t show_weights;
  /**
   * DOT: colours each node by its prediction. On by default.
   */
  int32_t filled;
  /**
   * DOT: shows each node's impurity.
   */
  int32_t impurity;
  /**
   * DOT: shows each node's index.
   */
  int32_t node_ids;
  /**
   * DOT: shows shares of rows in place of counts.
   */
  int32_t proportion;
  /**
   * DOT: draws from left to right.
   */
  int32_t rotate;
  /**
   * DOT: gives boxes round corners. By default, only leaves have them.
   */
  int32_t rounded;
  /**
   * DOT: draws the leaves in one line.
   */
  int32_t leaves_parallel;
  /**
   * DOT: writes the single character U+2264 for `<=`.
   */
  int32_t special_characters;
  /**
   * C: the function uses `float`, and no `double`.
   */
  int32_t single_precision;
  /**
   * C: a classifier's function also writes the probability of each class.
   */
  int32_t probabilities;
  /**
   * Leave it 0. It stands where padding would, so that a later field lies past this `size`.
   */
  int32_t reserved;
} cdtree_export_style;

/**
 * A column of a CSV file.
 */
typedef struct cdtree_csv_column {
  /**
   * Its name in the header, or NULL to go by `index`.
   */
  const char *name;
  /**
   * Its position from 0, counting the target too.
   */
  size_t index;
} cdtree_csv_column;

/**
 * What a caller may say about a file. Whatever is left 0 or NULL is worked out from the file.
 */
typedef struct cdtree_csv_options {
  /**
   * One of `cdtree_csv_headers`.
   */
  int32_t header;
  /**
   * One of `cdtree_csv_targets`.
   */
  int32_t target_kind;
  /**
   * The column to predict; NULL for the last.
   */
  const struct cdtree_csv_column *target;
  /**
   * Columns to read as categories even if they hold numbers.
   */
  const struct cdtree_csv_column *categorical;
  /**
   * Their number.
   */
  size_t categorical_count;
  /**
   * Columns in which a word is an error.
   */
  const struct cdtree_csv_column *numeric;
  /**
   * Their number.
   */
  size_t numeric_count;
  /**
   * The ASCII character between cells.
   */
  uint8_t delimiter;
  /**
   * '.' or ','.
   */
  uint8_t decimal_mark;
  /**
   * A label of the WHATWG Encoding Standard, such as "gbk" or "windows-1252".
   */
  const char *encoding;
  /**
   * The most threads to use.
   */
  size_t threads;
} cdtree_csv_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The message of this thread's last failed call, or "" if none has failed. Never NULL. The next failure on
 * this thread overwrites it.
 */
const char *cdtree_last_error(void);

/**
 * The system's error number (`errno`) behind this thread's last CDTREE_ERROR_IO, or 0 if there was none.
 */
int cdtree_last_errno(void);

/**
 * The version of the library that is running, such as "0.1.0". CDTREE_VERSION is that of the header.
 */
const char *cdtree_version(void);

/**
 * Makes a handle with no tree yet, for `cdtree_free`. On failure `*out` is NULL.
 *
 * The arguments are the settings "max_depth" (negative for no limit), "max_bin" and "min_info_gain"; see
 * `cdtree_set_int`. `cdtree_new(-1, 0, 0, &tree)` has every default, and suits regression too.
 */
enum cdtree_status cdtree_new(int32_t deepest_tree,
                              int32_t max_bin,
                              float threshold_info_gain,
                              struct cdtree_tree **out);

/**
 * Makes an independent handle with the same settings and tree, for `cdtree_free`. The cost does not depend on
 * the tree's size.
 */
enum cdtree_status cdtree_clone(const struct cdtree_tree *tree, struct cdtree_tree **out);

/**
 * Frees a handle. NULL is allowed.
 */
void cdtree_free(struct cdtree_tree *tree);

/**
 * Frees an array or a string that a call allocated. NULL is allowed.
 */
void cdtree_free_buffer(void *buffer);

/**
 * Builds a classifier from `rows` by `cols` cells and `rows` labels, in place of any earlier tree.
 *
 * `algorithm` is "ID3", "C4.5", "CART" or "auto", in any letter case, and becomes the "algorithm" setting.
 * `cdtree_fit` takes doubles, strides, weights and regression targets too.
 */
enum cdtree_status cdtree_build_tree(struct cdtree_tree *tree,
                                     const float *x,
                                     const int32_t *y,
                                     size_t rows,
                                     size_t cols,
                                     cdtree_layout layout,
                                     const char *algorithm);

/**
 * Like `cdtree_build_tree`, and then prunes whatever does not lower the error on the validation rows.
 */
enum cdtree_status cdtree_build_tree_with_validation(struct cdtree_tree *tree,
                                                     const float *x,
                                                     const int32_t *y,
                                                     size_t rows,
                                                     const float *validate_x,
                                                     const int32_t *validate_y,
                                                     size_t validate_rows,
                                                     size_t cols,
                                                     cdtree_layout layout,
                                                     const char *algorithm);

/**
 * Writes a classifier's label for each of `rows` rows into `labels`.
 */
enum cdtree_status cdtree_predict(const struct cdtree_tree *tree,
                                  const float *x,
                                  size_t rows,
                                  size_t cols,
                                  cdtree_layout layout,
                                  int32_t *labels);

/**
 * Makes a frame with no columns, for `cdtree_frame_free`.
 */
enum cdtree_status cdtree_frame_new(struct cdtree_frame **out);

/**
 * Frees a frame, and releases the Arrow arrays that it holds. NULL is allowed.
 */
void cdtree_frame_free(struct cdtree_frame *frame);

/**
 * Adds `count` columns, as long as those before. The frame keeps their `data` and `missing`, and nothing else.
 */
enum cdtree_status cdtree_frame_add(struct cdtree_frame *frame,
                                    const struct cdtree_array *columns,
                                    size_t count);

/**
 * Adds the columns of a table from Arrow's C stream interface, without copying them. `stream` is a
 * `struct ArrowArrayStream *`. The call reads it to its end and releases it, even if it then fails.
 */
enum cdtree_status cdtree_frame_add_arrow(struct cdtree_frame *frame, void *stream);

/**
 * Finds a column by its name, in any letter case.
 */
enum cdtree_status cdtree_frame_find(const struct cdtree_frame *frame, const char *name, size_t *col);

/**
 * Reads the name of column `col`.
 */
enum cdtree_status cdtree_frame_get_name(const struct cdtree_frame *frame,
                                         size_t col,
                                         struct cdtree_text *name);

/**
 * Says what column `col` is, whatever its cells suggest; see `cdtree_schema_set_kind`. An "ordered" column takes
 * `count` `levels`, lowest first, unless its dictionary has them. Other kinds take none.
 */
enum cdtree_status cdtree_frame_declare(struct cdtree_frame *frame,
                                        size_t col,
                                        const char *kind,
                                        const char *const *levels,
                                        size_t count);

/**
 * Takes column `col` out of the features, to be the target. The later columns move up by one.
 */
enum cdtree_status cdtree_frame_set_target(struct cdtree_frame *frame, size_t col);

/**
 * Lends the features, until the frame is changed or freed.
 */
enum cdtree_status cdtree_frame_get_matrix(const struct cdtree_frame *frame, struct cdtree_matrix *x);

/**
 * Writes the target as labels, one for each of `places` rows. Whole numbers keep their values. Text is matched to the
 * class names of `schema`, which gains those that are new, and the target's name.
 *
 * To build a tree, start from a schema of 0 columns, and then give it to `cdtree_set_schema`. To score one, pass its
 * own (`cdtree_get_schema`).
 */
enum cdtree_status cdtree_frame_get_labels(const struct cdtree_frame *frame,
                                           struct cdtree_schema *schema,
                                           int32_t *labels,
                                           size_t places);

/**
 * Writes the target as numbers, one for each of `places` rows. `schema`, unless NULL, gains the target's name.
 */
enum cdtree_status cdtree_frame_get_values(const struct cdtree_frame *frame,
                                           struct cdtree_schema *schema,
                                           double *values,
                                           size_t places);

/**
 * Checks every offset and index, and makes a sparse matrix for `cdtree_sparse_free`. On failure `*out` is NULL.
 */
enum cdtree_status cdtree_sparse_new(const struct cdtree_sparse_arrays *arrays,
                                     struct cdtree_sparse **out);

/**
 * Frees a sparse matrix, but not its arrays. NULL is allowed.
 */
void cdtree_sparse_free(struct cdtree_sparse *sparse);

/**
 * Lends the sparse matrix as a `cdtree_matrix`, until it is freed.
 */
enum cdtree_status cdtree_sparse_get_matrix(const struct cdtree_sparse *sparse, struct cdtree_matrix *x);

/**
 * Changes an int setting. Settings apply to the next build. Each is listed with its default and its values.
 *
 * ```text
 * algorithm = CART: "ID3", "C4.5", "CART", "auto"
 *     The kind of tree.
 * criterion = default: "default", "gini", "entropy", "squared_error", "poisson", "absolute_error", "quantile"
 *     The measure of impurity. By default it is the algorithm's own: entropy for ID3 and C4.5, Gini for
 *     CART, and squared error for regression.
 * max_depth = -1: int, at least 0, or negative for none
 *     The greatest depth of a leaf; the root has depth 0.
 * max_leaf_nodes = -1: int, at least 2, or negative for none
 *     The most leaves. The split that lowers impurity most is made first.
 * min_samples_split = 2: int, at least 2
 *     The fewest rows that a node needs to be split.
 * min_samples_leaf = 1: int, at least 1
 *     The fewest rows in a leaf.
 * min_weight_fraction_leaf = 0: double, in [0, 0.5]
 *     The least share of the total weight in a leaf.
 * min_impurity_decrease = 0: double, finite and not negative
 *     The least fall in impurity for a split, times the node's share of the total weight.
 * min_info_gain = 0: double, finite and not negative
 *     The least information gain, in bits, for a split or for a bisection. For classification only.
 * max_features = all: "all", "sqrt", "log2", int, at least 1, or double, in (0, 1]
 *     How many columns each node draws to choose its split from.
 * guide_rows = 0: int, at least 0
 *     For each training row, how many synthetic rows help to choose the splits; 0 is off. A small forest
 *     labels them. The nodes' values still come from the training rows alone. For CART or auto only.
 * lookahead = 0: int, at least 0
 *     How many splits a node tries, judging each by the subtree that it leads to; 0 is greedy, and 1 only
 *     refines the greedy tree. It seeks the fewest errors, or the least cost or regression loss, within the
 *     limits. For C4.5 or CART or auto only.
 * seed = 0: int
 *     Seeds the draws of `max_features`, of `splitter`, of `guide_rows` and of the folds of `"auto"`.
 * max_bin = 0: int, at least 0
 *     The most intervals of a numeric column, from 2; 0 stops by the MDL rule. For ID3 only.
 * discretiser = bisection: "bisection", "optimal", "kmeans"
 *     How the intervals are found. All but bisection need a `max_bin`. For ID3 only.
 * ccp_alpha = 0: double, finite and not negative
 *     The cost of a leaf in cost-complexity pruning; 0 is off.
 * confidence = 0.25: double, in (0, 0.5], or 0 for none
 *     The confidence of pessimistic pruning. Lower prunes more, and none does not prune. A validation set
 *     prunes in its place. For C4.5 only.
 * subtree_raising = 1: int, 0 or 1
 *     Whether pessimistic pruning may replace a node by its largest branch. For C4.5 only.
 * fold_leaves = 0: int, 0 or 1
 *     Whether to fold sibling leaves that predict the same class into their parent. `"auto"` always does.
 *     For classification only.
 * shrinkage = 0: double, finite and not negative
 *     Hierarchical shrinkage: each step from a parent's value to its child's is divided by `1 + shrinkage /
 *     parent's weight`.
 * class_weight = uniform: "uniform", "balanced"
 *     Factors on the weights, by class. For classification only.
 * quantile = 0.5: double, in (0, 1)
 *     The quantile that the criterion "quantile" predicts. For regression only.
 * splitter = best: "best", "random"
 *     Whether each column offers its best split or a random one. The node takes the best that is offered.
 *     For CART or auto only.
 * monotonic_cst = []: list of doubles, each -1, 0 or 1
 *     For each column: 1 if the prediction must never fall as the column rises, -1 if it must never rise,
 *     or 0. With two classes, it holds for the probability of the second. For CART or auto only.
 * cost_matrix = []: list of doubles, each finite and not negative
 *     The cost of each decision, row after row: a row for each true class and a column for each predicted
 *     one, in the order of the classes. Each node predicts the class of least expected cost. For
 *     classification only.
 * threads = 0: int, at least 0
 *     The most threads, for batch prediction too; 0 is OMP_NUM_THREADS, or else the usable cores.
 * ```
 */
enum cdtree_status cdtree_set_int(struct cdtree_tree *tree, const char *name, int64_t value);

/**
 * Changes a setting that `cdtree_set_int` lists as a double.
 */
enum cdtree_status cdtree_set_double(struct cdtree_tree *tree, const char *name, double value);

/**
 * Changes a setting that `cdtree_set_int` lists with words, which may be in any letter case.
 */
enum cdtree_status cdtree_set_string(struct cdtree_tree *tree, const char *name, const char *value);

/**
 * Changes a setting that `cdtree_set_int` lists as a list of doubles. A `count` of 0 turns it off.
 */
enum cdtree_status cdtree_set_list(struct cdtree_tree *tree,
                                   const char *name,
                                   const double *values,
                                   size_t count);

/**
 * Multiplies the weight of each row of `labels[i]` by `factors[i]`. "class_weight" then reads "by_label".
 */
enum cdtree_status cdtree_set_class_weights(struct cdtree_tree *tree,
                                            const int32_t *labels,
                                            const double *factors,
                                            size_t count);

/**
 * Reads an integer setting. Like the next two calls, it fails if the setting holds another type; only
 * "max_features" has more than one.
 */
enum cdtree_status cdtree_get_int(const struct cdtree_tree *tree, const char *name, int64_t *value);

/**
 * Reads a real-valued setting.
 */
enum cdtree_status cdtree_get_double(const struct cdtree_tree *tree, const char *name, double *value);

/**
 * Reads a setting that holds a word.
 */
enum cdtree_status cdtree_get_string(const struct cdtree_tree *tree,
                                     const char *name,
                                     struct cdtree_text *value);

/**
 * Reads a list. It writes its length to `count`, and its values unless `places` is 0. So call it once with 0, and
 * again with `places` equal to `count`.
 */
enum cdtree_status cdtree_get_list(const struct cdtree_tree *tree,
                                   const char *name,
                                   double *values,
                                   size_t places,
                                   size_t *count);

/**
 * Reads what `cdtree_set_class_weights` set. It writes the number of pairs to `count`, and the pairs unless
 * `places` is 0. So call it once with 0, and again with `places` equal to `count`.
 */
enum cdtree_status cdtree_get_class_weights(const struct cdtree_tree *tree,
                                            int32_t *labels,
                                            double *factors,
                                            size_t places,
                                            size_t *count);

/**
 * Makes a handle, for `cdtree_free`, with no tree and with the settings that `tree` was grown with. After
 * "auto" they are the ones that it chose.
 */
enum cdtree_status cdtree_fitted_settings(const struct cdtree_tree *tree, struct cdtree_tree **out);

/**
 * The number of settings that shape a tree, which is all but "threads".
 */
size_t cdtree_setting_count(void);

/**
 * Describes the setting at `index`, from 0. A new handle holds its default.
 */
enum cdtree_status cdtree_describe_setting(size_t index, struct cdtree_setting *setting);

/**
 * Whether a build reads a setting under the handle's "algorithm": of a classifier, or with `classify` 0 of a
 * regressor.
 */
enum cdtree_status cdtree_setting_applies(const struct cdtree_tree *tree,
                                          const char *name,
                                          int32_t classify,
                                          int32_t *applies);

/**
 * Lists the changed settings that a build would accept and not read: a line for each, which starts with its name
 * and says why. `*lines` is empty if there are none, and is for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_unused_settings(const struct cdtree_tree *tree,
                                          int32_t classify,
                                          int32_t has_validation,
                                          char **lines);

/**
 * The criterion that a build would use, or "default" if "auto" is to choose it. For that of a built tree, ask its
 * `cdtree_fitted_settings`.
 */
enum cdtree_status cdtree_get_criterion(const struct cdtree_tree *tree,
                                        int32_t classify,
                                        struct cdtree_text *criterion);

/**
 * Makes a schema of `cols` unnamed numeric columns, for `cdtree_schema_free`.
 */
enum cdtree_status cdtree_schema_new(size_t cols, struct cdtree_schema **out);

/**
 * Frees a schema. NULL is allowed.
 */
void cdtree_schema_free(struct cdtree_schema *schema);

/**
 * Describes column `col`, counted from 0. `name` may be NULL. If `categorical` is not 0 the column holds
 * codes, and `categories` may name the first `count` of them, from code 0 on.
 */
enum cdtree_status cdtree_schema_set_column(struct cdtree_schema *schema,
                                            size_t col,
                                            const char *name,
                                            int32_t categorical,
                                            const char *const *categories,
                                            size_t count);

/**
 * Says what column `col` holds. It keeps its name, and the names of its codes if the kind has codes.
 *
 * ```text
 * kind         a cell is                                         split by
 * numeric      a number                                          thresholds
 * categorical  a code                                            subsets or branches
 * ordered      a code, of levels that are named from the lowest  thresholds
 * datetime     seconds since 1970-01-01 00:00, in no zone        thresholds
 * instant      seconds since 1970-01-01 00:00 UTC                thresholds
 * time_of_day  seconds since midnight                            thresholds
 * duration     seconds                                           thresholds
 * identifier   never read
 * ```
 */
enum cdtree_status cdtree_schema_set_kind(struct cdtree_schema *schema, size_t col, const char *kind);

/**
 * Changes one of the words that a tree keeps about its training table. Each may be "".
 *
 * ```text
 * label_type  the type that a binding's labels had, such as "bool"
 * encoding    that of the first CSV file, for later files that do not show their own
 * date_order  "day_first" or "month_first", for later dates such as 03/04/2024
 * ```
 */
enum cdtree_status cdtree_schema_set_string(struct cdtree_schema *schema,
                                            const char *name,
                                            const char *value);

/**
 * Reads one of those words.
 */
enum cdtree_status cdtree_schema_get_string(const struct cdtree_schema *schema,
                                            const char *name,
                                            struct cdtree_text *value);

/**
 * Names the target (`name` may be NULL) and the first `count` labels, from label 0 on.
 */
enum cdtree_status cdtree_schema_set_target(struct cdtree_schema *schema,
                                            const char *name,
                                            const char *const *class_names,
                                            size_t count);

/**
 * Reads a schema's size and its target.
 */
enum cdtree_status cdtree_schema_get_info(const struct cdtree_schema *schema,
                                          struct cdtree_schema_info *info);

/**
 * Reads column `col`.
 */
enum cdtree_status cdtree_schema_get_column(const struct cdtree_schema *schema,
                                            size_t col,
                                            struct cdtree_column *column);

/**
 * Reads the kind of column `col`; see `cdtree_schema_set_kind`.
 */
enum cdtree_status cdtree_schema_get_kind(const struct cdtree_schema *schema,
                                          size_t col,
                                          struct cdtree_text *kind);

/**
 * Reads the names of column `col`'s categories. `places` is its `cdtree_column.categories`.
 */
enum cdtree_status cdtree_schema_get_categories(const struct cdtree_schema *schema,
                                                size_t col,
                                                struct cdtree_text *names,
                                                size_t places);

/**
 * Reads the names of the labels. `places` is `cdtree_schema_info.class_names`.
 */
enum cdtree_status cdtree_schema_get_class_names(const struct cdtree_schema *schema,
                                                 struct cdtree_text *names,
                                                 size_t places);

/**
 * Gives later builds a copy of `schema`. NULL goes back to unnamed numeric columns.
 */
enum cdtree_status cdtree_set_schema(struct cdtree_tree *tree, const struct cdtree_schema *schema);

/**
 * Copies the schema of the built tree, for `cdtree_schema_free`.
 */
enum cdtree_status cdtree_get_schema(const struct cdtree_tree *tree, struct cdtree_schema **out);

/**
 * Fails unless a table with schema `other` can go with a tree or a table with `schema`: it has the same columns
 * in the same order, and no code or label stands for different text. Tables from one reader always do.
 */
enum cdtree_status cdtree_schema_check_match(const struct cdtree_schema *schema,
                                             const struct cdtree_schema *other);

/**
 * Has later builds call `callback(share, user_data)`: at the start, at the end, and about 20 times a second
 * between, always on the thread that called the build. NULL removes it.
 */
enum cdtree_status cdtree_set_progress(struct cdtree_tree *tree, cdtree_progress callback, void *user_data);

/**
 * Builds a classifier from labels, or a regressor from values, in place of any earlier tree.
 *
 * `validation` may be NULL. Otherwise its rows prune the tree by reduced error, or guide "auto".
 */
enum cdtree_status cdtree_fit(struct cdtree_tree *tree,
                              const struct cdtree_dataset *training,
                              const struct cdtree_dataset *validation);

/**
 * Like `cdtree_fit`, with a group for each training row, such as its patient: any `count` numbers. "auto" keeps the
 * rows of one group in one fold.
 */
enum cdtree_status cdtree_fit_with_groups(struct cdtree_tree *tree,
                                          const struct cdtree_dataset *training,
                                          const struct cdtree_dataset *validation,
                                          const int64_t *groups,
                                          size_t count);

/**
 * Finds the rising cuts that ID3 makes in each column with the handle's settings; it builds no tree.
 *
 * Column c's cuts are `(*cuts)[offsets[c]]` up to, but not including, `(*cuts)[offsets[c + 1]]`. `offsets` has
 * `places` places, one more than there are columns. `*cuts` is for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_find_cuts(const struct cdtree_tree *tree,
                                    const struct cdtree_dataset *training,
                                    size_t *offsets,
                                    size_t places,
                                    double **cuts);

/**
 * Lists every step of cost-complexity pruning, from the tree that the handle's settings grow down to its root.
 * It leaves the handle's tree alone.
 *
 * `(*alphas)[i]` is the least "ccp_alpha" that takes step i, and `(*impurities)[i]` is the weighted impurity of
 * the leaves after it. Both have `*steps` entries, and are for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_cost_complexity_path(const struct cdtree_tree *tree,
                                               const struct cdtree_dataset *training,
                                               double **alphas,
                                               double **impurities,
                                               size_t *steps);

/**
 * Writes a classifier's label for each row. `places` is `x->rows`, times the outputs if there are several.
 */
enum cdtree_status cdtree_predict_labels(const struct cdtree_tree *tree,
                                         const struct cdtree_matrix *x,
                                         int32_t *labels,
                                         size_t places);

/**
 * Writes a regressor's number for each row. `places` is `x->rows`, times the outputs if there are several.
 */
enum cdtree_status cdtree_predict_values(const struct cdtree_tree *tree,
                                         const struct cdtree_matrix *x,
                                         double *values,
                                         size_t places);

/**
 * Writes class probabilities, row after row, in the order of `cdtree_get_classes`. `places` is rows times
 * classes.
 */
enum cdtree_status cdtree_predict_probabilities(const struct cdtree_tree *tree,
                                                const struct cdtree_matrix *x,
                                                double *probabilities,
                                                size_t places);

/**
 * Writes the node where each row ends: a leaf, or a multiway split that never saw the row's value. `places` is
 * `x->rows`.
 */
enum cdtree_status cdtree_apply(const struct cdtree_tree *tree,
                                const struct cdtree_matrix *x,
                                uint32_t *nodes,
                                size_t places);

/**
 * Lists the nodes that each row visits, from the root on.
 *
 * Row r's are `(*nodes)[offsets[r]]` up to, but not including, `(*nodes)[offsets[r + 1]]`. `offsets` has
 * `places` places, one more than there are rows. `*nodes` is for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_decision_paths(const struct cdtree_tree *tree,
                                         const struct cdtree_matrix *x,
                                         size_t *offsets,
                                         size_t places,
                                         uint32_t **nodes);

/**
 * Writes, for each column, how many rows hold a category or a level that training never saw. Many such rows are a
 * sign of a wrongly coded column. It looks at rows 0, `step`, twice `step` and so on, and only at the columns that
 * the tree tests. `places` is `cdtree_shape.cols`.
 */
enum cdtree_status cdtree_count_unseen(const struct cdtree_tree *tree,
                                       const struct cdtree_matrix *x,
                                       size_t step,
                                       size_t *counts,
                                       size_t places);

/**
 * Has a long batch prediction call `callback(0, user_data)` about 20 times a second, on the thread that asked for it,
 * so that it can be cancelled. NULL removes it.
 */
enum cdtree_status cdtree_set_prediction_progress(struct cdtree_tree *tree,
                                                  cdtree_progress callback,
                                                  void *user_data);

/**
 * Predicts one row of `cols` floats, for either kind of tree. It takes no lock and allocates nothing.
 */
enum cdtree_status cdtree_predict_row_float(const struct cdtree_tree *tree,
                                            const float *row,
                                            size_t cols,
                                            struct cdtree_prediction *prediction);

/**
 * The same for one row of doubles.
 */
enum cdtree_status cdtree_predict_row_double(const struct cdtree_tree *tree,
                                             const double *row,
                                             size_t cols,
                                             struct cdtree_prediction *prediction);

/**
 * The same for a matrix of one row, or of one column, with any strides.
 */
enum cdtree_status cdtree_predict_row(const struct cdtree_tree *tree,
                                      const struct cdtree_matrix *row,
                                      struct cdtree_prediction *prediction);

/**
 * Reads the tree's shape, in constant time.
 */
enum cdtree_status cdtree_get_shape(const struct cdtree_tree *tree, struct cdtree_shape *shape);

/**
 * Finds the depth of the deepest leaf. The root's is 0.
 */
enum cdtree_status cdtree_get_depth(const struct cdtree_tree *tree, size_t *depth);

/**
 * Writes each node's depth. `places` is `cdtree_shape.nodes`.
 */
enum cdtree_status cdtree_get_node_depths(const struct cdtree_tree *tree, uint32_t *depths, size_t places);

/**
 * Finds how many columns each node drew from, under `max_features`.
 */
enum cdtree_status cdtree_get_drawn_columns(const struct cdtree_tree *tree, size_t *count);

/**
 * Counts the leaves.
 */
enum cdtree_status cdtree_get_leaf_count(const struct cdtree_tree *tree, size_t *leaves);

/**
 * Writes the training labels in rising order, for each output in turn. `places` is `cdtree_shape.classes`.
 */
enum cdtree_status cdtree_get_classes(const struct cdtree_tree *tree, int32_t *labels, size_t places);

/**
 * Writes each column's share of the total fall in impurity. `places` is `cdtree_shape.cols`.
 */
enum cdtree_status cdtree_get_importances(const struct cdtree_tree *tree, double *importances, size_t places);

/**
 * Writes how many splits test each column. Prediction reads only the columns that have any. `places` is
 * `cdtree_shape.cols`.
 */
enum cdtree_status cdtree_get_split_counts(const struct cdtree_tree *tree, size_t *counts, size_t places);

/**
 * Writes what training saw of each column, as a sum: 1 if it had gaps, 2 if it was held as floats, and 4 if a
 * threshold lies among values that floats cannot tell apart. A tree that version 0.1.0 saved gives -1. `places` is
 * `cdtree_shape.cols`.
 */
enum cdtree_status cdtree_get_observed(const struct cdtree_tree *tree,
                                       int32_t *observed,
                                       size_t places);

/**
 * Writes `count` nodes, from node `first` on.
 */
enum cdtree_status cdtree_get_nodes(const struct cdtree_tree *tree,
                                    size_t first,
                                    size_t count,
                                    struct cdtree_node *nodes);

/**
 * Writes the class probabilities of `count` nodes, from node `first` on. `places` is `count` times classes.
 * It allocates nothing.
 */
enum cdtree_status cdtree_get_node_probabilities(const struct cdtree_tree *tree,
                                                 size_t first,
                                                 size_t count,
                                                 double *probabilities,
                                                 size_t places);

/**
 * Writes the training weight of each class in `count` nodes, from node `first` on. `places` is `count` times
 * classes.
 */
enum cdtree_status cdtree_get_node_class_weights(const struct cdtree_tree *tree,
                                                 size_t first,
                                                 size_t count,
                                                 double *weights,
                                                 size_t places);

/**
 * Writes the number of training rows of each class in `count` nodes, from node `first` on. `places` is `count` times
 * classes. A weighted tree that version 0.1.0 saved did not keep them, and gives NaN.
 */
enum cdtree_status cdtree_get_node_class_rows(const struct cdtree_tree *tree,
                                              size_t first,
                                              size_t count,
                                              double *rows,
                                              size_t places);

/**
 * Reads the report of "auto".
 */
enum cdtree_status cdtree_get_tuning(const struct cdtree_tree *tree, struct cdtree_tuning *tuning);

/**
 * Has later builds read `count` labels or values for each row of a dataset, side by side. It starts at 1.
 */
enum cdtree_status cdtree_set_output_count(struct cdtree_tree *tree, size_t count);

/**
 * Names each of several outputs of later builds, for the exports. A `count` of 0 removes the names.
 */
enum cdtree_status cdtree_set_output_names(struct cdtree_tree *tree, const char *const *names, size_t count);

/**
 * Finds how many labels or numbers the built tree predicts for a row.
 */
enum cdtree_status cdtree_get_output_count(const struct cdtree_tree *tree, size_t *count);

/**
 * Writes how many of `cdtree_get_classes` belong to each output. `places` is the number of outputs.
 */
enum cdtree_status cdtree_get_class_counts(const struct cdtree_tree *tree, size_t *counts, size_t places);

/**
 * Makes a handle with the tree of one output alone, for `cdtree_free`. It has the same nodes and predictions.
 */
enum cdtree_status cdtree_get_output(const struct cdtree_tree *tree, size_t index, struct cdtree_tree **out);

/**
 * Writes the label or the number of each output for `count` nodes, from node `first` on. `places` is `count` times
 * outputs. It allocates nothing.
 */
enum cdtree_status cdtree_get_node_predictions(const struct cdtree_tree *tree,
                                               size_t first,
                                               size_t count,
                                               double *predictions,
                                               size_t places);

/**
 * Writes the tree, its schema and its settings to a file. An old file keeps its access rights, and is replaced
 * at once or not at all wherever a new file can be given them.
 */
enum cdtree_status cdtree_save(const struct cdtree_tree *tree,
                               const char *path);

/**
 * Reads a saved tree into a new handle, for `cdtree_free`, which takes on its settings and its schema. The whole
 * file is checked, so a damaged one is refused.
 */
enum cdtree_status cdtree_load(const char *path,
                               struct cdtree_tree **out);

/**
 * Gives the `*size` bytes that `cdtree_save` would write. `*bytes` is for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_to_bytes(const struct cdtree_tree *tree, uint8_t **bytes, size_t *size);

/**
 * Like `cdtree_load`, from memory.
 */
enum cdtree_status cdtree_from_bytes(const uint8_t *bytes, size_t size, struct cdtree_tree **out);

/**
 * Writes the tree as "text" (indented), "rules", "dot" (Graphviz), "json", "c" (a stand-alone C99 function) or
 * "sql" (one expression).
 *
 * `options` may be NULL. `*out` is a string, for `cdtree_free_buffer`. `size`, unless NULL, gets its length.
 */
enum cdtree_status cdtree_export(const struct cdtree_tree *tree,
                                 const char *format,
                                 const struct cdtree_export_options *options,
                                 char **out,
                                 size_t *size);

/**
 * Like `cdtree_export`, in a `style`, which may be NULL. A style that does not apply to the format is an error.
 */
enum cdtree_status cdtree_export_styled(const struct cdtree_tree *tree,
                                        const char *format,
                                        const struct cdtree_export_options *options,
                                        const struct cdtree_export_style *style,
                                        char **out,
                                        size_t *size);

/**
 * Writes the tree as the bytes of an ONNX file, `*size` in all, for `cdtree_free_buffer`.
 *
 * `options` may be NULL. Only its names of columns and classes apply.
 */
enum cdtree_status cdtree_to_onnx(const struct cdtree_tree *tree,
                                  const struct cdtree_export_options *options,
                                  uint8_t **out,
                                  size_t *size);

/**
 * Gives what the DOT export shows of one node, for drawing the tree some other way.
 *
 * `*out` holds strings end to end, each with its NUL, `*size` bytes in all: the node's label, and then the text
 * on the branch to each child. It is for `cdtree_free_buffer`. `fill` gets 3 bytes: red, green and blue.
 * `options` may be NULL; its depth limit is left to the caller. A call reads the whole tree, to choose the
 * digits that tell its numbers apart, so draw many nodes with `cdtree_draw_nodes`.
 */
enum cdtree_status cdtree_draw_node(const struct cdtree_tree *tree,
                                    size_t node,
                                    const struct cdtree_export_options *options,
                                    char **out,
                                    size_t *size,
                                    uint8_t *fill);

/**
 * Like `cdtree_draw_node` for each of `count` `nodes` in turn, in a `style`, which may be NULL.
 *
 * `fill` gets 3 bytes for each node. Layout, shapes and the font are left to the caller.
 */
enum cdtree_status cdtree_draw_nodes(const struct cdtree_tree *tree,
                                     const size_t *nodes,
                                     size_t count,
                                     const struct cdtree_export_options *options,
                                     const struct cdtree_export_style *style,
                                     uint8_t *fill,
                                     char **out,
                                     size_t *size);

/**
 * Gives the bar of a node's classes, from left to right: at most 10, and then the rest in grey.
 *
 * `*count` gets the number of parts, which is 0 in a regressor. `shares` gets each part's share of the training
 * rows, and `colours` its red, green and blue. Parts beyond their `capacity` are left out.
 */
enum cdtree_status cdtree_draw_bar(const struct cdtree_tree *tree,
                                   size_t node,
                                   double *shares,
                                   uint8_t *colours,
                                   size_t capacity,
                                   size_t *count);

/**
 * Frees columns. NULL is allowed.
 */
void cdtree_columns_free(struct cdtree_columns *columns);

/**
 * Reads the length of each column, and their number.
 */
enum cdtree_status cdtree_columns_get_shape(const struct cdtree_columns *columns, size_t *rows, size_t *cols);

/**
 * Reads the name of column `col`, and its kind: "text", or else "number", "integer" or "label", which are all read as
 * numbers.
 */
enum cdtree_status cdtree_columns_get_name(const struct cdtree_columns *columns,
                                           size_t col,
                                           struct cdtree_text *name,
                                           struct cdtree_text *kind);

/**
 * Writes the column of numbers that has this name. `places` is the number of rows.
 */
enum cdtree_status cdtree_columns_get_numbers(const struct cdtree_columns *columns,
                                              const char *name,
                                              double *numbers,
                                              size_t places);

/**
 * Lends the column of texts that has this name, until the columns are freed. `places` is the number of rows.
 */
enum cdtree_status cdtree_columns_get_texts(const struct cdtree_columns *columns,
                                            const char *name,
                                            struct cdtree_text *texts,
                                            size_t places);

/**
 * Says why each row gets its answer, in the one column "explanation", for `cdtree_columns_free`.
 *
 * `schema` may be NULL. For the rows of a `cdtree_table`, pass its own, which names the categories that the tree never
 * saw.
 */
enum cdtree_status cdtree_explain(const struct cdtree_tree *tree,
                                  const struct cdtree_matrix *x,
                                  const struct cdtree_schema *schema,
                                  struct cdtree_columns **out);

/**
 * Lists a rule for each leaf, and then for each multiway split where rows stop, for `cdtree_columns_free`.
 *
 * The columns are "node", "rule", "prediction", "rows", "support", "score", "mean", "lift", "weight" and
 * "weighted_score". They count the training rows if `data` is NULL, and else its rows. If it has neither labels nor
 * values, the figures that need them are NaN. With several outputs, the rules come once for each, and the column
 * "output" says which.
 */
enum cdtree_status cdtree_rules(const struct cdtree_tree *tree,
                                const struct cdtree_dataset *data,
                                struct cdtree_columns **out);

/**
 * Writes exact path-dependent SHAP values: for each row, for each column, one for each class, or for each of a regressor's outputs.
 * `places` is their number. A row's values and `cdtree_get_expected_value` add up to its probabilities, or its number.
 */
enum cdtree_status cdtree_shap_values(const struct cdtree_tree *tree,
                                      const struct cdtree_matrix *x,
                                      double *values,
                                      size_t places);

/**
 * Writes what SHAP values start from: the mean answer over the training weight. `places` is the number of classes, or of
 * a regressor's outputs.
 */
enum cdtree_status cdtree_get_expected_value(const struct cdtree_tree *tree,
                                             double *values,
                                             size_t places);

/**
 * Gives a classifier's accuracy on `data`, or a regressor's R squared.
 */
enum cdtree_status cdtree_score(const struct cdtree_tree *tree,
                                const struct cdtree_dataset *data,
                                double *score);

/**
 * Counts the rows of each true label that get each predicted one, by their weights.
 *
 * `*labels` has `*size` entries: the tree's classes and any others in `data`, rising. `(*counts)[t * *size + p]` is for
 * the true label `(*labels)[t]` and the predicted `(*labels)[p]`. Both are for `cdtree_free_buffer`.
 */
enum cdtree_status cdtree_confusion_matrix(const struct cdtree_tree *tree,
                                           const struct cdtree_dataset *data,
                                           int32_t **labels,
                                           double **counts,
                                           size_t *size);

/**
 * Scores each of `folds` parts of `data` by a tree that is built on the others, in the one column "score", for
 * `cdtree_columns_free`. There are fewer parts if the rows or the groups are too few.
 *
 * Each part has its share of every class or range of y. `groups` is NULL, or as for `cdtree_fit_with_groups`.
 */
enum cdtree_status cdtree_cross_validate(const struct cdtree_tree *tree,
                                         const struct cdtree_dataset *data,
                                         size_t folds,
                                         const int64_t *groups,
                                         size_t count,
                                         struct cdtree_columns **out);

/**
 * Lists every step of cost-complexity pruning, from the whole tree down to its root, for `cdtree_columns_free`.
 *
 * The columns are "alpha" (the least "ccp_alpha" that takes the step), "leaves", "train_score", "cv_score" and
 * "cv_std_error". It grows one tree on all of `data` and one for each fold, as `cdtree_cross_validate` deals them.
 */
enum cdtree_status cdtree_pruning_table(const struct cdtree_tree *tree,
                                        const struct cdtree_dataset *data,
                                        size_t folds,
                                        const int64_t *groups,
                                        size_t count,
                                        struct cdtree_columns **out);

/**
 * Lists each column's best split of the rows of `data` that reach `node` of `built`, for `cdtree_columns_free`.
 *
 * `built` may be `tree` itself. For the root, 0, it may be NULL or have no tree. The columns are "column", "split",
 * "gain", "gain_ratio", "threshold" (or NaN), "impurity" (the node's) and "eligible". That is 0 where the algorithm's
 * own rules leave the column no split, and its best by gain alone stands in.
 */
enum cdtree_status cdtree_split_candidates(const struct cdtree_tree *tree,
                                           const struct cdtree_dataset *data,
                                           const struct cdtree_tree *built,
                                           size_t node,
                                           struct cdtree_columns **out);

/**
 * Makes a reader, for `cdtree_csv_reader_free`. `schema` may be NULL. Pass a tree's (`cdtree_get_schema`) to
 * read files for that tree: columns and categories are then matched to it by name.
 */
enum cdtree_status cdtree_csv_reader_new(const struct cdtree_schema *schema, struct cdtree_csv_reader **out);

/**
 * Has the reader leave these columns out, such as a row number or what is known only afterwards.
 */
enum cdtree_status cdtree_csv_reader_set_ignored(struct cdtree_csv_reader *reader,
                                                 const struct cdtree_csv_column *columns,
                                                 size_t count);

/**
 * Frees a reader; its tables live on. NULL is allowed.
 */
void cdtree_csv_reader_free(struct cdtree_csv_reader *reader);

/**
 * Reads a file into a table, for `cdtree_table_free`. `options` may be NULL.
 */
enum cdtree_status cdtree_csv_read(struct cdtree_csv_reader *reader,
                                   const char *path,
                                   const struct cdtree_csv_options *options,
                                   struct cdtree_table **out);

/**
 * Like `cdtree_csv_read`, from a file's contents.
 */
enum cdtree_status cdtree_csv_read_bytes(struct cdtree_csv_reader *reader,
                                         const uint8_t *bytes,
                                         size_t size,
                                         const struct cdtree_csv_options *options,
                                         struct cdtree_table **out);

/**
 * Frees a table. NULL is allowed.
 */
void cdtree_table_free(struct cdtree_table *table);

/**
 * Copies `count` of the table's `rows`, in that order, into a table with the same schema, for `cdtree_table_free`.
 * Rows count from 0, and one may come more than once.
 */
enum cdtree_status cdtree_table_subset(const struct cdtree_table *table,
                                       const size_t *rows,
                                       size_t count,
                                       struct cdtree_table **out);

/**
 * Lends the table's rows, for `cdtree_fit` or for predicting. `x` is dense, row-major and of doubles. With no
 * target, `labels` and `values` are both NULL.
 */
enum cdtree_status cdtree_table_get_dataset(const struct cdtree_table *table, struct cdtree_dataset *dataset);

/**
 * Copies the table's schema, for `cdtree_set_schema` and then `cdtree_schema_free`. Without it a tree would
 * read the table's categories as numbers.
 */
enum cdtree_status cdtree_table_get_schema(const struct cdtree_table *table, struct cdtree_schema **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CDTREE_H */
