// A tree as text, rules, DOT, JSON, C, SQL or ONNX.
#ifndef CDTREE_EXPORT_HPP
#define CDTREE_EXPORT_HPP

#include <string>
#include <vector>

#include "schema.hpp"

namespace cdtree {

/// Changes to what an export shows. The default is the whole tree, with its own names.
struct ExportOptions {
    /// Text, rules and DOT: unless negative, nodes at this depth stand in for their subtrees.
    int max_depth = -1;
    /// Text, rules and DOT: unless negative, numbers are rounded to this many places. A threshold takes more
    /// where it would otherwise look like 0, or like another threshold of its column.
    int decimals = -1;
    std::vector<std::string> feature_names;
    /// In the order of classes().
    std::vector<std::string> class_names;
    /// The name of the C function.
    std::string function_name = "predict";
    /// C: the function uses `float`, and no `double`.
    bool single_precision = false;
    /// C: a classifier's function also writes the probability of each class.
    bool probabilities = false;

    // The styles, which cdtree_export_style describes. The first two are for text, and the rest for DOT.
    size_t spacing = 3;
    bool show_weights = false;
    /// "all", "root" or "none".
    std::string label = "all";
    bool filled = true;
    bool impurity = false;
    bool node_ids = false;
    bool proportion = false;
    bool rotate = false;
    /// True or false for every box. If negative, only leaves have round corners.
    int rounded = -1;
    bool leaves_parallel = false;
    bool special_characters = false;
    /// Helvetica if empty.
    std::string fontname;
};

namespace detail {

/// The bytes that `write` gives for the C form of `options`.
template <typename Byte, typename Write> std::string exported(const ExportOptions &options, Write write) {
    const size_t depth = static_cast<size_t>(options.max_depth),
                 decimals = static_cast<size_t>(options.decimals);
    const auto features = c_strs(options.feature_names), classes = c_strs(options.class_names);
    const cdtree_export_options given = {options.max_depth < 0 ? nullptr : &depth,
                                         options.decimals < 0 ? nullptr : &decimals,
                                         features.data(),
                                         features.size(),
                                         classes.data(),
                                         classes.size(),
                                         c_str(options.function_name)};
    cdtree_export_style style = {};
    style.size = sizeof style;
    style.spacing = &options.spacing;
    style.label = c_str(options.label);
    style.fontname = options.fontname.empty() ? nullptr : c_str(options.fontname);
    style.show_weights = options.show_weights;
    style.filled = options.filled ? 1 : -1;
    style.impurity = options.impurity;
    style.node_ids = options.node_ids;
    style.proportion = options.proportion;
    style.rotate = options.rotate;
    style.rounded = options.rounded < 0 ? 0 : options.rounded ? 1 : -1;
    style.leaves_parallel = options.leaves_parallel;
    style.special_characters = options.special_characters;
    style.single_precision = options.single_precision;
    style.probabilities = options.probabilities;

    Byte *bytes = nullptr;
    const size_t size = write(&given, &style, &bytes);
    const Owned<Byte> owner(bytes);
    return std::string(bytes, bytes + size);
}

inline std::string export_tree(const cdtree_tree *tree, const std::string &format,
                               const ExportOptions &options) {
    return exported<char>(
        options, [&](const cdtree_export_options *given, const cdtree_export_style *style, char **out) {
            return get<size_t>(cdtree_export_styled, tree, c_str(format), given, style, out);
        });
}

inline std::string to_onnx(const cdtree_tree *tree, const ExportOptions &options) {
    return exported<uint8_t>(
        options, [&](const cdtree_export_options *given, const cdtree_export_style *, uint8_t **out) {
            return get<size_t>(cdtree_to_onnx, tree, given, out);
        });
}

}  // namespace detail
}  // namespace cdtree

#endif
