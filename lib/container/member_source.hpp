#pragma once

#include "container/member_index.hpp"
#include "entry/selection.hpp"
#include "entry/source.hpp"
#include "walk/coverage.hpp"

namespace fhash {

/// The members that a walk of the extracted files would give.
class MemberSource final : public EntrySource {
public:
    struct Options {
        /// The folder that is the root of that walk; "" for the top.
        std::string root;
        Scope scope{.paths = {"."}};
        Selection selection;
        /// The only digests to give.
        AlgorithmList algorithms;
        /// Optional: what is left out besides. A folder's members are asked about as well.
        std::function<bool(const Entry&)> leaves_out;
        /// Last, and out of order, it gives the files that a later member has replaced.
        bool gives_replaced = false;
    };

    MemberSource(const MemberIndex& members, Options options);

    Entries next_batch() override;

private:
    const MemberIndex& members_;
    Options options_;
    Coverage coverage_;
    std::size_t next_ = 0;
};

}  // namespace fhash
