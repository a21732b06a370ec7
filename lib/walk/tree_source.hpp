#pragma once

#include "entry/source.hpp"
#include "walk/examine.hpp"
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
    std::vector<std::string> misread_excludes() const;

private:
    bool request_batch();

    Executor& executor_;
    std::shared_ptr<const WalkRules> rules_;
    Walker walker_;
    std::deque<Future<Entries>> batches_;
};

}  // namespace fhash
