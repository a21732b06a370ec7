#include "lists/name_prefix.hpp"

#include <utility>

#include "base/error.hpp"

namespace fhash {
namespace {

std::string_view without_leading_slashes(std::string_view name) {
    while (name.starts_with('/') || name.starts_with("./")) name.remove_prefix(1);
    return name;
}

/// "photos" begins "photos/a", but not "photos-old/a", as "photos-" does.
bool has_prefix(std::string_view name, std::string_view prefix) {
    if (name.size() <= prefix.size() || !name.starts_with(prefix)) return false;
    return prefix.empty() || name[prefix.size()] == '/' ||
           std::string_view("/\\-_.:=").find(prefix.back()) != std::string_view::npos;
}

}  // namespace

NamePrefix::NamePrefix(std::string_view prefix)
    : prefix_(without_leading_slashes(prefix)), is_given_(!prefix.empty()) {}

bool NamePrefix::remove_from(std::string& name) {
    if (!is_given_) return true;
    const std::string_view whole = without_leading_slashes(name);
    if (!has_prefix(whole, prefix_)) {
        if (left_out_++ == 0) first_left_out_ = name;
        return false;
    }
    ++kept_;
    name = std::string(without_leading_slashes(whole.substr(prefix_.size())));
    if (name == "-") name = "./-";  // which is not standard input
    return true;
}

void NamePrefix::report(const std::string& list_name, const ListLines& lines) {
    const std::uint64_t count = std::exchange(left_out_, 0);
    if (count == 0) return;
    if (kept_ == 0)
        throw Failure(list_name + ": --strip: no name begins with '" + prefix_ +
                      "'; the first is '" + first_left_out_ + "'");
    lines.note("left out " + counted(count, "name") + " without the prefix '" + prefix_ + "'");
}

}  // namespace fhash
