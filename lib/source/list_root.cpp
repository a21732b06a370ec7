#include "source/list_root.hpp"

#include <poll.h>
#include <unistd.h>

#include "base/path.hpp"
#include "lists/dpkg_lists.hpp"
#include "source/list_operand.hpp"

namespace fhash {
namespace {

std::string choose_folder(ListOperand& list, const ListRoot::Options& options) {
    if (!options.folder.empty()) return real_root(options.folder);
    if (!list.root().empty()) return list.root();
    if (list.path() == "-" || list.location().empty()) return ".";
    std::string own(parent_path(list.path()));
    NameFinder here(".", true, "", say_nothing);
    if (const auto system = DpkgLists::root_of(list.location())) {
        // In a copy of a system, a package that is all gone must not be found in the original.
        if (here.exists("usr")) return real_root(".");
        own = *system;
    }
    if (own == "." || is_within(own, "/dev") || is_within(own, "/proc")) return ".";
    if (options.searches_both) return own;

    try {
        ListReader reader = list.reader(say_nothing);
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

ListRoot::ListRoot(ListOperand& list, Options options, Notify notify)
    : list_(list),
      list_name_(base_name(list.location())),
      options_(std::move(options)),
      notify_(std::move(notify)),
      folder_(choose_folder(list, options_)),
      real_(real_root(folder_)),
      confines_(!options_.folder.empty() || DpkgLists::root_of(list.location())),
      finder_(folder_, true, list.name(), notify_) {
    finder_.is_listed = [this](const std::string& name) {
        return list_.contains(normal_listed_path(prefix_ + name));
    };
    if (options_.searches_both && folder_ != "." && !confines_ && list.root().empty())
        fallback_.emplace(".", true, "", say_nothing);
}

ListRoot::ListRoot(ListOperand& list, Operand& other, std::string prefix, Notify notify)
    : ListRoot(list, {.folder = other.is_on_disk() ? other.root() : "/"}, std::move(notify)) {
    prefix_ = std::move(prefix);
    if (other.kind() == Operand::Kind::folder) return;
    confines_ = !other.root().empty();
    folder_ = real_ = confines_ ? other.root() : std::string(parent_path(list.location()));
    finder_.is_recorded = [&other](const std::string& name) {
        return other.contains_equivalent(normal_listed_path(name));
    };
}

std::string ListRoot::other_folder() const {
    const std::string list = list_.location();
    if (confines_ || list.empty() || parent_path(list) == real_ || list_.path() == "-") return "";
    if (!list_.root().empty()) return "";
    return std::string(parent_path(list_.path()));
}

bool ListRoot::resolve(Listed& file) {
    if (options_.names_are_literal) return true;
    correct_name(file);
    if (std::exchange(file.may_be_cut, false) && file.path != "-") {
        const Presence presence = probe(file.path);
        is_cut_short_ = presence == Presence::absent || presence == Presence::folder;
        if (is_cut_short_) {
            notify_(
                Severity::error,
                at_line(list_.name(), file.line,
                        "the list seems cut short: the line has no end, and there is no file '" +
                            file.path + "'"));
            return false;
        }
    }
    return !is_the_list(file);
}

ListRoot::Presence ListRoot::probe(const std::string& listed) {
    if (finder_.is_recorded)
        return finder_.is_recorded(name_of(listed)) ? Presence::file : Presence::absent;
    const auto status = Resolver().status(location_of(listed));
    if (!status) return status.error().is_absence() ? Presence::absent : Presence::other;
    if (status->type == FileType::dir) return Presence::folder;
    return status->type == FileType::file ? Presence::file : Presence::other;
}

void ListRoot::correct_name(Listed& file) {
    const std::string_view subject = file.is_alone ? sidecar_subject(list_.name()) : "";
    std::string meant;
    if (file.doubtful_prefix > 0) {
        meant = file.path.substr(file.doubtful_prefix);
    } else if (!subject.empty() &&
               (file.path == "-" || file.path == "stdin" || file.path == "(stdin)" ||
                file.path.find_first_of("/\\") != std::string::npos)) {
        meant = subject;
    }
    if (meant.empty() || probe(file.path) != Presence::absent) return;
    if (file.doubtful_prefix == 0) {
        if (probe(meant) != Presence::file) return;
        if (file.path == "-" && options_.reads_standard_input && standard_input_has_data()) return;
        notify_(Severity::note, list_.name() + ": '" + file.path + "' is taken for '" + meant +
                                    "', which the list is named after");
    }
    file.path = std::move(meant);
}

bool ListRoot::is_the_list(const Listed& file) {
    if (list_name_.empty() || !file.path.ends_with(list_name_)) return false;
    const auto place = real_folder_path(place_of(file.path));
    if (!place || *place != list_.location()) return false;
    notify_(Severity::note,
            at_line(list_.name(), file.line,
                    "left out: the list names itself, and cannot hold its own digest"));
    return true;
}

bool ListRoot::is_elsewhere(std::string_view listed) const {
    return !confines_ && listed.starts_with('/');
}

std::string ListRoot::name_of(const std::string& listed) {
    if (options_.names_are_literal) return listed;
    if (!prefix_.empty()) {
        const std::string normal = normal_listed_path(listed);
        if (normal.starts_with(prefix_)) return finder_.spelling(normal.substr(prefix_.size()));
    }
    if (!confines_ || !listed.starts_with('/')) return finder_.spelling(listed);
    // Whoever names the folder of a copy must not be told about the original.
    const std::size_t start =
        listed.find_first_not_of('/', is_within(listed, real_) ? real_.size() : 0);
    return start == std::string::npos ? "." : finder_.spelling(listed.substr(start));
}

std::string ListRoot::place_of(const std::string& listed) {
    if (fallback_ && !finder_.exists(listed) && fallback_->exists(listed)) return listed;
    std::string name = name_of(listed);
    if (fallback_ && !finder_.exists(name)) {
        if (std::string here = fallback_->spelling(listed); fallback_->exists(here)) return here;
    }
    return join_path(folder_, name);
}

Location ListRoot::location_of(const std::string& listed) {
    Location location{place_of(listed)};
    const bool is_inside = location.path.starts_with(real_ + '/') && !listed.starts_with("../");
    if (confines_ && is_inside) location.root = real_.size() + 1;
    return location;
}

}  // namespace fhash
