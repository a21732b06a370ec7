#include "lists/list_root.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/path.hpp"
#include "lists/dpkg_lists.hpp"
#include "lists/list_reader.hpp"

namespace fhash {
namespace {

std::string choose_folder(Input& input, const std::string& path, const ListOptions& options) {
    if (!options.root.empty()) return real_root(options.root);
    if (path == "-" || input.location().empty()) return ".";
    std::string own(parent_path(path));
    NameFinder here(".", true, "", say_nothing);
    if (const auto system = DpkgLists::root_of(input.location())) {
        // In a copy of a system, a package that is all gone must not be found in the original.
        if (here.exists("usr")) return real_root(".");
        own = *system;
    }
    if (own == "." || is_within(own, "/dev") || is_within(own, "/proc")) return ".";

    try {
        ListReader reader(input, options.algorithm, say_nothing);
        while (const auto file = reader.next()) {
            if (file->named_by_list && here.exists(join_path(own, file->path))) break;
            if (!file->path.starts_with('/') && here.exists(here.spelling(file->path))) return ".";
        }
    } catch (const Failure&) {
        return own;  // the pass that counts will meet the same trouble, and report it in its place
    }
    return own;
}

/// Waits until a pipe has data or has ended, as reading it would.
bool standard_input_has_data() {
    const auto status = status_of(STDIN_FILENO);
    if (!status || status->type == FileType::char_device) return false;
    if (status->type == FileType::file) return status->size > 0;
    pollfd input{STDIN_FILENO, POLLIN, 0};
    return retry([&] { return poll(&input, 1, -1); }) < 0 || (input.revents & POLLIN) != 0;
}

}  // namespace

ListRoot::ListRoot(Input& input, const std::string& path, const ListOptions& options, Notify notify)
    : input_(input),
      path_(path),
      location_(input.location()),
      options_(options),
      notify_(std::move(notify)),
      folder_(choose_folder(input, path, options)),
      real_(real_root(folder_)),
      confines_(!options.root.empty() || DpkgLists::root_of(location_)),
      finder_(folder_, true, input.name(), notify_) {
    finder_.is_listed = [this](std::string_view name) { return has_line_for(name); };
}

std::string ListRoot::other_folder() const {
    if (confines_ || location_.empty() || parent_path(location_) == real_ || path_ == "-")
        return "";
    return std::string(parent_path(path_));
}

bool ListRoot::has_line_for(std::string_view name) {
    const std::hash<std::string_view> hash;
    if (!names_) {
        names_.emplace();
        // Of a pipe, only the first block can be read again.
        const bool is_whole = !location_.empty() || input_.peek().size() < Input::block_size;
        Input start = Input::from_memory(input_.name(), is_whole ? "" : input_.peek());
        try {
            ListReader reader(is_whole ? input_ : start, options_.algorithm, say_nothing);
            while (const auto file = reader.next()) names_->push_back(hash(file->path));
        } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the pass that counts reports it
        }
        std::sort(names_->begin(), names_->end());
    }
    return std::binary_search(names_->begin(), names_->end(), hash(name));
}

void ListRoot::correct_name(Listed& file) {
    if (options_.names_are_literal) return;
    const std::string_view subject = file.is_alone ? sidecar_subject(input_.name()) : "";
    const bool is_nameless = file.path == "-" || file.path == "stdin" || file.path == "(stdin)";
    const bool has_folder = file.path.find_first_of("/\\") != std::string::npos;
    std::string meant;
    if (file.doubtful_prefix > 0) {
        meant = file.path.substr(file.doubtful_prefix);
    } else if (!subject.empty() && (is_nameless || has_folder)) {
        meant = subject;
    }
    if (meant.empty()) return;

    Resolver resolver;
    const auto listed = resolver.status({place_of(file.path)});
    if (listed || !listed.error().is_absence()) return;
    if (file.doubtful_prefix == 0) {
        const auto beside = resolver.status({place_of(meant)});
        if (!beside || beside->type != FileType::file) return;
        if (file.path == "-" && standard_input_has_data()) return;
        notify_(Severity::note, input_.name() + ": '" + file.path + "' is taken for '" + meant +
                                    "', which the list is named after");
    }
    file.path = std::move(meant);
}

bool ListRoot::is_the_list(const Listed& file) {
    if (location_.empty() || !file.path.ends_with(base_name(location_))) return false;
    const auto place = real_folder_path(place_of(file.path));
    if (!place || *place != location_) return false;
    notify_(Severity::note,
            at_line(input_.name(), file.line,
                    "left out: the list names itself, and cannot hold its own digest"));
    return true;
}

bool ListRoot::is_elsewhere(std::string_view listed) const {
    return !confines_ && listed.starts_with('/');
}

std::string ListRoot::place_of(const std::string& listed) {
    if (options_.names_are_literal) return join_path(folder_, listed);
    // Whoever names the folder of a copy must not be told about the original.
    if (confines_ && listed.starts_with('/') && !is_within(listed, real_))
        return finder_.spelling(real_ + listed);
    return join_path(folder_, finder_.spelling(listed));
}

Location ListRoot::location_of(const std::string& listed) {
    Location location{place_of(listed)};
    const bool is_inside = location.path.starts_with(real_ + '/') && !listed.starts_with("../");
    if (confines_ && is_inside) location.root = real_.size() + 1;
    return location;
}

}  // namespace fhash
