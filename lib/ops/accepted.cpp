#include "ops/accepted.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {
namespace {

/// What `name` means from the current folder, if that is below the root. It need not exist.
std::optional<std::string> seen_from_here(const std::string& name, const std::string& root) {
    const auto here = real_path(".");
    std::vector<std::string> spellings{normal_path(join_path(here ? *here : "/", name))};
    if (const auto real = real_folder_path(name)) spellings.insert(spellings.begin(), *real);
    if (const auto real = real_path(name)) spellings.push_back(*real);
    for (const std::string& path : spellings) {
        if (is_within(path, root)) return relative_path(path, root);
    }
    return std::nullopt;
}

std::vector<std::string> meanings_of(const std::string& name, const std::string& root) {
    const auto from_here = seen_from_here(name, root);
    const std::string listed = normal_path(name);
    const bool may_be_listed = listed == "." || is_plain_relative(listed);
    if (!from_here && !may_be_listed) throw Failure("--accept " + name + ": not inside " + root);
    if (!from_here) return {listed};
    if (!may_be_listed || *from_here == listed || name == "." || name.starts_with("./"))
        return {*from_here};

    const auto exists = [&](const std::string& path) {
        return static_cast<bool>(status_at(AT_FDCWD, join_path(root, path).c_str(), false));
    };
    if (exists(*from_here) && exists(listed)) {
        throw Failure("--accept " + name + ": could be " + *from_here + " or " + listed +
                      "; give the absolute path");
    }
    if (exists(*from_here)) return {*from_here};
    if (exists(listed)) return {listed};
    return {*from_here, listed};  // deleted: the manifest will tell
}

}  // namespace

Accepted::Accepted(const std::vector<std::string>& names, const std::string& root) {
    for (const std::string& name : names) {
        for (std::string& path : meanings_of(name, root))
            meanings_.emplace(std::move(path), names_.size());
        names_.push_back({name});
    }
}

bool Accepted::covers(std::string_view path) {
    bool covered = false;
    for (;; path = parent_path(path)) {
        for (auto [meaning, end] = meanings_.equal_range(path); meaning != end; ++meaning) {
            covered = names_[meaning->second].used = true;
        }
        if (path == ".") return covered;
    }
}

void Accepted::expect_all_used() const {
    for (const Name& name : names_) {
        if (!name.used)
            throw Failure("--accept " + name.given +
                          ": neither in the manifest nor new in its tree");
    }
}

}  // namespace fhash
