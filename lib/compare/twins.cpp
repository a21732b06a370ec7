// Damage to a file is damage to each of its hard links, whatever their own records show.
#include "compare/move_tracer.hpp"
#include "compare/trace_keys.hpp"

namespace fhash {
namespace {

using namespace traces;

bool is_new_link(const TraceState& found) { return found.is_free() && found.is_linked; }

std::uint64_t stamp_of(const Entry& entry) {
    return entry.size && entry.mtime
               ? mix(*entry.size, entry.mtime->seconds, entry.mtime->nanoseconds)
               : 0;
}

/// The new files that have several names.
class NewLinks {
public:
    NewLinks(const HeldEntries& found, const MoveTracer::CtimeOf& ctime_of)
        : found_(found), ctime_of_(ctime_of) {
        for (std::uint32_t i = 0; ctime_of && i < found.size(); ++i) {
            if (!is_new_link(found.state(i))) continue;
            const Entry link = found.entry(i);
            if (link.checksums.empty()) continue;
            contents_.push_back(content_of(link));
            inodes_.push_back(inode_key(link, link.ctime));
        }
        std::sort(contents_.begin(), contents_.end());
        std::sort(inodes_.begin(), inodes_.end());
    }

    bool empty() const { return inodes_.empty(); }

    /// Whether one of them seems to be this file, but has other content than its record.
    bool contradict(const Entry& recorded) const {
        const auto [stamp, content] = content_of(recorded);
        const auto first = std::lower_bound(contents_.begin(), contents_.end(), Content(stamp, 0));
        const auto end = std::upper_bound(first, contents_.end(), Content(stamp, UINT32_MAX));
        if (first == end || (first->second == content && std::prev(end)->second == content))
            return false;
        // Some trees give every file one mtime, and would otherwise be read again and again.
        const auto ctime = ctime_of_(recorded);
        return !ctime ||
               std::binary_search(inodes_.begin(), inodes_.end(), inode_key(recorded, *ctime));
    }

private:
    // Keys are cut short, as a snapshot may bring millions of links.
    using ShortKey = std::uint32_t;
    using Content = std::pair<ShortKey, ShortKey>;  // of the stamp, and of the digest

    Content content_of(const Entry& entry) const {
        return {static_cast<ShortKey>(stamp_of(entry)),
                static_cast<ShortKey>(found_.content_key(entry))};
    }
    static ShortKey inode_key(const Entry& entry, Timestamp ctime) {
        return static_cast<ShortKey>(mix(stamp_of(entry), ctime.seconds, ctime.nanoseconds));
    }

    const HeldEntries& found_;
    const MoveTracer::CtimeOf& ctime_of_;
    std::deque<Content> contents_;
    std::deque<ShortKey> inodes_;
};

}  // namespace

std::vector<std::string> MoveTracer::find_twins(EntrySource& records, const CtimeOf& ctime_of) {
    Keyed suspects;
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        const Trace found = after_[i];
        if (found.in_place && found.traceable && found.has_mtime &&
            found.size == before_[found.partner].size)
            suspects.emplace_back(mix(stamp_key(found), before_[found.partner].content), i);
    }
    const NewLinks new_links(after_, ctime_of);
    if (suspects.empty() && new_links.empty()) return {};
    std::sort(suspects.begin(), suspects.end());
    const Keyed held = sorted_by(after_, path_key, [](const TraceState&) { return true; });
    std::vector<std::string> twins;
    records.scan_records([&](const Entry& entry) {
        if (!entry.size || !entry.mtime) return;
        const std::uint64_t key = mix(stamp_of(entry), before_.content_key(entry));
        auto suspect =
            std::lower_bound(suspects.begin(), suspects.end(), Keyed::value_type(key, 0));
        const bool is_twin = suspect != suspects.end() && suspect->first == key;
        for (; suspect != suspects.end() && suspect->first == key; ++suspect)
            after_.state(suspect->second).has_stamp_of_twin = true;
        if ((is_twin || new_links.contradict(entry)) &&
            !find(held, HeldEntries::key_of(entry.path)))
            twins.push_back(entry.path);
    });
    return twins;
}

void MoveTracer::trace_new_links() {
    Keyed damaged;
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        const TraceState& found = after_.state(i);
        if (!found.is_linked || found.partner == Trace::nobody ||
            after_[i].content == before_[found.partner].content)
            continue;
        if (const Verdict verdict = verdict_on_found(i);
            verdict.status == Status::corrupt && !verdict.record_is_damaged)
            damaged.emplace_back(identity_key(after_[i]), found.partner);
    }
    std::sort(damaged.begin(), damaged.end());
    for (std::uint32_t i = 0; !damaged.empty() && i < after_.size(); ++i) {
        TraceState& found = after_.state(i);
        if (const auto record =
                is_new_link(found) ? find(damaged, identity_key(after_[i])) : std::nullopt) {
            found.partner = *record;
            found.is_link_of_damaged = true;
        }
    }
}

}  // namespace fhash
