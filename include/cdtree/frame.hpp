// A table of typed columns.
#ifndef CDTREE_FRAME_HPP
#define CDTREE_FRAME_HPP

#include "data.hpp"
#include "schema.hpp"

namespace cdtree {

/// Columns of numbers, booleans and strings, which go wherever a Matrix does.
///
/// A fit gives each column its kind. Later frames follow the tree's kinds, and are matched to it by the names
/// of their columns and categories. A vector that has a name is read where it lies, and must outlive the
/// frame unchanged; the frame keeps a temporary one itself.
class Frame {
public:
    Frame() : frame_(detail::make<cdtree_frame>(cdtree_frame_new)) {}

    /// Numbers of any type, of which NaN is missing.
    template <class T> Frame &add(const std::string &name, const std::vector<T> &cells) {
        return add_cells(name, cell_type<T>(), cells.data(), cells.size(), 1);
    }
    /// Text, of which an empty string is missing.
    Frame &add(const std::string &name, const std::vector<std::string> &cells) {
        return add(name, detail::c_strs(cells));
    }
    Frame &add(const std::string &name, const std::vector<bool> &cells) {
        const auto &bytes = keep(std::vector<uint8_t>(cells.begin(), cells.end()));
        return add_cells(name, CDTREE_BOOL, bytes.data(), bytes.size(), 1);
    }
    template <class T> Frame &add(const std::string &name, std::vector<T> &&cells) {
        return add(name, keep(std::move(cells)));
    }
    template <class T> Frame &add(const std::string &name, const std::vector<T> &&cells) {
        return add(name, std::vector<T>(cells));
    }
    template <class T> Frame &add(const std::string &name, std::initializer_list<T> cells) {
        using Kept = typename std::conditional<std::is_pointer<T>::value, std::string, T>::type;
        return add(name, std::vector<Kept>(cells.begin(), cells.end()));
    }

    /// An Eigen vector, or one row or column of a matrix.
    template <class X> Frame &add(const std::string &name, const Eigen::DenseBase<X> &cells) {
        if (cells.rows() > 1 && cells.cols() > 1)
            throw Error(CDTREE_ERROR_SHAPE,
                        "column \"" + name + "\" is a matrix; add its columns one by one");
        return add_eigen(name, cells.derived(), detail::is_in_memory<X>());
    }
    template <class X> Frame &add(const std::string &name, Eigen::PlainObjectBase<X> &&cells) {
        return add(name, keep(std::move(cells.derived())));
    }
    /// A block without a name is copied, since its matrix may be a temporary too.
    template <class X> Frame &add(const std::string &name, const Eigen::DenseBase<X> &&cells) {
        return add_eigen(name, cells.derived(), std::false_type());
    }

    /// A column as cdtree.h describes it, for times, masks and dictionaries.
    Frame &add(const cdtree_array &column) { return call(cdtree_frame_add, &column, size_t(1)); }
    /// The columns of a `struct ArrowArrayStream`, which is read to its end and released.
    Frame &add_arrow(void *stream) { return call(cdtree_frame_add_arrow, stream); }

    /// Says what a column is, whatever its cells suggest: "numeric", "categorical", "datetime" and so on.
    Frame &declare(const std::string &name, const std::string &kind) {
        return call(cdtree_frame_declare, find(name), detail::c_str(kind), nullptr, size_t(0));
    }
    /// Makes a column ordered, with these levels from the lowest up.
    Frame &declare_levels(const std::string &name, const std::vector<std::string> &levels) {
        return call(cdtree_frame_declare, find(name), "ordered", detail::c_strs(levels).data(),
                    levels.size());
    }
    /// Takes a column out of the features, as the one to predict.
    Frame &set_target(const std::string &name) {
        call(cdtree_frame_set_target, find(name));
        has_target_ = true;
        return *this;
    }
    bool has_target() const { return has_target_; }

    Eigen::Index rows() const { return Matrix(*this).rows(); }
    /// The features, until the frame is changed.
    operator Matrix() const { return Matrix(detail::get<cdtree_matrix>(cdtree_frame_get_matrix, handle())); }
    /// For the calls of cdtree.h.
    const cdtree_frame *handle() const { return frame_.get(); }

private:
    template <class T> static cdtree_cell_type cell_type() {
        static_assert(
            std::is_same<T, const char *>::value || (std::is_arithmetic<T>::value && sizeof(T) <= 8),
            "a column holds numbers, booleans or strings");
        if (std::is_pointer<T>::value) return CDTREE_STRING;
        if (std::is_same<T, bool>::value) return CDTREE_BOOL;
        if (std::is_floating_point<T>::value) return sizeof(T) == 4 ? CDTREE_FLOAT : CDTREE_DOUBLE;
        const int doublings = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
        return (std::is_signed<T>::value ? CDTREE_INT8 : CDTREE_UINT8) + doublings;
    }

    template <class X> Frame &add_eigen(const std::string &name, const X &cells, std::true_type) {
        return add_cells(name, cell_type<typename X::Scalar>(), cells.data(),
                         static_cast<size_t>(cells.size()),
                         cells.rows() == 1 ? cells.colStride() : cells.rowStride());
    }
    template <class X> Frame &add_eigen(const std::string &name, const X &cells, std::false_type) {
        return add(name, Eigen::Matrix<typename X::Scalar, Eigen::Dynamic, Eigen::Dynamic>(cells));
    }

    Frame &add_cells(const std::string &name, cdtree_cell_type type, const void *data, size_t rows,
                     ptrdiff_t stride) {
        cdtree_array column = {};
        column.size = sizeof column;
        column.name = detail::c_str(name);
        column.cell_type = type;
        column.data = data;
        column.rows = rows;
        column.stride = stride;
        return add(column);
    }

    template <class T> const T &keep(T &&cells) {
        const std::shared_ptr<const T> kept(new T(std::move(cells)));
        kept_.push_back(kept);
        return *kept;
    }

    size_t find(const std::string &name) const {
        return detail::get<size_t>(cdtree_frame_find, handle(), detail::c_str(name));
    }

    template <class Call, class... Args> Frame &call(Call function, Args... args) {
        detail::check(function(frame_.get(), args...));
        return *this;
    }

    std::vector<std::shared_ptr<const void>> kept_;
    detail::Owned<cdtree_frame> frame_;
    bool has_target_ = false;
};

}  // namespace cdtree

#endif
