#include "repair/manifest_repair.hpp"

#include "base/path.hpp"
#include "pipeline/read_now.hpp"
#include "repair/replacement.hpp"
#include "sign/signature.hpp"

namespace fhash::repair {
namespace {

/// What can be told of a file that should be a manifest.
struct Reading {
    std::string path;
    /// Its size and SHA-256, if it can be read.
    Entry content;
    std::optional<Header> header;
    bool is_whole = false;
    bool fails_checks = false;
    bool is_of_a_tree_here = false;

    std::uint64_t generation() const { return header ? header->generation : 0; }
};

Entry content_of(ReadContext& context, const std::string& path) {
    const ReadResult read = read_now(context, {.location = {path}, .algorithms = sha256()});
    if (read.error || !read.status) return {};
    return {.size = read.status->size, .checksums = read.checksums};
}

bool is_same_version(const Header& a, const Header& b) {
    return std::tie(a.generation, a.created, a.root, a.home) ==
           std::tie(b.generation, b.created, b.root, b.home);
}

/// What has been rebuilt is an older manifest, or one from before an edit.
class NotThisManifest : public Failure {
public:
    NotThisManifest() : Failure("") {}
};

class ManifestRepair {
public:
    ManifestRepair(Executor& executor, const RepairRequest& request, const Copies& copies,
                   DamagedFolder& damaged_folder)
        : executor_(executor),
          context_(executor.context()),
          request_(request),
          key_(request.trust.key),
          copies_(copies),
          damaged_folder_(damaged_folder),
          folder_(request.manifest),
          path_(folder_.manifest()) {
        const std::string parity = folder_[BaselineFolder::Part::parity];
        if (parity::is_supported() && status_of(parity)) store_.emplace(context_, parity, false);
        if (store_) covered_ = store_->manifests();
    }

    RepairedManifest run() {
        if (covered_.empty() && copies_.manifests().empty()) return {};
        own_.content = content_of(context_, path_);
        const auto is_own = [&](const Version& version) {
            return own_.content.checksums.match({sha256(), version.digest});
        };
        const bool is_signed = key_ && status_of(path_) && approve_if_signed();
        if (!is_signed && std::ranges::none_of(covered_, is_own)) {
            own_ = read(path_);
            if (!restore_from_parity()) restore_from_copy();
        }
        if (key_ && (is_signed || result_.content) && signed_at_ != request_.manifest)
            restore_signature();
        if (result_.verdicts.empty()) result_.stand_in.reset();
        return std::move(result_);
    }

private:
    using Version = parity::Store::OfManifest;

    Reading read(const std::string& path) const {
        Reading reading{path, content_of(context_, path)};
        try {
            Input input(path);
            ManifestReader manifest(input, &executor_);
            if (!manifest.header_error().empty()) return reading;
            const std::string root =
                recorded_root(reading.header.emplace(manifest.header()), path_);
            while (const auto entry = manifest.next()) {
                reading.fails_checks |= entry->check_error != 0;
                reading.is_of_a_tree_here =
                    reading.is_of_a_tree_here || status_of(join_path(root, entry->path));
            }
            reading.is_whole = true;
        } catch (const Failure& failure) {
            if (failure.code() == EACCES && path == path_) throw;
        }
        return reading;
    }

    /// The manifest, ours or a copy's, that has the signature of this file beside it; or "".
    std::string find_signature(Input& input) const {
        std::vector<std::string> manifests{request_.manifest};
        for (const Copies::Manifest& copy : copies_.manifests()) manifests.push_back(copy.path);
        const auto is_good = [&](const std::string& manifest) {
            try {
                if (key_) check_signature(input, manifest, *key_);
                return true;
            } catch (const Failure&) {
                return false;
            }
        };
        const auto found = std::ranges::find_if(manifests, is_good);
        return found != manifests.end() ? *found : "";
    }

