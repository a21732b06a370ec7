#include "copy/name_probe.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "base/path.hpp"
#include "fs/listing.hpp"
#include "fs/output.hpp"
#include "fs/rename.hpp"

namespace fhash::copy {
namespace {

/// Windows' file systems and servers refuse or change the others, and eCryptfs the long ones.
bool is_held_everywhere(std::string_view name) {
    constexpr std::size_t longest = 140;
    const auto is_plain = [](char c) {
        return c >= ' ' && c <= '~' &&
               std::string_view("\"*:<>?\\|").find(c) == std::string_view::npos;
    };
    return name.size() <= longest && !name.ends_with('.') && !name.ends_with(' ') &&
           std::ranges::all_of(name, is_plain);
}

}  // namespace

NameProbe::NameProbe(const std::string& folder)
    : path_(join_path(folder, temporary_prefix("names") + "copy")) {
    if (const auto error = attempt([&] { return mkdir(path_.c_str(), 0700); });
        error && error->code != EEXIST)
        throw Failure("cannot write in " + folder, *error);
    folder_ = Fd::open(path_, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).or_fail(path_);
    clear();
    if (const auto error = make("a")) throw Failure("cannot write in " + folder, *error);
    has_hard_links_ =
        !refusal(attempt([&] { return linkat(folder_.get(), "a", folder_.get(), "b", 0); }));
    has_user_xattrs_ = !refusal(
        attempt([&] { return lsetxattr(join_path(path_, "a").c_str(), "user.a", "a", 1, 0); }));
    clear();
    folds_names_ = confuses("a", "A") || confuses("\u00e9", "e\u0301");
}

void NameProbe::remove() {
    folder_ = Fd();
    if (const auto error = attempt([&] { return rmdir(path_.c_str()); }))
        throw Failure("cannot remove " + path_, *error);
}

std::optional<Error> NameProbe::refusal(std::optional<Error> error) const {
    if (error && (error->code == ENOSPC || error->code == EDQUOT || error->code == EIO))
        throw Failure("cannot write in " + std::string(parent_path(path_)), *error);
    return error;
}

std::optional<Error> NameProbe::make(const std::string& name) const {
    const auto file = Fd::open_at(folder_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    return file ? std::nullopt : refusal(file.error());
}

void NameProbe::clear() const {
    const auto names = Listing::of(path_);
    for (std::size_t i = 0; names && i < names->size(); ++i) {
        if (const auto error = remove_entry({folder_.get(), std::string((*names)[i].text)}))
            throw Failure("cannot clear " + path_, *error);
    }
}

std::optional<Error> NameProbe::obstacle_to(const std::string& name) const {
    if (is_held_everywhere(name)) return std::nullopt;
    if (auto error = make(name)) return error;
    const auto names = Listing::of(path_);
    clear();
    if (!names || names->size() != 1 || (*names)[0].text == name) return std::nullopt;
    return Error{0, "it would become " + std::string((*names)[0].text)};
}

bool NameProbe::confuses(const std::string& first, const std::string& second) const {
    const bool is_taken = !make(first) && make(second).value_or(Error()).code == EEXIST;
    clear();
    return is_taken;
}

}  // namespace fhash::copy
