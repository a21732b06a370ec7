// The part of ListVerifier that keeps a wrong guess at a part size from blaming sound files.
#include "compare/judge.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {

/// False if its verdict is to be given now. A later object may yet show the part size.
bool ListVerifier::hold_for_part_size(Item& item) {
    const Verdict& verdict = item.verdict;
    if (!verdict.before || !verdict.after || !PartSizeSearch::rests_on_guess(verdict)) return false;
    if (!doubts_) doubts_.emplace(item.part_sizes);
    doubts_->handles.emplace_back(doubts_->entries.add(*verdict.before),
                                  doubts_->entries.add(*verdict.after));
    return true;
}

void ListVerifier::decide_part_sizes() {
    if (!doubts_) return;
    for (const auto& [listed, found] : doubts_->handles) {
        Item item;
        item.verdict = judge({doubts_->entries.get(listed), doubts_->entries.get(found)}, {});
        doubts_->search->decide(item.verdict, notify_);
        give_verdict(item);
    }
    doubts_.reset();
}

}  // namespace fhash
