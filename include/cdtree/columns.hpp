// Results that are tables.
#ifndef CDTREE_COLUMNS_HPP
#define CDTREE_COLUMNS_HPP

#include <Eigen/Core>
#include <ostream>

#include "schema.hpp"

namespace cdtree {

/// Named columns of one length, each of numbers or of texts.
class Columns {
public:
    explicit Columns(detail::Owned<cdtree_columns> columns) : columns_(std::move(columns)) {
        const size_t count = detail::get<size_t>(cdtree_columns_get_shape, columns_.get(), &rows_);
        for (size_t col = 0; col < count; ++col) {
            cdtree_text name;
            const auto kind = detail::get<cdtree_text>(cdtree_columns_get_name, columns_.get(), col, &name);
            names_.push_back(detail::to_string(name));
            kinds_.push_back(detail::to_string(kind));
        }
    }

    Eigen::Index rows() const { return static_cast<Eigen::Index>(rows_); }
    const std::vector<std::string> &names() const { return names_; }

    Eigen::VectorXd numbers(const std::string &name) const {
        Eigen::VectorXd out(rows());
        detail::check(cdtree_columns_get_numbers(columns_.get(), detail::c_str(name), out.data(), rows_));
        return out;
    }
    std::vector<std::string> texts(const std::string &name) const {
        return detail::get_names(rows_, cdtree_columns_get_texts, columns_.get(), detail::c_str(name));
    }

    /// A line of names, and then one for each row, with tabs between the cells.
    friend std::ostream &operator<<(std::ostream &out, const Columns &all) {
        const size_t count = all.names_.size();
        std::vector<std::vector<std::string>> texts(count);
        std::vector<Eigen::VectorXd> numbers(count);
        for (size_t col = 0; col < count; ++col) {
            if (all.kinds_[col] == "text") texts[col] = all.texts(all.names_[col]);
            if (all.kinds_[col] != "text") numbers[col] = all.numbers(all.names_[col]);
            out << all.names_[col] << (col + 1 < count ? '\t' : '\n');
        }
        for (size_t row = 0; row < all.rows_; ++row) {
            for (size_t col = 0; col < count; ++col) {
                if (all.kinds_[col] == "text")
                    out << texts[col][row];
                else if (all.kinds_[col] == "number")
                    out << numbers[col].data()[row];
                else
                    out << static_cast<int64_t>(numbers[col].data()[row]);
                out << (col + 1 < count ? '\t' : '\n');
            }
        }
        return out;
    }

private:
    std::shared_ptr<const cdtree_columns> columns_;
    size_t rows_ = 0;
    std::vector<std::string> names_, kinds_;
};

}  // namespace cdtree

#endif
