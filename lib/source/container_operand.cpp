#include "source/container_operand.hpp"

#include "base/path.hpp"
#include "container/member_source.hpp"
#include "sign/signature.hpp"
#include "source/list_operand.hpp"

namespace fhash {
namespace {

/// Under a signature nothing may hide in the manifest's folder, so only its own names are left out.
bool belongs_to(const Baseline& baseline, const std::string& manifest, const Entry& entry) {
    using Part = BaselineFolder::Part;
    const auto part = [&](Part which) { return part_name_for(manifest, which); };
    const std::string folder = folder_name_for(manifest);
    const std::string& path = entry.path;
    if (!is_within(path, folder))
        return entry.is_file() &&
               (path == manifest || path == manifest + std::string(signature_suffix));
    if (!baseline.is_signature_checked()) return true;
    if (entry.is_privileged() || !(entry.is_file() || entry.is_folder())) return false;
    if (is_within(path, part(Part::parity))) return static_cast<bool>(baseline.header().parity);
    if (entry.is_folder()) return path == folder || path == part(Part::history);
    return path == part(Part::damage) || path == part(Part::state) ||
           (parent_path(path) == part(Part::history) && HistoryFile::named(base_name(path)));
}

}  // namespace

ContainerOperand::ContainerOperand(Executor& executor, const std::string& path,
                                   const Algorithm* algorithm)
    : Operand(executor, path),
      container_(executor, path),
      default_algorithm_(algorithm != nullptr ? *algorithm : sha256()) {
    name_ = container_.name();
    root_ = container_.real_path();
}

OwnFiles ContainerOperand::own_files() const {
    OwnFiles own;
    own.add(root_);
    return own;
}

void ContainerOperand::read_by(const AlgorithmList& algorithms) {
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        if (algorithms[i].has_any_part_size)
            throw Failure(name_ + ": its members cannot be compared with a bucket's listing");
    }
    algorithms_ = algorithms;
}

std::optional<Entry> ContainerOperand::find(const std::string& path) {
    auto entry = members().find(join_path(folder_.value_or(""), path));
    if (entry) entry->path = path;
    return entry;
}

bool ContainerOperand::contains(const std::string& path) {
    return find(path) || (!folder_ && members().find(join_path(container_.top_folder(), path)));
}

bool ContainerOperand::fits_better_without(const std::string& top, Operand& other) {
    constexpr std::size_t samples = 1000;
    int votes = 0;
    const MemberIndex& all = members();
    for (std::size_t i = 1; i < all.size(); i += all.size() / samples + 1) {
        const Entry member = all[i];
        if (member.is_folder() || !is_within(member.path, top)) continue;
        if (other.contains(member.path)) {
            --votes;
        } else if (other.contains(member.path.substr(top.size() + 1))) {
            ++votes;
        }
    }
    return votes > 0;
}

void ContainerOperand::align_with(Operand& other) {
    if (algorithms_.empty()) read_by(other.algorithms().value_or(default_algorithm_));
    if (ContainerOperand* const twin = other.container()) twin->read_by(algorithms_);
    members();
    if (folder_) return;
    const std::string top = container_.top_folder();
    folder_ = !top.empty() && fits_better_without(top, other) ? top : "";
    if (!folder_->empty())
        notify()(Severity::note,
                 name_ + ": its paths are compared without " + top + "/, which holds them all");
}

std::unique_ptr<EntrySource> ContainerOperand::sorted_entries(Selection selection, Operand& other) {
    MemberSource::Options options{
        .root = folder_.value_or(""), .selection = std::move(selection), .algorithms = algorithms_};
    if (const ListOperand* const list = other.list(); list != nullptr && list->catalog() != nullptr)
        options.scope.walk.excludes = list->catalog()->ignored;
    if (const Baseline* const baseline = other.baseline()) {
        options.scope = baseline->header().scope;
        if (options.scope.xattrs)
            notify()(Severity::note, name_ + ": extended attributes are not compared");
        std::string manifest = manifest_;
        if (!other.location().empty() && !other.root().empty())
            manifest = relative_path(other.location(), other.root());
        options.leaves_out = std::bind_front(belongs_to, std::cref(*baseline), manifest);
    }
    return std::make_unique<MemberSource>(members(), std::move(options));
}

std::unique_ptr<EntrySource> ContainerOperand::entries(const WalkOptions& walk) {
    MemberSource::Options options{.root = folder_.value_or(""), .algorithms = algorithms_};
    options.scope.walk = walk;
    return std::make_unique<MemberSource>(members(), std::move(options));
}

}  // namespace fhash
