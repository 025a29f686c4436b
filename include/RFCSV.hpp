// The blog's CSV reader. It puts names in the global namespace; new code can use cdtree::CsvReader instead.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef CDTREE_BLOG_RFCSV_HPP
#define CDTREE_BLOG_RFCSV_HPP

#include <locale>

#include "cdtree/blog_names.hpp"
#include "cdtree/csv.hpp"

/// Reads a file into two Eigen matrices; the last column is the label. Text becomes codes 0, 1, 2 and so on,
/// which all the files that one object reads share. Errors are thrown as cdtree::Error.
template <typename dataT, typename labelT> class RFCSV {
public:
    string csvFileName;

    RFCSV() = default;
    RFCSV(string fileName) : csvFileName(std::move(fileName)) {}

    std::pair<dataT, labelT> getData() { return getData(csvFileName); }

    std::pair<dataT, labelT> getData(string fileName) {
        cdtree::CsvReader reader = codes_.columns.empty() ? cdtree::CsvReader() : cdtree::CsvReader(codes_);
        if (std::is_integral<typename labelT::Scalar>::value) reader.set_target_kind(CDTREE_TARGET_LABELS);
        const cdtree::Table table = reader.read(fileName);
        cdtree::Schema codes = table.schema();
        std::pair<dataT, labelT> data(convert<dataT>(table.x(), "a cell"),
                                      codes.class_names.empty()
                                          ? convert<labelT>(table.values(), "the label")
                                          : convert<labelT>(table.labels(), "the label"));
        codes_ = std::move(codes);
        csvFileName = std::move(fileName);
        return data;
    }

    /// The names and kinds of the columns so far. Give it to CDTree::set_schema, so that text columns are
    /// split as categories and exports show names.
    const cdtree::Schema &schema() const { return codes_; }

    template <class Type> Type stringToNum(const string &str) const {
        istringstream stream(str);
        stream.imbue(std::locale::classic());
        Type number;
        char extra;
        if (!(stream >> number) || stream >> extra)
            throw cdtree::Error(CDTREE_ERROR_DATA, "\"" + str + "\" is not a number of the type asked for");
        return number;
    }

private:
    template <class To, class From> static To convert(const From &from, const char *name) {
        To to;
        to.resize(from.rows(), from.cols());
        for (Eigen::Index row = 0; row < from.rows(); ++row)
            for (Eigen::Index col = 0; col < from.cols(); ++col)
                to(row, col) = cdtree::detail::convert<typename To::Scalar>(from(row, col), name, row);
        return to;
    }

    cdtree::Schema codes_;
};

#endif