    /// Throws unless the file at `path` may be our manifest.
    void approve(const std::string& path) {
        const auto input = std::make_shared<Input>(path);
        input->stand_in_for(request_.manifest, path_);
        signed_at_ = find_signature(*input);
        if (signed_at_.empty()) throw NotThisManifest();
        const Header header = ManifestReader(*input).header();
        request_.trust.check_generation(*input, header.generation);
        if (own_.header && header.generation != own_.header->generation) throw NotThisManifest();
        // Our own signature may be that of the newer one.
        if (signed_at_ != request_.manifest && has_signature(request_.manifest) &&
            history_is_newer_than(header))
            throw NotThisManifest();
        if (request_.dry_run) result_.stand_in = input;
    }

    bool approve_if_signed() {
        try {
            approve(path_);
            return true;
        } catch (const NotThisManifest&) {
            return false;
        }
    }

    /// A `trial` only tells whether it would work.
    bool put_in_place(FileRepair job, bool trial = false) {
        const std::string path = job.names.front().path;
        Verdict verdict{.status = Status::repaired};
        Entry found{.path = std::string(base_name(path))};
        if (const auto status = status_of(path)) {
            found.set_status(*status);
            job.found = &found;
        }
        try {
            verdict.damage = std::make_shared<const Damage>(damaged_folder_.repair(
                executor_, std::move(job), found.path, trial || request_.dry_run));
        } catch (const NotThisManifest&) {
            return false;
        } catch (const Untrusted&) {
            return false;
        }
        verdict.after = found;
        if (verdict.damage->is_repairable && !trial) result_.verdicts.push_back(verdict);
        return verdict.damage->is_repairable;
    }

    bool rebuild(Entry wanted, std::optional<parity::Record> parity, bool trial = false) {
        FileRepair job{.recorded = wanted,
                       .names = {{path_}},
                       .parity = std::move(parity),
                       .approve = std::bind_front(&ManifestRepair::approve, this)};
        for (const Copies::Manifest& copy : copies_.manifests()) {
            job.copies.push_back({copy.path});
            if (!wanted.mode) take_permissions(wanted, copy.path);
        }
        if (!put_in_place(std::move(job), trial)) return false;
        if (!trial) result_.content = wanted;
        return true;
    }

    bool restore_from_parity() {
        const auto restore = [&](const Version& version, bool trial) {
            return store_ &&
                   rebuild({.size = version.size, .checksums = {sha256(), version.digest}},
                           store_->open(version), trial);
        };
        // `update -o` and a killed run leave the parity of another version beside this one's.
        std::vector<Version> versions = covered_;
        const auto status = status_of(path_);
        const auto is_as_long = [&](const Version& version) {
            return status && version.size == status->size;
        };
        // A flip may leave it readable, but never of another size.
        if ((own_.is_whole && !key_) || std::ranges::any_of(versions, is_as_long))
            std::erase_if(versions, std::not_fn(is_as_long));
        // Without either, the one that can be rebuilt may be the wrong one.
        if (versions.size() > 1 && (own_.header || key_))
            std::erase_if(versions,
                          [&](const Version& version) { return !restore(version, true); });
        if (versions.size() > 1)
            throw Failure(
                request_.manifest + " is damaged, and " + folder_[BaselineFolder::Part::parity] +
                " has the parity of " + std::to_string(versions.size()) +
                " versions of it; move away all files 'manifest-*' but the one to rebuild");
        return !versions.empty() && restore(versions.front(), false);
    }

    bool history_is_newer_than(const Header& header) const {
        const auto files = HistoryFile::all_in(folder_[BaselineFolder::Part::history]);
        const auto first = status_of(folder_.first_history());
        if (files.empty() || files.back().generation == 0)
            return first && first->size > header.history.bytes;
        const auto is_head = [&](const HistoryFile& file) {
            return file.name() == header.history.head;
        };
        return files.back().generation > header.generation ||
               (files.back().generation == header.generation &&
                std::ranges::none_of(files, is_head));
    }

    /// Whether a copy's manifest, if it lay in our place, would lead to that copy.
    bool leads_to_copy(const Header& header, const std::string& copy) const {
        const std::string root = recorded_root(header, path_);
        const std::string made_for = normal_path(
            join_path(parent_path(BaselineFolder(copy).manifest()),
                      header.home.empty() ? header.root : relative_path(header.root, header.home)));
        return root == made_for || std::ranges::any_of(copies_.roots(), [&](const auto& folder) {
                   return is_within(root, folder);
               });
    }

