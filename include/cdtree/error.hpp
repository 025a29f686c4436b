// Statuses as exceptions, and owners for what the C calls allocate.
#ifndef CDTREE_ERROR_HPP
#define CDTREE_ERROR_HPP

#include <memory>
#include <stdexcept>
#include <string>

#include "../cdtree.h"

namespace cdtree {

/// What every call throws when it fails. what() names the cause.
class Error : public std::runtime_error {
public:
    Error(cdtree_status status, const std::string &message) : std::runtime_error(message), status_(status) {}
    cdtree_status status() const noexcept { return status_; }

private:
    cdtree_status status_;
};

namespace detail {

inline void check(cdtree_status status) {
    if (status != CDTREE_OK) throw Error(status, cdtree_last_error());
}

struct Free {
    void operator()(cdtree_tree *tree) const { cdtree_free(tree); }
    void operator()(cdtree_schema *schema) const { cdtree_schema_free(schema); }
    void operator()(cdtree_table *table) const { cdtree_table_free(table); }
    void operator()(cdtree_frame *frame) const { cdtree_frame_free(frame); }
    void operator()(cdtree_sparse *sparse) const { cdtree_sparse_free(sparse); }
    void operator()(cdtree_columns *columns) const { cdtree_columns_free(columns); }
    void operator()(cdtree_csv_reader *reader) const { cdtree_csv_reader_free(reader); }
    void operator()(void *buffer) const { cdtree_free_buffer(buffer); }
};

template <class T> using Owned = std::unique_ptr<T, Free>;

/// The result of a C call whose last argument is its output.
template <class T, class Call, class... Args> T get(Call call, Args... args) {
    T result;
    check(call(args..., &result));
    return result;
}

template <class T, class Call, class... Args> Owned<T> make(Call call, Args... args) {
    return Owned<T>(get<T *>(call, args...));
}

inline std::string to_string(cdtree_text text) { return std::string(text.data, text.size); }

/// C would cut the text short at a NUL, and so name another file or category.
inline const char *c_str(const std::string &text) {
    if (text.find('\0') != std::string::npos)
        throw Error(CDTREE_ERROR_PARAMETER, "a NUL character follows \"" + std::string(text.c_str()) + "\"");
    return text.c_str();
}

}  // namespace detail
}  // namespace cdtree

#endif
