#pragma once

#include "entry/create.hpp"
#include "pipeline/read_request.hpp"

namespace fhash::copy {

inline Location draft_of(const Location& file) { return temporary_beside(file, "copy"); }
/// As much of it as the file system holds. `lost_attributes` is set if that was not all.
[[nodiscard]] std::optional<Error> give_metadata(int fd, Metadata metadata, bool& lost_attributes);

/// Writes a file, as it is read, under its temporary name in each target.
class DraftWriter final : public WindowSink {
public:
    struct Draft {
        std::size_t target;
        Location location;
        /// One sync of its whole file system would not reach it.
        bool needs_own_sync;
        Fd file;
        std::optional<Error> error;
        bool lost_attributes = false;
    };

    void begin(std::uint64_t size) override;
    void take(const Window& window) override;
    bool needs_every_link() const override { return true; }
    /// Gives each what the read has learnt of the source, and closes it.
    void finish(const ReadResult& source);

    std::vector<Draft> drafts;
    /// Its holes are to stay holes, so no room is reserved.
    bool is_sparse = false;

private:
    std::uint64_t written_ = 0;
    std::uint64_t flushed_ = 0;
    bool has_begun_ = false;
};

}  // namespace fhash::copy
