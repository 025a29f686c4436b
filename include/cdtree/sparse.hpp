// Sparse Eigen objects as the C calls take them.
#ifndef CDTREE_SPARSE_HPP
#define CDTREE_SPARSE_HPP

#include <Eigen/SparseCore>
#include <memory>
#include <type_traits>

#include "error.hpp"

namespace cdtree {
namespace detail {

/// A checked view of any sparse Eigen object. A compressed matrix, map or block of float or double is read in
/// place, in either storage order. Anything else is evaluated first, and stays sparse.
class Sparse {
public:
    template <class X> explicit Sparse(const X &x) {
        using Scalar = typename X::Scalar;
        using Cell = typename std::conditional<std::is_same<Scalar, float>::value, float, double>::type;
        constexpr bool in_place = std::is_base_of<Eigen::SparseCompressedBase<X>, X>::value &&
                                  std::is_same<Scalar, Cell>::value && sizeof(typename X::StorageIndex) >= 4;
        look_at<Cell>(x, std::integral_constant<bool, in_place>());
    }

    cdtree_matrix view() const { return get<cdtree_matrix>(cdtree_sparse_get_matrix, handle_.get()); }

private:
    template <class Cell, class X> void look_at(const X &x, std::true_type) {
        // A sparse vector has no offsets.
        if (!x.isCompressed() || !x.outerIndexPtr()) return look_at<Cell>(x, std::false_type());
        cdtree_sparse_arrays arrays = {};
        arrays.size = sizeof arrays;
        arrays.rows = static_cast<size_t>(x.rows());
        arrays.cols = static_cast<size_t>(x.cols());
        arrays.by_columns = !X::IsRowMajor;
        arrays.index_type = sizeof(typename X::StorageIndex) == 4 ? CDTREE_INT32 : CDTREE_INT64;
        arrays.cell_type = std::is_same<Cell, float>::value ? CDTREE_FLOAT : CDTREE_DOUBLE;
        arrays.offsets = x.outerIndexPtr();
        arrays.indices = x.innerIndexPtr();
        arrays.values = x.valuePtr();
        arrays.count = static_cast<size_t>(x.outerIndexPtr()[x.outerSize()]);
        handle_ = make<cdtree_sparse>(cdtree_sparse_new, &arrays);
    }

    template <class Cell, class X> void look_at(const X &x, std::false_type) {
        using Own = typename X::StorageIndex;
        using Index = typename std::conditional<(sizeof(Own) < 4), int32_t, Own>::type;
        using Plain = Eigen::SparseMatrix<Cell, X::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, Index>;
        const auto plain = std::make_shared<Plain>(x.template cast<Cell>());
        plain->makeCompressed();
        look_at<Cell>(*plain, std::true_type());
        evaluated_ = plain;
    }

    std::shared_ptr<const void> evaluated_;
    Owned<cdtree_sparse> handle_;
};

}  // namespace detail
}  // namespace cdtree

#endif
