#pragma once

#include "entry/source.hpp"
#include "walk/walker.hpp"

namespace fhash {

/// A tree as a source of entries. Regular files have only their path and location, since whoever
/// reads them learns the rest for nothing.
class TreeSource final : public EntrySource {
public:
    TreeSource(Executor& executor, Tree tree, Notify notify);

    Entries next_batch() override;
    /// At the end, with Tree::checks_excludes: a message for each pattern that was likely
    /// misunderstood.
    std::vector<std::string> misread_excludes() const { return rules_->hints.messages(); }

private:
    bool request_batch();

    Executor& executor_;
    std::shared_ptr<const WalkRules> rules_;
    Walker walker_;
    std::deque<Future<Entries>> batches_;
};

/// Completes an entry that was found with all but its content, or else gives it an error.
void examine(Entry& entry, Resolver& resolver, bool with_xattrs);

/// The root folder itself, as ".".
Entry examine_root(const std::string& root, bool with_xattrs);

}  // namespace fhash
