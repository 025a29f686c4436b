// Eigen objects as the C calls take them.
#ifndef CDTREE_DATA_HPP
#define CDTREE_DATA_HPP

#include <Eigen/Core>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.hpp"
#include "sparse.hpp"

namespace cdtree {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace detail {

/// Converts a number, but refuses to make an integer of one that would change.
template <class To, class From> To convert(From number, const char *name, Eigen::Index row) {
    using Limits = std::numeric_limits<To>;
    const double wide = static_cast<double>(number);
    const bool fits = wide >= static_cast<double>(Limits::lowest()) &&
                      wide < static_cast<double>((Limits::max)()) + 1 && wide == std::floor(wide);
    if (Limits::is_integer && !std::is_same<To, From>::value && !fits)
        throw Error(CDTREE_ERROR_DATA, std::string(name) + " is " + std::to_string(number) + " at row " +
                                           std::to_string(row) + "; it must be a whole number" +
                                           (Limits::is_signed ? "" : ", not negative,") + " that fits " +
                                           std::to_string(8 * sizeof(To)) + " bits");
    return static_cast<To>(number);
}

/// Whether the cells of an Eigen object are a strided array. In Eigen 3.4, `x(seqN(...), seqN(...))` claims
/// so and has no data(); its evaluator does not.
template <class X>
using is_in_memory = std::integral_constant<bool, (int(X::Flags) & int(Eigen::internal::evaluator<X>::Flags) &
                                                   Eigen::DirectAccessBit) != 0>;

/// Keeps a template to the integer types.
template <class T> using IfInteger = typename std::enable_if<std::is_integral<T>::value>::type;

}  // namespace detail

/// The features, rows by columns: any dense or sparse Eigen object, or a Frame, which must outlive this view.
///
/// Matrices, arrays, maps and blocks of float or double are read in place, in either storage order. Other
/// expressions and cell types are evaluated first.
class Matrix {
public:
    template <class X> Matrix(const Eigen::DenseBase<X> &x) {
        using Cell =
            typename std::conditional<std::is_same<typename X::Scalar, float>::value, float, double>::type;
        constexpr bool in_place =
            std::is_same<typename X::Scalar, Cell>::value && detail::is_in_memory<X>::value;
        look_at<Cell>(x.derived(), std::integral_constant<bool, in_place>());
    }

    template <class X> Matrix(const Eigen::SparseMatrixBase<X> &x) {
        const auto sparse = std::make_shared<detail::Sparse>(x.derived());
        view_ = sparse->view();
        evaluated_ = sparse;
    }

    explicit Matrix(const cdtree_matrix &cells) : view_(cells) {}

    const cdtree_matrix &view() const { return view_; }
    Eigen::Index rows() const { return static_cast<Eigen::Index>(view_.rows); }

private:
    template <class Cell, class X> void look_at(const X &x, std::true_type) {
        view_.data = x.data();
        view_.cell_type = std::is_same<Cell, float>::value ? CDTREE_FLOAT : CDTREE_DOUBLE;
        view_.rows = static_cast<size_t>(x.rows());
        view_.cols = static_cast<size_t>(x.cols());
        view_.row_stride = x.rowStride();
        view_.col_stride = x.colStride();
    }

    template <class Cell, class X> void look_at(const X &x, std::false_type) {
        using Plain = Eigen::Matrix<Cell, Eigen::Dynamic, Eigen::Dynamic>;
        const auto plain = std::make_shared<Plain>(x.template cast<Cell>());
        look_at<Cell>(*plain, std::true_type());
        evaluated_ = plain;
    }

    cdtree_matrix view_;
    std::shared_ptr<const void> evaluated_;
};

/// Labels, targets or weights, one for each row: a copy of an Eigen vector, a std::vector or a braced list.
/// A matrix holds the labels or targets of several outputs, one in each column.
template <class T> class Vector {
public:
    Vector(std::initializer_list<T> items) : items_(items) {}

    /// Messages call it `name`.
    template <class U> Vector(const std::vector<U> &items, const char *name = "y") {
        copy(items, static_cast<Eigen::Index>(items.size()), name);
    }

    template <class Y> Vector(const Eigen::DenseBase<Y> &y, const char *name = "y") {
        using Rows = Eigen::Matrix<typename Y::Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
        if (y.rows() > 1 && y.cols() > 1) {
            cols_ = static_cast<size_t>(y.cols());
            copy(Rows(y.derived()).data(), y.size(), name);
        } else {
            copy(y.derived().eval().data(), y.size(), name);
        }
    }

    const T *data() const { return items_.data(); }
    size_t size() const { return items_.size(); }
    size_t cols() const { return cols_; }

private:
    template <class Items> void copy(const Items &items, Eigen::Index size, const char *name) {
        items_.resize(static_cast<size_t>(size));
        for (size_t row = 0; row < items_.size(); ++row)
            items_[row] = detail::convert<T>(items[row], name, static_cast<Eigen::Index>(row / cols_));
    }

    std::vector<T> items_;
    size_t cols_ = 1;
};

/// Rows to train or validate on. Y is int32_t for labels, and double for regression.
template <class Y> class Dataset {
public:
    Dataset(Matrix x, Vector<Y> y) : x_(std::move(x)), y_(std::move(y)), weights_({}) {}

    /// A row of weight 0 is absent. Empty weights are no weights.
    Dataset(Matrix x, Vector<Y> y, Vector<double> weights)
        : x_(std::move(x)), y_(std::move(y)), weights_(std::move(weights)) {
        if (weights_.cols() > 1)
            throw Error(CDTREE_ERROR_SHAPE, "the weights have " + std::to_string(weights_.cols()) +
                                                " columns; expected one number for each row");
    }

    size_t output_count() const { return y_.cols(); }

    cdtree_dataset view() const {
        cdtree_dataset view = {x_.view(), nullptr, nullptr, y_.size(), weights_.data(), weights_.size()};
        set_target(view, y_.data());
        return view;
    }

private:
    static void set_target(cdtree_dataset &view, const int32_t *labels) { view.labels = labels; }
    static void set_target(cdtree_dataset &view, const double *values) { view.values = values; }

    Matrix x_;
    Vector<Y> y_;
    Vector<double> weights_;
};

}  // namespace cdtree

#endif
