#include "app/cli/output_flags.hpp"

#include "app/terminal/password.hpp"
#include "base/text.hpp"
#include "fs/status.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash::app {

Option SignFlag::option() { return text("--sign", path_); }

std::string SignFlag::public_key_path() const {
    if (!path_.ends_with(".key")) return "";
    const std::string path = path_.substr(0, path_.rfind('.')) + ".pub";
    return status_of(path) ? path : "";
}

std::optional<SecretKey> SignFlag::load(const std::vector<std::string>& outputs) const {
    if (path_.empty()) return std::nullopt;
    const auto key_file = status_of(path_);
    for (const std::string& output : outputs) {
        const auto output_file = status_of(output);
        if (key_file && output_file && key_file->id == output_file->id)
            throw Failure(output + " is the key; a key is never overwritten");
    }
    return SecretKey::load(path_,
                           [&] { return ask_password("Password for " + printable(path_) + ": "); });
}

Options OutputFlags::options() {
    return {
        text("--output", path),
        choice<Format>("--format", format_,
                       {{"bagit", Format::bagit},
                        {"mhl", Format::mhl},
                        {"sfv", Format::sfv},
                        {"gnu", Format::gnu},
                        {"bsd", Format::bsd},
                        {"json", Format::json},
                        {"hashdeep", Format::hashdeep}}),
        flag("--zero", nul_terminated),
        sign.option(),
    };
}

Format OutputFlags::format(Format for_lists) const {
    const bool is_manifest = path.ends_with(".json") || (path != "-" && begins_like_manifest(path));
    const Format format = format_.value_or(is_manifest ? Format::json : for_lists);
    if (nul_terminated && format != Format::gnu && format != Format::bsd) {
        throw Failure("-z goes only with the gnu and bsd formats");
    }
    return format;
}

}  // namespace fhash::app
