#include "source/inner_record.hpp"

#include "base/path.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash {

bool is_inner_record(const std::string& root, const Entry& file) {
    if (!file.is_file()) return false;
    if (file.path.ends_with(".json")) return begins_like_manifest(join_path(root, file.path));
    return base_name(file.path) == bag_declaration_name || is_mhl_record(file.path);
}

}  // namespace fhash
