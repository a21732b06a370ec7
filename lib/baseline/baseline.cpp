#include "baseline/baseline.hpp"

#include "base/path.hpp"
#include "entry/record_check.hpp"
#include "fs/unchanged.hpp"

namespace fhash {
namespace {

std::string existing_manifest(const std::string& operand) {
    std::string path = manifest_meant_by(operand);
    if (path != operand && !status_of(path))
        throw Failure(operand + ": is a folder without a manifest.json");
    return path;
}

}  // namespace

std::string writable_manifest(const std::string& operand) {
    std::string path = existing_manifest(operand);
    if (path == "-" || status_of(path).or_fail(path).type != FileType::file)
        throw Failure(path + ": the manifest must be a regular file");
    return path;
}

Baseline::Baseline(Executor& executor, const std::string& operand, Access access,
                   const Trust& trust)
    : executor_(executor),
      access_(access),
      path_(access == Access::read ? existing_manifest(operand) : writable_manifest(operand)) {
    if (access == Access::write) lock_.emplace(path_);
    input_ = std::make_shared<Input>(trust.open(path_, notify()));
    read_header(operand, trust);
    if (access != Access::read) folder_.migrate();
}

Baseline::Baseline(Executor& executor, const std::string& operand, std::shared_ptr<Input> input,
                   const Trust& trust)
    : executor_(executor), path_(manifest_meant_by(operand)), input_(std::move(input)) {
    read_header(operand, trust);
}

void Baseline::read_header(const std::string& operand, const Trust& trust) {
    if (!looks_like_manifest(*input_))
        throw Failure(name() + ": not a manifest; 'fhash convert' makes one of a checksum list");
    const ManifestReader reader(*input_);
    header_ = reader.header();
    header_error_ = reader.header_error();
    trust.check_generation(*input_, header_.generation);
    is_signature_checked_ = trust.key.has_value();
    folder_ = BaselineFolder(access_ == Access::read ? input_->location() : path_);
    if (const auto status = status_of(folder_.manifest())) opened_ = *status;
    if (path_ != operand) top_folder_ = real_root(operand);
}

std::string Baseline::root() const {
    const std::string place = recorded_root(header_, folder_.manifest());
    const auto real = real_path(place);
    std::string root = real ? *real : place;
    const Scope& scope = header_.scope;
    const auto is_inside = [&](const std::string& path) {
        return is_within(normal_path(join_path(root, path)), top_folder_);
    };
    const auto leads_out = [&](const std::string& link) {
        const auto target = real_path(join_path(root, link));
        return target && !is_within(*target, top_folder_);
    };
    if (top_folder_.empty()) {
        // The signature does not cover the manifest's place, and a link can change that.
        if (is_signature_checked_ && header_.root.starts_with('/') && place != header_.root &&
            (status_of(header_.root) || status_of(header_.home)))
            throw Failure(name() + " is signed for " + header_.root + ", but is now beside " +
                          root + "; name the tree with --root");
    } else if (!std::all_of(scope.paths.begin(), scope.paths.end(), is_inside)) {
        throw Failure(name() + " is the manifest of " + root + ", which is not inside " +
                      top_folder_ + "; name the manifest itself to go there, or give --root");
    } else if (scope.walk.follow_links ||
               std::any_of(scope.followed.begin(), scope.followed.end(), leads_out)) {
        throw Failure(name() + " follows links, which may lead out of " + top_folder_ +
                      "; name the manifest itself to go there");
    }
    return root;
}

std::string Baseline::root_if_known() const {
    try {
        return root();
    } catch (const Failure&) {
        return "";
    }
}

std::unique_ptr<ManifestReader> Baseline::records() const {
    return std::make_unique<ManifestReader>(*input_, &executor_);
}

bool Baseline::scan(const std::function<void(const Entry&)>& visit) const {
    const auto manifest = records();
    manifest->tolerate_damage(say_nothing);
    for (Entries batch; !(batch = manifest->next_batch()).empty();) {
        for (const Entry& entry : batch) visit(entry);
    }
    return !manifest->is_damaged();
}

DamageRecord& Baseline::damage() {
    if (damage_) return *damage_;
    const bool has_its_own = static_cast<bool>(status_of(folder_[BaselineFolder::Part::damage]));
    DamageRecord& damage = damage_.emplace(has_its_own ? folder_ : folder_.shared(),
                                           header_.algorithms[0], !is_signature_checked_);
    if (!damage.error().empty()) notify()(Severity::error, damage.error());
    return damage;
}

bool Baseline::vouches_for(const Entry& recorded, const Entry& found, Timestamp read_at) {
    return !recorded.checksums.empty() && recorded.size && recorded.mtime && found.size &&
           found.mtime && (recorded.check_error & check_part::content) == 0 &&
           !is_damaged(recorded) &&
           is_unchanged({*found.size, *found.mtime, found.ctime}, *recorded.size, *recorded.mtime,
                        read_at);
}

void Baseline::expect_replaceable() {
    if (header_.generation == UINT64_MAX)
        throw Failure(name() + ": its generation number is at the maximum");
    if (!header_error_.empty() && !is_signature_checked_)
        throw Failure(header_error_ +
                      "; 'fhash repair' may restore it, and 'fhash convert' salvages the rest");
    if (!damage().error().empty()) throw Failure(name() + " stays as it was");
}

OwnFiles Baseline::own_files() const {
    OwnFiles own_files;
    if (path_ != "-") own_files.add(path_);
    folder_.leave_out_of(own_files);
    own_files.includes_leftovers = !is_signature_checked_;
    return own_files;
}

bool Baseline::is_in_flux() const {
    const auto now = status_of(folder_.manifest());
    return access_ == Access::read && opened_ &&
           (!now || !now->same_version(*opened_) || is_locked(folder_.manifest()));
}

}  // namespace fhash
