// Names and kinds of columns, and names of classes.
#ifndef CDTREE_SCHEMA_HPP
#define CDTREE_SCHEMA_HPP

#include <vector>

#include "error.hpp"

namespace cdtree {

struct Column {
    Column(std::string its_name = "", bool is_categorical = false,
           std::vector<std::string> its_categories = {})
        : name(std::move(its_name)), categorical(is_categorical), categories(std::move(its_categories)) {}

    std::string name;
    /// Whether its cells are codes (whole numbers that stand for categories or levels).
    bool categorical;
    /// The names of codes 0, 1, 2 and so on; may be empty.
    std::vector<std::string> categories;
    /// Empty for plain numbers and categories; else "ordered", "datetime" and so on, as in cdtree.h.
    std::string kind;

    /// A column of the codes of these levels, from the lowest up.
    static Column ordered(std::string its_name, std::vector<std::string> levels) {
        Column column(std::move(its_name), true, std::move(levels));
        column.kind = "ordered";
        return column;
    }
};

/// The description of a table. A tree keeps it, and its exports use the names.
struct Schema {
    Schema(std::vector<Column> its_columns = {}, std::string its_target = "",
           std::vector<std::string> its_class_names = {})
        : columns(std::move(its_columns)),
          target(std::move(its_target)),
          class_names(std::move(its_class_names)) {}

    /// One for each feature column. When training, none means unnamed numeric columns.
    std::vector<Column> columns;
    std::string target;
    /// The names of labels 0, 1, 2 and so on; may be empty.
    std::vector<std::string> class_names;
    /// What the tree keeps of its training table; see cdtree_schema_set_string.
    std::string label_type, encoding, date_order;
};

namespace detail {

inline std::vector<const char *> c_strs(const std::vector<std::string> &names) {
    std::vector<const char *> pointers;
    for (const std::string &name : names) pointers.push_back(c_str(name));
    return pointers;
}

inline Owned<cdtree_schema> to_c(const Schema &schema) {
    Owned<cdtree_schema> out = make<cdtree_schema>(cdtree_schema_new, schema.columns.size());
    for (size_t col = 0; col < schema.columns.size(); ++col) {
        const Column &column = schema.columns[col];
        check(cdtree_schema_set_column(out.get(), col, c_str(column.name), column.categorical,
                                       c_strs(column.categories).data(), column.categories.size()));
        if (!column.kind.empty()) check(cdtree_schema_set_kind(out.get(), col, c_str(column.kind)));
    }
    check(cdtree_schema_set_string(out.get(), "label_type", c_str(schema.label_type)));
    check(cdtree_schema_set_string(out.get(), "encoding", c_str(schema.encoding)));
    check(cdtree_schema_set_string(out.get(), "date_order", c_str(schema.date_order)));
    check(cdtree_schema_set_target(out.get(), c_str(schema.target), c_strs(schema.class_names).data(),
                                   schema.class_names.size()));
    return out;
}

template <class Call, class... Args>
std::vector<std::string> get_names(size_t count, Call call, Args... args) {
    std::vector<cdtree_text> texts(count);
    check(call(args..., texts.data(), count));
    std::vector<std::string> names;
    for (cdtree_text text : texts) names.push_back(to_string(text));
    return names;
}

inline Schema from_c(const cdtree_schema *from) {
    const auto info = get<cdtree_schema_info>(cdtree_schema_get_info, from);
    Schema schema = {
        {}, to_string(info.target), get_names(info.class_names, cdtree_schema_get_class_names, from)};
    for (size_t col = 0; col < info.cols; ++col) {
        const auto column = get<cdtree_column>(cdtree_schema_get_column, from, col);
        schema.columns.emplace_back(to_string(column.name), column.categorical != 0,
                                    get_names(column.categories, cdtree_schema_get_categories, from, col));
        const std::string kind = to_string(get<cdtree_text>(cdtree_schema_get_kind, from, col));
        if (kind != "numeric" && kind != "categorical") schema.columns.back().kind = kind;
    }
    schema.label_type = to_string(get<cdtree_text>(cdtree_schema_get_string, from, "label_type"));
    schema.encoding = to_string(get<cdtree_text>(cdtree_schema_get_string, from, "encoding"));
    schema.date_order = to_string(get<cdtree_text>(cdtree_schema_get_string, from, "date_order"));
    return schema;
}

}  // namespace detail
}  // namespace cdtree

#endif
