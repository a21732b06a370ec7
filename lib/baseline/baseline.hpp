#pragma once

#include "baseline/damage_record.hpp"
#include "baseline/history.hpp"
#include "fs/lock.hpp"
#include "manifest/manifest_reader.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// A manifest with all that belongs to it: its signature, its lock and its folder. Every command
/// opens a manifest through this.
class Baseline {
public:
    enum class Access {
        read,
        /// It is locked, and what an earlier release has left beside it is moved into its folder.
        write,
        /// The same, but the caller's Destination for it holds the lock.
        replace,
    };

    /// `operand` is a manifest, a folder with a manifest.json, or "-". Throws unless it is a
    /// manifest that passes `trust`.
    Baseline(Executor& executor, const std::string& operand, Access access = Access::read,
             const Trust& trust = {});
    /// For reading, where the operand could have been a list: `input` is what `trust` has opened.
    Baseline(Executor& executor, const std::string& operand, std::shared_ptr<Input> input,
             const Trust& trust = {});
    Baseline(const Baseline&) = delete;

    Executor& executor() const { return executor_; }
    const Notify& notify() const { return executor_.context().notify(); }
    /// As the user would call the manifest.
    const std::string& name() const { return input_->name(); }
    const std::string& path() const { return path_; }
    Input& input() const { return *input_; }
    const Header& header() const { return header_; }
    /// If not "", the header is known to be damaged.
    const std::string& header_error() const { return header_error_; }
    bool is_signature_checked() const { return is_signature_checked_; }
    const BaselineFolder& folder() const { return folder_; }

    /// The absolute path of its tree, which need not exist. Throws if that cannot be told, or lies
    /// outside the folder that was the operand.
    std::string root() const;
    /// The same, but "" in place of throwing.
    std::string root_if_known() const;

    /// Its entries, from the first.
    std::unique_ptr<ManifestReader> records() const;
    /// Every entry that can be read. False if that is not all.
    bool scan(const std::function<void(const Entry&)>& visit) const;
    /// It is read on the first call, which reports it as an error if it is damaged.
    DamageRecord& damage();
    /// Whether the file of this record is known to be corrupt, or is held. Safe from any thread
    /// once damage() has been called, as is the next.
    bool is_damaged(const Entry& recorded) {
        return recorded.corrupt || damage().known().concerns(recorded.path);
    }
    /// Whether a file need not be read, if its record was made no earlier than `read_at`.
    bool vouches_for(const Entry& recorded, const Entry& found, Timestamp read_at);
    /// Throws if a next generation would seal damage to the header, or forget known rot.
    void expect_replaceable();
    History history() const { return {executor_.context(), folder_, header_}; }

    /// The manifest, and all else that a walk of its tree leaves out.
    OwnFiles own_files() const;
    /// Another run is writing it, or has replaced it since it was opened.
    bool is_in_flux() const;

private:
    void read_header(const std::string& operand, const Trust& trust);

    Executor& executor_;
    Access access_ = Access::read;
    std::string path_;
    std::string top_folder_;  // the operand, if that was a folder
    std::optional<ReplaceLock> lock_;
    std::shared_ptr<Input> input_;
    std::optional<FileStatus> opened_;
    Header header_;
    std::string header_error_;
    bool is_signature_checked_ = false;
    BaselineFolder folder_{""};
    std::optional<DamageRecord> damage_;
};

/// Throws unless the manifest that `operand` stands for is a regular file. Returns its path.
std::string writable_manifest(const std::string& operand);

}  // namespace fhash
