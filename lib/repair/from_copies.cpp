#include "repair/from_copies.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "fs/mapping.hpp"
#include "repair/disputes.hpp"

namespace fhash::repair {
namespace {

constexpr std::size_t sector_size = SalvageReader::sector_size;

struct Vote {
    /// No version has some sector.
    bool has_gap = false;
    /// The first few thousand.
    std::vector<Dispute> disputes;
};

/// Writes each sector's most likely content.
Vote write_majority(const Versions& versions, Candidate& out) {
    constexpr std::size_t most_disputes = 4096;
    Vote vote;
    std::vector<std::string> contents(versions.size());
    std::vector<std::vector<Range>> unread(versions.size());
    std::string chosen;
    for (std::uint64_t start = 0; start < out.size(); start += chunk_size) {
        for (std::size_t i = 0; i < versions.size(); ++i) {
            contents[i].resize(std::min<std::uint64_t>(chunk_size, out.size() - start));
            unread[i] = versions[i]->read(start, writable_bytes_of(contents[i]));
        }
        chosen = contents[0];
        for (std::size_t at = 0; at < chosen.size(); at += sector_size) {
            const Range sector{start + at, start + std::min(at + sector_size, chosen.size())};
            const auto reading = [&](std::size_t i) {
                return std::string_view(contents[i]).substr(at, sector_size);
            };
            bool is_agreed = !overlaps(unread[0], sector);
            for (std::size_t i = 1; i < versions.size(); ++i)
                is_agreed &= overlaps(unread[i], sector) || reading(i) == reading(0);
            if (is_agreed) continue;
            Dispute dispute{sector.begin};
            for (std::size_t i = 0; i < versions.size(); ++i)
                dispute.readings.push_back(overlaps(unread[i], sector)
                                               ? std::nullopt
                                               : std::optional<std::string>(reading(i)));
            if (dispute.end() == dispute.offset) return {.has_gap = true};
            const std::vector<std::string> variants = dispute.variants();
            chosen.replace(at, sector.size(), variants[0]);
            if (variants.size() > 1 && vote.disputes.size() < most_disputes)
                vote.disputes.push_back(std::move(dispute));
        }
        out.write(start, bytes_of(chosen));
    }
    return vote;
}

/// The content with one combination put in. All take their pieces in step, so lanes share the
/// cache.
class Trial final : public Message {
public:
    /// Of the `content`, only `part` is hashed, in which the choices lie.
    Trial(Bytes content, Range part, const Choices& choices, std::uint64_t number) {
        const std::vector<std::string_view> chosen = combination(choices, number);
        std::size_t at = part.begin;
        for (std::size_t i = 0; i < choices.size(); ++i) {
            pieces_.push_back(content.subspan(at, choices[i].offset - at));
            pieces_.push_back(bytes_of(chosen[i]));
            at = choices[i].offset + chosen[i].size();
        }
        pieces_.push_back(content.subspan(at, part.end - at));
        std::erase_if(pieces_, [](Bytes piece) { return piece.empty(); });
    }

    Bytes next_piece() override { return next_ < pieces_.size() ? pieces_[next_++] : Bytes(); }
    void finished(const Digest& result) override { digest = result; }

