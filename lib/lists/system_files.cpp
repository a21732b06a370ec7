#include "lists/system_files.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "fs/listing.hpp"
#include "fs/resolver.hpp"

namespace fhash {
namespace {

Result<OpenFile> open_inside(const std::string& root, const std::string& path, int flags) {
    return Resolver().open(
        {.path = join_path(root, path), .root = root == "/" ? 0 : root.size() + 1}, flags);
}

}  // namespace

Result<std::string> read_system_file(const std::string& root, const std::string& path) {
    constexpr std::uint64_t largest = 256 * mib;
    const auto file = open_inside(root, path, 0);
    if (!file) return file.error();
    if (file->status.type != FileType::file) return Error{0, "is not a regular file"};
    if (file->status.size > largest) return Error::system(EFBIG);
    return read_text_at(file->fd.get(), file->status.size, 0);
}

std::string read_optional_system_file(const std::string& root, const std::string& path) {
    auto text = read_system_file(root, path);
    if (!text && text.error().is_absence()) return "";
    return std::move(text).or_fail(join_path(root, path));
}

std::vector<std::string> names_of_files(const std::string& root, const std::string& folder) {
    const auto opened = open_inside(root, folder, O_DIRECTORY);
    const auto listing = opened ? Listing::read(opened->fd.get()) : opened.error();
    std::vector<std::string> names;
    for (std::size_t i = 0; listing && i < listing->size(); ++i) {
        if ((*listing)[i].type == FileType::file) names.emplace_back((*listing)[i].text);
    }
    return names;
}

}  // namespace fhash
