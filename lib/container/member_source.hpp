#pragma once

#include "container/member_index.hpp"
#include "entry/glob.hpp"
#include "entry/selection.hpp"
#include "entry/source.hpp"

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
    };

    MemberSource(const MemberIndex& members, Options options);

    Entries next_batch() override;

private:
    bool is_walked(const Entry& entry);

    const MemberIndex& members_;
    Options options_;
    GlobList excludes_;
    std::size_t next_ = 0;
};

}  // namespace fhash
