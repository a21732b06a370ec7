#pragma once

#include "entry/selection.hpp"
#include "entry/source.hpp"
#include "manifest/manifest_frame.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// Whether the input is JSON rather than a checksum list.
bool looks_like_manifest(Input& input);
/// Whether the first bytes of the regular file at `path` name our format.
bool begins_like_manifest(const std::string& path);

/// Streams a manifest from its beginning. Anything wrong with it throws a Failure with the
/// position; it is known to be whole only once it has ended.
///
/// Where it has one entry a line, as we write it, blocks of lines are parsed by the workers. A
/// block that turns out otherwise is read again from the stream, which takes any layout.
class ManifestReader final : public EntrySource {
public:
    /// Without an executor, all is done on this thread.
    explicit ManifestReader(Input& input, Executor* executor = nullptr);

    const Header& header() const { return frame_.header(); }
    const std::string& header_error() const { return frame_.header_error(); }

    // Call these before the first entry is taken.
    void select(Selection selection);
    /// Damaged lines are then reported as errors, and the reading goes on after them.
    void tolerate_damage(Notify notify) { on_damage_ = std::move(notify); }
    bool is_damaged() const { return !gaps_.empty(); }
    bool may_have_lost(const Entry& entry) const override;

    Entries next_batch() override;
    void scan_records(const std::function<void(const Entry&)>& visit) override;
    /// In place of next_batch().
    std::optional<Entry> next();
    /// How many entries have been read, selected or not.
    std::uint64_t count() const { return count_; }

    /// Neighbouring lines, parsed.
    struct Block {
        Entries selected;
        std::uint64_t count = 0;
        std::string first_key;
        std::string last_key;
    };

private:
    struct Pending {
        std::uint64_t offset;
        Future<std::optional<Block>> block;
    };

    std::optional<Block> next_block();
    void read_from_stream(Entries& batch);
    void skip_damage(const Failure& cause, JsonStream::Place start);
    void count_entries(std::uint64_t count, const std::string& first_key, std::string last_key);

    Input& input_;
    Executor* executor_;
    ManifestFrame frame_;
    std::shared_ptr<const Selection> selection_ = std::make_shared<const Selection>();
    std::deque<Pending> pending_;
    std::uint64_t count_ = 0;
    std::string last_key_;
    bool ended_ = false;
    Notify on_damage_;
    /// The keys before and after each damaged stretch; "" while there is none after.
    std::vector<std::pair<std::string, std::string>> gaps_;

    Entries batch_;  // for next()
    std::size_t taken_ = 0;
};

}  // namespace fhash