    Digest digest;

private:
    std::vector<Bytes> pieces_;
    std::size_t next_ = 0;
};

/// What a part of the content, or all of it, must hash to.
struct Goal {
    const Algorithm& algorithm;
    Range part;
    Stretch stretch;
    Digest digest;
};

/// Hashes them all, in the lanes of every core. Returns those that have the digest.
std::vector<std::uint64_t> matching_combinations(Executor& executor, const Candidate& base,
                                                 const Choices& choices, const Goal& wanted) {
    const auto mapping = Mapping::map(base.fd(), 0, base.size());
    if (!mapping) throw Failure("cannot map " + base.location().path);
    const std::uint64_t count = combinations_of(choices);
    const std::uint64_t width = executor.context().choice(wanted.algorithm).plan().width;
    std::atomic<bool> is_found{false};
    const auto try_from = [&](std::uint64_t first, Workspace& workspace) {
        std::deque<Trial> trials;
        Scheduler& scheduler = workspace.schedulers.of(wanted.algorithm);
        for (std::uint64_t number = first; number < std::min(first + width, count) && !is_found;
             ++number)
            scheduler.start(trials.emplace_back(mapping->bytes(), wanted.part, choices, number),
                            wanted.stretch);
        scheduler.drain();
        const auto match = std::find_if(trials.begin(), trials.end(), [&](const Trial& trial) {
            return trial.digest == wanted.digest;
        });
        if (match == trials.end()) return count;
        is_found = true;
        return first + static_cast<std::uint64_t>(match - trials.begin());
    };
    std::vector<Future<std::uint64_t>> parts;
    for (std::uint64_t first = 0; first < count; first += width)
        parts.emplace_back(executor, std::bind_front(try_from, first));
    std::vector<std::uint64_t> matches;
    for (Future<std::uint64_t>& part : parts) {
        if (part.get() < count) matches.push_back(part.get());
    }
    return matches;
}

void put_in(const Choices& choices, std::uint64_t number, Candidate& out) {
    const std::vector<std::string_view> chosen = combination(choices, number);
    for (std::size_t i = 0; i < choices.size(); ++i)
        out.write(choices[i].offset, bytes_of(chosen[i]));
}

/// Each piece's disputes are settled on their own, by the checkpoints around it. So each piece may
/// have as many as a whole file without them.
void settle_by_checkpoints(Executor& executor, const std::vector<Dispute>& disputes,
                           const Checksum& recorded, Candidate& out) {
    const Pieces pieces(out.size());
    for (auto first = disputes.begin(), end = first; first != disputes.end(); first = end) {
        const std::size_t piece = first->offset / pieces.interval();
        const Goal goal{*recorded.algorithm,
                        {pieces.begin(piece), pieces.end(piece)},
                        recorded.checkpoints->stretch(piece, *recorded.algorithm),
                        recorded.after(piece)};
        end = std::find_if(first, disputes.end(),
                           [&](const Dispute& dispute) { return dispute.offset >= goal.part.end; });
        for (const Choices& choices : ways_to_choose({first, end})) {
            const auto numbers = matching_combinations(executor, out, choices, goal);
            if (numbers.empty()) continue;
            put_in(choices, numbers.front(), out);
            break;
        }
    }
}

bool try_choices(Executor& executor, const Choices& choices, const Checksums& recorded,
                 Candidate& out) {
    const Checksum* chained = nullptr;
    for (std::size_t i = 0; i < recorded.size(); ++i) {
        const Algorithm& algorithm = *recorded[i].algorithm;
        if (!algorithm.is_tree() && algorithm.part_size == 0) chained = &recorded[i];
    }
    // A tree fills the lanes by itself, so its combinations are tried one after the other.
    std::vector<std::uint64_t> numbers(combinations_of(choices));
    std::iota(numbers.begin(), numbers.end(), 0);
    if (chained != nullptr)
        numbers = matching_combinations(
            executor, out, choices, {*chained->algorithm, {0, out.size()}, {}, chained->digest});
    for (const std::uint64_t number : numbers) {
        put_in(choices, number, out);
        if (out.proves_to_be(recorded, executor)) return true;
    }
    put_in(choices, 0, out);
    return false;
}

}  // namespace

bool assemble_by_vote(Executor& executor, const Versions& versions, const Checksums& recorded,
                      Candidate& out) {
    if (versions.empty() && out.size() > 0) return false;
    const Vote vote = write_majority(versions, out);
    if (vote.has_gap) return false;
    if (!vote.disputes.empty() && recorded.have_checkpoints_for(out.size())) {
        settle_by_checkpoints(executor, vote.disputes, recorded[0], out);
        if (out.proves_to_be(recorded, executor)) return true;
        write_majority(versions, out);  // the checkpoints may be what is wrong
    }
    if (out.proves_to_be(recorded, executor)) return true;
    const std::vector<Choices> ways = ways_to_choose(vote.disputes);
    return std::any_of(ways.begin(), ways.end(), [&](const Choices& choices) {
        return try_choices(executor, choices, recorded, out);
    });
}

std::vector<Range> differing_sectors(SalvageReader& file, const Candidate& good) {
    std::vector<Range> ranges;
    std::string ours;
    std::string theirs;
    for (std::uint64_t start = 0; start < good.size(); start += chunk_size) {
        ours.resize(std::min<std::uint64_t>(chunk_size, good.size() - start));
        theirs.resize(ours.size());
        good.read(start, writable_bytes_of(theirs));
        const std::vector<Range> unread = file.read(start, writable_bytes_of(ours));
        for (std::size_t at = 0; at < ours.size(); at += sector_size) {
            const Range sector{start + at, start + std::min(at + sector_size, ours.size())};
            if (overlaps(unread, sector) ||
                ours.compare(at, sector_size, theirs, at, sector_size) != 0)
                append_range(ranges, sector);
        }
    }
    if (file.file().status.size > good.size())
        append_range(ranges, {good.size(), file.file().status.size});
    return ranges;
}

}  // namespace fhash::repair
