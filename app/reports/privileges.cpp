#include "app/reports/privileges.hpp"

#include <fmt/core.h>
#include <linux/fs.h>
#include <linux/posix_acl.h>
#include <sys/capability.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "base/little_endian.hpp"
#include "compare/judge.hpp"

namespace fhash::app {
namespace {

// A word of version and flags; for each 32 capabilities, a word of permitted and one of
// inheritable ones; in version 3, the root user of their namespace.
std::string capabilities_in_words(std::string_view value) {
    if (value.size() < XATTR_CAPS_SZ_1) return "";
    const auto word = [&](std::size_t index) {
        return from_little_endian(value.substr(std::min(4 * index, value.size()), 4));
    };
    const auto release = [](void* memory) { cap_free(memory); };
    const std::unique_ptr<_cap_struct, decltype(release)> set(cap_init());
    for (cap_value_t capability = 0; capability < 64; ++capability) {
        const auto has = [&](std::size_t first) {
            return (word(first + 2 * (static_cast<std::size_t>(capability) / 32)) >>
                        capability % 32 &
                    1) != 0;
        };
        if (has(1)) cap_set_flag(set.get(), CAP_PERMITTED, 1, &capability, CAP_SET);
        if (has(2)) cap_set_flag(set.get(), CAP_INHERITABLE, 1, &capability, CAP_SET);
        if ((has(1) || has(2)) && (word(0) & VFS_CAP_FLAGS_EFFECTIVE) != 0)
            cap_set_flag(set.get(), CAP_EFFECTIVE, 1, &capability, CAP_SET);
    }
    const std::unique_ptr<char, decltype(release)> text(cap_to_text(set.get(), nullptr));
    if (!text) return "";
    return text.get() + (word(5) != 0 ? fmt::format(" [rootid={}]", word(5)) : "");
}

// A word of version; then for each entry its tag, its rights and an id.
std::string acl_in_words(std::string_view value, std::string_view prefix) {
    std::string text;
    for (std::size_t at = 4; at + 8 <= value.size(); at += 8) {
        const std::uint64_t tag = from_little_endian(value.substr(at, 2));
        const std::uint64_t rights = from_little_endian(value.substr(at + 2, 2));
        std::string_view kind = tag == ACL_MASK ? "mask" : "other";
        if ((tag & (ACL_USER_OBJ | ACL_USER)) != 0) kind = "user";
        if ((tag & (ACL_GROUP_OBJ | ACL_GROUP)) != 0) kind = "group";
        text +=
            fmt::format("{}{}{}:{}:{}{}{}", text.empty() ? "" : ",", prefix, kind,
                        tag == ACL_USER || tag == ACL_GROUP
                            ? std::to_string(from_little_endian(value.substr(at + 4, 4)))
                            : "",
                        (rights & ACL_READ) != 0 ? 'r' : '-', (rights & ACL_WRITE) != 0 ? 'w' : '-',
                        (rights & ACL_EXECUTE) != 0 ? 'x' : '-');
    }
    return text;
}

std::string id_in_words(std::optional<std::uint32_t> id) {
    return id.value_or(0) == 0 ? "root" : std::to_string(id.value_or(0));
}

std::vector<std::string> hazards_of(const Entry& entry) {
    std::vector<std::string> words;
    const unsigned mode = entry.mode.value_or(0);
    if (entry.is_file() && (mode & S_ISUID) != 0)
        words.push_back("setuid " + id_in_words(entry.uid));
    if (entry.is_file() && (mode & S_ISGID) != 0)
        words.push_back("setgid " + id_in_words(entry.gid));
    if (const std::string* value = entry.xattr(capability_xattr))
        words.push_back("capabilities " + capabilities_in_words(*value));
    if ((entry.is_file() || entry.is_folder()) && (mode & (S_IWOTH | S_ISVTX)) == S_IWOTH)
        words.emplace_back("world-writable");
    if ((entry.flags.value_or(0) & FS_IMMUTABLE_FL) != 0) words.emplace_back("immutable");
    if (is_device(entry)) words.emplace_back("device");
    return words;
}

}  // namespace

std::string xattr_in_words(std::string_view name, std::string_view value) {
    if (name == capability_xattr) return capabilities_in_words(value);
    if (name == "system.posix_acl_access") return acl_in_words(value, "");
    return name == "system.posix_acl_default" ? acl_in_words(value, "default:") : "";
}

std::vector<std::string> dangers_of(const Verdict& verdict) {
    if (!verdict.after || verdict.status == Status::ok) return {};
    std::vector<std::string> dangers = hazards_of(*verdict.after);
    const std::vector<std::string> known =
        verdict.before ? hazards_of(*verdict.before) : std::vector<std::string>();
    if (!(verdict.changes.content && verdict.after->is_privileged()))
        std::erase_if(dangers, [&](const std::string& word) {
            return std::count(known.begin(), known.end(), word) > 0;
        });
    return dangers;
}

}  // namespace fhash::app
