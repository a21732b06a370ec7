#include "source/inner_record.hpp"

#include "base/path.hpp"
#include "baseline/folder.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash {

bool is_inner_record(const std::string& root, const Entry& file) {
    if (!file.is_file()) return false;
    if (file.path.ends_with(".json")) {
        // Its folder shows it to be a manifest even when its own beginning is damaged.
        const std::string path = join_path(root, file.path);
        return begins_like_manifest(path) || status_of(folder_name_for(path));
    }
    return base_name(file.path) == bag_declaration_name || is_mhl_record(file.path);
}

}  // namespace fhash
