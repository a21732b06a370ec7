#include "repair/rebuild.hpp"

#include <algorithm>
#include <deque>

#include "fs/identity.hpp"
#include "parity/assemble.hpp"
#include "pipeline/read_now.hpp"
#include "repair/from_copies.hpp"

namespace fhash::repair {
namespace {

/// The copies that can be opened, each file once.
class OpenCopies {
public:
    OpenCopies(ReadContext& context, const Sources& sources) : context_(context) {
        if (sources.damaged != nullptr) all.push_back(sources.damaged);
        for (const Location& location : sources.copies) add(location);
    }

    bool is_good(Executor& executor, std::size_t copy, const Checksums& recorded,
                 std::uint64_t size) const {
        return readers[copy].file().status.size == size &&
               read_expecting(executor, locations_[copy], recorded).checksums.match(recorded);
    }

    void name_bad_sectors() const {
        for (std::size_t i = 0; i < readers.size(); ++i) {
            if (const auto& bad = readers[i].bad_sectors(); !bad.empty())
                context_.notify()(Severity::warning, locations_[i].path +
                                                         ": this copy cannot be read at byte " +
                                                         std::to_string(bad.front().begin));
        }
    }

    std::deque<SalvageReader> readers;
    /// With the damaged file first.
    Versions all;

private:
    void add(const Location& location) {
        constexpr std::size_t most_copies = 16;
        Resolver resolver;
        const auto status = resolver.status(location);
        if (!status && !status.error().is_absence())
            context_.notify()(Severity::warning, location.path + ": " + status.error().message);
        if (!status || status->type != FileType::file || readers.size() == most_copies) return;
        auto file = resolver.open(location);
        if (!file)
            return context_.notify()(Severity::warning,
                                     location.path + ": " + file.error().message);
        const auto is_same = [&](const SalvageReader* other) {
            return other->file().status.id == file->status.id;
        };
        if (has_unique_id(*file) && std::any_of(all.begin(), all.end(), is_same))
            return;  // it would vote twice
        all.push_back(&readers.emplace_back(context_, std::move(*file)));
        locations_.push_back(location);
    }

    ReadContext& context_;
    std::vector<Location> locations_;
};

bool assemble_from_copies(Executor& executor, OpenCopies& copies, const Checksums& recorded,
                          Candidate& out) {
    for (std::size_t i = 0; i < copies.readers.size(); ++i) {
        if (copies.is_good(executor, i, recorded, out.size()) &&
            assemble_by_vote(executor, {&copies.readers[i]}, recorded, out))
            return true;
    }
    return assemble_by_vote(executor, copies.all, recorded, out);
}

}  // namespace

Damage rebuild(Executor& executor, Sources& sources, const Checksums& recorded, Candidate& out) {
    OpenCopies copies(executor.context(), sources);
    Damage damage;
    if (sources.parity) {
        const parity::Assembly assembly{std::bind_front(&Candidate::read, &out),
                                        std::bind_front(&Candidate::write, &out)};
        damage = parity::assemble(*sources.parity, copies.all, &assembly);
        damage.is_repairable = damage.is_repairable && out.proves_to_be(recorded, executor);
    }
    // Alone, a file that has merely been appended to gives its old content back.
    const bool is_worth_a_vote = !copies.readers.empty() || sources.damaged == nullptr ||
                                 sources.damaged->file().status.size > out.size();
    if (!damage.is_repairable && is_worth_a_vote &&
        assemble_from_copies(executor, copies, recorded, out))
        damage = {sources.damaged != nullptr ? differing_sectors(*sources.damaged, out)
                                             : std::vector<Range>(),
                  true};
    copies.name_bad_sectors();
    if (sources.damaged == nullptr) damage.ranges.clear();
    return damage;
}

}  // namespace fhash::repair
