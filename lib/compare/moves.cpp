#include "compare/moves.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/path.hpp"

namespace fhash {
namespace {

using Match = Unmatched::Match;
using Pairs = std::vector<std::pair<const Entry*, const Entry*>>;
using Renames = std::unordered_map<std::string_view, std::string_view>;

/// What makes two entries the same thing in another place; "" where nothing can tell.
std::string content_key(const Entry& entry) {
    if (entry.type == FileType::symlink) return "l" + entry.target;
    if (entry.digest.empty()) return "";
    return "f" + std::string(entry.algorithm->name) + std::string(text_of(entry.digest.bytes()));
}

std::string stamp_key(const Entry& entry) {
    if (!entry.size || !entry.mtime) return "";
    return std::to_string(*entry.size) + entry.mtime->to_nanoseconds();
}

/// The very same file, where twins with one content must be told apart.
std::string identity_key(const Entry& entry) {
    const std::string stamp = stamp_key(entry);
    return stamp.empty() || entry.digest.empty() ? "" : stamp + content_key(entry);
}

/// Narrows a key to entries that also have the same file name.
template <class Key>
auto with_name(Key key) {
    return [key](const Entry& entry) {
        const std::string inner = key(entry);
        return inner.empty() ? inner : std::string(base_name(entry.path)) + '/' + inner;
    };
}

class Matcher {
public:
    explicit Matcher(const Unmatched& unmatched) : unmatched_(unmatched) {}

    /// Of the entries still free, pairs those with equal keys, in their order.
    template <class Key>
    Pairs candidates(Key key, bool only_marked = false) const {
        if (unmatched_.missing.empty() || unmatched_.added.empty()) return {};
        std::unordered_map<std::string, std::vector<const Entry*>> arrivals;
        for (auto entry = unmatched_.added.rbegin(); entry != unmatched_.added.rend(); ++entry) {
            if (is_free(*entry)) arrivals[key(*entry)].push_back(&*entry);
        }
        arrivals.erase("");
        Pairs pairs;
        for (const Entry& entry : unmatched_.missing) {
            const bool eligible = is_free(entry) && (entry.corrupt || !only_marked);
            const auto found = eligible ? arrivals.find(key(entry)) : arrivals.end();
            if (found == arrivals.end() || found->second.empty()) continue;
            pairs.emplace_back(&entry, found->second.back());
            found->second.pop_back();
        }
        return pairs;
    }

    template <class Key>
    void pair_by(Key key, bool only_marked = false) {
        for (const auto& [before, after] : candidates(key, only_marked)) take({before, after});
    }

    /// Pairs what kept its place within a renamed folder, before equal files elsewhere can take it.
    void pair_renamed_folders() {
        if (unmatched_.missing.empty()) return;
        std::unordered_map<std::string_view, const Entry*> added;
        for (const Entry& entry : unmatched_.added) added.emplace(entry.path, &entry);
        Renames renames = likely_renames(added);
        Renames done;
        for (const Entry& before :
             unmatched_.missing) {  // in order, so a folder comes before its content
            const auto try_at = [&](std::string_view path, bool implied) {
                const auto found = added.find(path);
                if (found == added.end() || !is_free(before) || !is_free(*found->second)) return;
                const Entry& after = *found->second;
                const bool unproven = before.is_file() && before.digest.empty();
                if (unproven || before.type != after.type ||
                    content_key(before) != content_key(after))
                    return;
                take({&before, &after, implied});
                if (before.type == FileType::dir) done.emplace(before.path, after.path);
            };
            if (const auto parent = done.find(parent_path(before.path)); parent != done.end()) {
                try_at(join_path(parent->second, base_name(before.path)), true);
            }
            if (const auto own = renames.find(before.path); own != renames.end())
                try_at(own->second, false);
        }
    }

    std::vector<Match> finish() {
        for (const Entry& entry : unmatched_.missing) {
            if (is_free(entry)) matches_.push_back({&entry, nullptr});
        }
        for (const Entry& entry : unmatched_.added) {
            if (is_free(entry)) matches_.push_back({nullptr, &entry});
        }
        const auto shown = [](const Match& match) {
            return match.after != nullptr ? match.after : match.before;
        };
        std::stable_sort(matches_.begin(), matches_.end(), [&](const Match& a, const Match& b) {
            return compare_order(*shown(a), *shown(b)) < 0;
        });
        return std::move(matches_);
    }

private:
    bool is_free(const Entry& entry) const { return !taken_.contains(&entry); }

    void take(const Match& match) {
        taken_.insert({match.before, match.after});
        matches_.push_back(match);
    }

    /// Each moved file votes for the renaming of its folders; the most votes win.
    Renames likely_renames(const std::unordered_map<std::string_view, const Entry*>& added) const {
        std::map<std::pair<std::string_view, std::string_view>, std::size_t> votes;
        Pairs voters = candidates(with_name(identity_key));
        if (voters.empty()) voters = candidates(with_name(content_key));  // a copy, or a list
        for (const auto& [before, after] : voters) {
            std::string_view from = before->path;
            std::string_view to = after->path;
            while (base_name(from) == base_name(to) && from != "." &&
                   added.contains(parent_path(to))) {
                from = parent_path(from);
                to = parent_path(to);
                ++votes[{from, to}];
            }
        }
        Renames renames;
        for (const auto& [rename, count] : votes) {
            std::string_view& leader = renames.insert(rename).first->second;
            if (count > votes.at({rename.first, leader})) leader = rename.second;
        }
        return renames;
    }

    const Unmatched& unmatched_;
    std::unordered_set<const Entry*> taken_;
    std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> Unmatched::match() const {
    Matcher matcher(*this);
    matcher.pair_by([](const Entry& entry) { return entry.path; });
    matcher.pair_renamed_folders();
    matcher.pair_by(with_name(identity_key));
    matcher.pair_by(identity_key);
    matcher.pair_by(with_name(content_key));
    matcher.pair_by(content_key);
    return matcher.finish();
}

std::vector<Match> Unmatched::match_damaged_moves() const {
    Matcher matcher(*this);
    matcher.pair_by(identity_key);
    matcher.pair_by(with_name(stamp_key));
    matcher.pair_by(stamp_key);
    // A file that is known to be corrupt may have been touched since.
    const auto size_key = [](const Entry& entry) {
        return entry.size ? std::to_string(*entry.size) : "";
    };
    matcher.pair_by(with_name(size_key), true);
    matcher.pair_by(size_key, true);
    std::vector<Match> matches = matcher.finish();
    std::erase_if(matches, [](const Match& match) {
        return match.before == nullptr || match.after == nullptr ||
               match.before->digest == match.after->digest;
    });
    return matches;
}

Verdict Match::verdict() const {
    if (after == nullptr)
        return {.status = Status::missing, .path = before->path, .type = before->type};
    if (before == nullptr) {
        return {.status = after->error.empty() ? Status::added : Status::unreadable,
                .path = after->path,
                .type = after->type,
                .error = after->error};
    }
    Verdict verdict = judge(*before, *after);
    if (before->path == after->path) return verdict;
    verdict.from = before->path;
    verdict.implied = implied && verdict.status == Status::ok;
    if (verdict.status == Status::ok || verdict.status == Status::metadata)
        verdict.status = Status::moved;
    return verdict;
}

}  // namespace fhash
