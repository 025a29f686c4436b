// The CSV reader.
#ifndef CDTREE_CSV_HPP
#define CDTREE_CSV_HPP

#include "data.hpp"
#include "schema.hpp"

namespace cdtree {

/// The contents of a CSV file. Its maps are valid while it lives.
class Table {
public:
    explicit Table(detail::Owned<cdtree_table> table)
        : table_(std::move(table)),
          schema_(detail::make<cdtree_schema>(cdtree_table_get_schema, table_.get())),
          data_(detail::get<cdtree_dataset>(cdtree_table_get_dataset, table_.get())) {}

    /// The features. A category is its code, a time is in seconds, and a missing value is NaN.
    Eigen::Map<const RowMajorMatrix> x() const {
        return {static_cast<const double *>(data_.x.data), rows(), cols()};
    }

    Eigen::Index rows() const { return static_cast<Eigen::Index>(data_.x.rows); }
    Eigen::Index cols() const { return static_cast<Eigen::Index>(data_.x.cols); }
    bool has_target() const { return data_.labels || data_.values; }

    /// A copy of these rows, in this order, with the same schema. They are an Eigen vector, a std::vector or
    /// a braced list.
    template <class Rows> Table subset(const Rows &rows) const {
        const Vector<size_t> list(rows, "rows");
        return Table(detail::make<cdtree_table>(cdtree_table_subset, table_.get(), list.data(), list.size()));
    }
    Table subset(std::initializer_list<int64_t> rows) const { return subset(std::vector<int64_t>(rows)); }

    /// The target as class labels. Text is coded 0, 1, 2 and so on, as in schema().class_names.
    Eigen::Map<const Eigen::VectorXi> labels() const {
        if (!data_.labels)
            throw Error(CDTREE_ERROR_DATA, "the table's target is absent, or is not class labels");
        return {data_.labels, rows()};
    }

    /// The target as numbers.
    Eigen::VectorXd values() const {
        if (data_.values) return Eigen::Map<const Eigen::VectorXd>(data_.values, rows());
        if (!data_.labels ||
            detail::get<cdtree_schema_info>(cdtree_schema_get_info, c_schema()).class_names > 0)
            throw Error(CDTREE_ERROR_DATA, "the table's target is absent, or is text and not numbers");
        return labels().cast<double>();
    }

    Schema schema() const { return detail::from_c(c_schema()); }
    const cdtree_schema *c_schema() const { return schema_.get(); }

private:
    detail::Owned<cdtree_table> table_;
    detail::Owned<cdtree_schema> schema_;
    cdtree_dataset data_;
};

/// A column of a file: its name in the header, or its position from 0, counting the target too.
class CsvColumn {
public:
    CsvColumn(int index) : index_(static_cast<size_t>(index)) {}
    template <class T, class = detail::IfInteger<T>>
    CsvColumn(T index) : index_(static_cast<size_t>(index)) {}
    CsvColumn(std::string name) : name_(std::move(name)), named_(true) {}
    CsvColumn(const char *name) : CsvColumn(std::string(name)) {}

    operator cdtree_csv_column() const { return {named_ ? detail::c_str(name_) : nullptr, index_}; }

private:
    std::string name_;
    bool named_ = false;
    size_t index_ = 0;
};

/// A braced list of columns, or a std::vector of their names or positions.
struct CsvColumns {
    CsvColumns(std::initializer_list<CsvColumn> columns) : list(columns) {}
    template <class T> CsvColumns(const std::vector<T> &columns) : list(columns.begin(), columns.end()) {}

    std::vector<CsvColumn> list;
};

/// Reads files that share their columns: the first sets each column's kind, and later ones get the same codes
/// for the same text. Whatever is not set is worked out from the file.
class CsvReader {
public:
    CsvReader() : reader_(detail::make<cdtree_csv_reader>(cdtree_csv_reader_new, nullptr)) {}

    /// Reads files for a tree that has this schema(), matching columns and categories by name.
    explicit CsvReader(const Schema &schema)
        : reader_(detail::make<cdtree_csv_reader>(cdtree_csv_reader_new, detail::to_c(schema).get())) {}

    CsvReader &set_header(bool present) {
        return set(options_.header, present ? CDTREE_HEADER_PRESENT : CDTREE_HEADER_ABSENT);
    }
    /// The column to predict, in place of the last.
    CsvReader &set_target(CsvColumn column) { return set(target_, std::vector<CsvColumn>(1, column)); }
    CsvReader &set_target_kind(cdtree_csv_targets kind) { return set(options_.target_kind, kind); }
    /// Columns to read as categories even if they hold numbers.
    CsvReader &set_categorical(const CsvColumns &columns) { return set(categorical_, columns.list); }
    /// Columns in which a word is an error.
    CsvReader &set_numeric(const CsvColumns &columns) { return set(numeric_, columns.list); }
    /// Columns to leave out, such as a row number.
    CsvReader &set_ignored(const CsvColumns &columns) {
        const std::vector<cdtree_csv_column> given(columns.list.begin(), columns.list.end());
        detail::check(cdtree_csv_reader_set_ignored(reader_.get(), given.data(), given.size()));
        return *this;
    }
    CsvReader &set_delimiter(char delimiter) {
        return set(options_.delimiter, static_cast<uint8_t>(delimiter));
    }
    CsvReader &set_decimal_mark(char mark) { return set(options_.decimal_mark, static_cast<uint8_t>(mark)); }
    /// A label of the WHATWG Encoding Standard, such as "gbk".
    CsvReader &set_encoding(const std::string &label) { return set(encoding_, label); }
    CsvReader &set_threads(size_t threads) { return set(options_.threads, threads); }

    Table read(const std::string &path) { return read_with(cdtree_csv_read, detail::c_str(path)); }

    Table read_bytes(const std::string &contents) {
        return read_with(cdtree_csv_read_bytes, reinterpret_cast<const uint8_t *>(contents.data()),
                         contents.size());
    }

private:
    template <class Field, class Value> CsvReader &set(Field &field, const Value &value) {
        field = value;
        return *this;
    }

    template <class Call, class... Source> Table read_with(Call call, Source... source) {
        using List = std::vector<cdtree_csv_column>;
        const List target(target_.begin(), target_.end()), numeric(numeric_.begin(), numeric_.end()),
            categorical(categorical_.begin(), categorical_.end());
        cdtree_csv_options options = options_;
        options.target = target.empty() ? nullptr : target.data();
        options.categorical = categorical.data();
        options.categorical_count = categorical.size();
        options.numeric = numeric.data();
        options.numeric_count = numeric.size();
        options.encoding = encoding_.empty() ? nullptr : detail::c_str(encoding_);
        return Table(detail::make<cdtree_table>(call, reader_.get(), source..., &options));
    }

    detail::Owned<cdtree_csv_reader> reader_;
    cdtree_csv_options options_ = cdtree_csv_options();
    std::vector<CsvColumn> target_, categorical_, numeric_;
    std::string encoding_;
};

}  // namespace cdtree

#endif