    /// Why the copy's manifest cannot be taken for ours, or "".
    std::string objection_to(const Reading& copy, std::uint64_t newest) const {
        if (!copy.header || !copy.is_whole || (copy.fails_checks && !key_))
            return "it is damaged too";
        Input input(copy.path);
        const std::string signed_at = find_signature(input);
        if (signed_at.empty()) return "it is not signed with that key";
        // A script may have edited ours, but a flip never changes the size.
        const bool is_edited = own_.is_whole && !key_ && copy.content.size != own_.content.size;
        if (own_.header)
            return is_same_version(*own_.header, *copy.header) && !is_edited
                       ? ""
                       : "it is another version";
        if (key_ && signed_at == request_.manifest) return "";
        if (!key_ && has_signature(copy.path)) return "it is signed; give --pubkey";
        if (!covered_.empty() || has_signature(request_.manifest) || copy.generation() < newest ||
            history_is_newer_than(*copy.header))
            return "it is generation " + std::to_string(copy.generation()) +
                   ", and another has been made; copy it yourself if you want it";
        if (leads_to_copy(*copy.header, copy.path))
            return "its root would be the copy, not this tree";
        if (!copy.is_of_a_tree_here && !request_.restores.has(Status::missing))
            return "none of its files is here; --restore missing brings them all";
        return "";
    }

    void restore_from_copy() {
        if (own_.is_whole && !own_.fails_checks && !key_) return;
        std::vector<Reading> candidates;
        for (const Copies::Manifest& copy : copies_.manifests()) {
            // A file that the user has named may have any name, unless it is to replace something
            // that may never have been a manifest.
            const bool is_meant = own_.header || (copy.root.empty() && !status_of(path_)) ||
                                  base_name(copy.path) == base_name(path_);
            if (is_meant) candidates.push_back(read(copy.path));
        }
        std::ranges::stable_sort(candidates, std::greater(), &Reading::generation);
        for (Reading& copy : candidates) {
            const std::string objection = objection_to(copy, candidates.front().generation());
            if (!objection.empty()) {
                context_.notify()(Severity::warning, copy.path + " does not replace " +
                                                         request_.manifest + ": " + objection);
                continue;
            }
            take_permissions(copy.content, copy.path);
            if (!rebuild(copy.content, std::nullopt)) continue;
            if (!own_.header && !(key_ && signed_at_ == request_.manifest))
                context_.notify()(Severity::warning,
                                  copy.path + " is generation " +
                                      std::to_string(copy.generation()) +
                                      "; nothing tells whether the lost manifest was newer");
            return;
        }
    }

    void restore_signature() {
        const std::string source = signature_path(signed_at_, signature_suffix);
        Entry wanted = content_of(context_, source);
        take_permissions(wanted, source);
        put_in_place({.recorded = wanted,
                      .names = {{signature_path(request_.manifest, signature_suffix)}},
                      .copies = {{source}}});
    }

    Executor& executor_;
    ReadContext& context_;
    const RepairRequest& request_;
    const std::optional<PublicKey>& key_;
    const Copies& copies_;
    DamagedFolder& damaged_folder_;
    BaselineFolder folder_;
    std::string path_;
    std::optional<parity::Store> store_;
    std::vector<Version> covered_;
    Reading own_;
    /// For what was approved last, the result of find_signature().
    std::string signed_at_;
    RepairedManifest result_;
};

}  // namespace

void take_permissions(Entry& entry, const std::string& path) {
    const auto status = status_of(path);
    if (!status) return;
    std::tie(entry.mode, entry.uid, entry.gid) =
        std::tuple(status->mode & 0666, status->uid, status->gid);
    drop_foreign_owner(entry);
}

RepairedManifest repair_manifest(Executor& executor, const RepairRequest& request,
                                 const Copies& copies, DamagedFolder& damaged_folder) {
    return ManifestRepair(executor, request, copies, damaged_folder).run();
}

}  // namespace fhash::repair
