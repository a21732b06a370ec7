#pragma once

#include "lists/list_algorithms.hpp"
#include "lists/list_lines.hpp"
#include "text/json_stream.hpp"

namespace fhash {

/// What PowerShell's `Get-FileHash | ConvertTo-Json` prints: an array of objects, or one alone.
class JsonList {
public:
    static bool is_in(Input& input);

    JsonList(Input& input, ListAlgorithms& algorithms, const ListLines* lines = nullptr);

    /// Anything wrong throws a Failure with the position.
    std::optional<Listed> next();

private:
    JsonStream stream_;
    ListAlgorithms& algorithms_;
    bool is_array_;
    bool is_first_ = true;
    bool ended_ = false;
};

}  // namespace fhash
