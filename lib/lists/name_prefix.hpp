#pragma once

#include "lists/list_lines.hpp"

namespace fhash {

/// What --strip takes from the names of one list.
class NamePrefix {
public:
    /// With "", all names stay as they are.
    explicit NamePrefix(std::string_view prefix);

    /// False if `name` lacks the prefix, and is to be left out.
    bool remove_from(std::string& name);
    /// At the list's end: says how many were left out, or throws if all were.
    void report(const std::string& list_name, const ListLines& lines);

private:
    std::string prefix_;
    bool is_given_;
    std::uint64_t kept_ = 0;
    std::uint64_t left_out_ = 0;
    std::string first_left_out_;
};

}  // namespace fhash
