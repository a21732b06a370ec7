#pragma once

#include "baseline/mount_guard.hpp"
#include "record/recording.hpp"
#include "record/update_plan.hpp"
#include "sign/destination.hpp"

namespace fhash {

/// The next generation of a manifest, as decisions on the verdicts of a scan.
class NextManifest {
public:
    using Decide = std::function<void(Verdict, const DecisionSink&)>;

    /// `top` is the verdict on the root folder itself, unless all is well with it. `damage` is the
    /// one that the scan has used.
    NextManifest(Executor& executor, const MoveTracer& verdicts, std::optional<Verdict> top,
                 Decide decide, KnownDamage& damage);

    /// The root folder's comes first.
    void for_each(const DecisionSink& take) const;
    /// Whether any entry would change.
    bool differs() const { return differs_; }
    bool accepts_a_file() const { return accepts_a_file_; }
    bool keeps_a_damaged_record() const { return keeps_a_damaged_record_; }
    /// Throws rather than drop what seems to be on a disk that is not mounted, or too much.
    void guard_deletions(const TreeCheck& check, MountGuard guard,
                         std::optional<std::uint64_t> most) const;
    /// Tells the known damage what has been accepted, dropped or moved away. A draft may be thrown
    /// away, so the rot that it accepts stays known.
    void settle_damage(bool is_draft = false) const;

    /// `old` is the header of the baseline in `folder`. Returns what the next is to say.
    HistoryExtent write_history(const BaselineFolder& folder, const Header& old,
                                const Provenance& provenance) const;
    /// The `old` entries with the decisions applied, and only the digests that `header` has.
    void write(EntrySource& old, Header header, Output& output) const;

private:
    class Edits;

    void survey(const Decision& decision);

    Executor& executor_;
    const MoveTracer& verdicts_;
    std::optional<Verdict> top_;
    Decide decide_;
    KnownDamage& damage_;
    std::vector<std::uint64_t> kept_;   // of the order keys of the records that stay
    std::vector<std::uint64_t> moved_;  // of the paths that files have left
    std::uint64_t missing_ = 0;
    std::uint64_t dropped_ = 0;
    bool differs_ = false;
    bool keeps_a_damaged_record_ = false;
    bool accepts_a_file_ = false;
};

}  // namespace fhash
