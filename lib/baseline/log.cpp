#include "baseline/log.hpp"

#include <map>
#include <set>

#include "manifest/manifest_reader.hpp"
#include "walk/named_paths.hpp"

namespace fhash {
namespace {

/// Gives each file one name for as long as it lives, however it moves.
class Lineages {
public:
    /// Call for each record in turn.
    std::string of(const HistoryRecord& record) {
        // The records of one step all tell where files were before it, as when two have swapped.
        if (std::exchange(step_, {record.generation, record.time}) !=
            std::pair(record.generation, record.time))
            end_step();
        const std::string& path =
            record.before ? record.before->path
                          : record.after->path;  // NOLINT(bugprone-unchecked-optional-access)
        const auto known = by_path_.find(path);
        std::string lineage = known != by_path_.end() ? known->second : path;
        if (record.before && record.after && record.after->path != path)
            moves_.push_back({path, record.after->path, lineage});
        return lineage;
    }

private:
    struct Move {
        std::string from;
        std::string to;
        std::string lineage;
    };

    void end_step() {
        ++steps_;
        for (const Move& move : moves_)
            by_path_[move.from] = move.from + '\0' + std::to_string(steps_);
        for (Move& move : moves_) by_path_[move.to] = std::move(move.lineage);
        moves_.clear();
    }

    std::map<std::string, std::string> by_path_;  // only where that is not the path itself
    std::vector<Move> moves_;
    std::pair<std::uint64_t, Timestamp> step_;
    std::uint64_t steps_ = 0;
};

}  // namespace

void log_history(const Baseline& baseline, const std::string& path,
                 const std::function<void(const Provenance&)>& take_provenance,
                 const std::function<void(const HistoryRecord&)>& take) {
    if (baseline.folder().path().empty())
        throw Failure(baseline.name() + " has no history beside it");
    const History history = baseline.history();
    if (path.empty())
        return history.read({.take_provenance = take_provenance}, baseline.notify(), take);

    const Selection named{.paths = NamedPaths("the path", {path}).resolve(baseline.root())};
    std::set<std::string> wanted;
    Lineages first_pass;
    history.read({}, say_nothing, [&](const HistoryRecord& record) {
        std::string lineage = first_pass.of(record);
        if ((record.before && named.covers(record.before->path)) ||
            (record.after && named.covers(record.after->path)))
            wanted.insert(std::move(lineage));
    });
    bool is_recorded = !wanted.empty();
    if (!is_recorded)
        baseline.scan([&](const Entry& entry) { is_recorded |= named.covers(entry.path); });
    if (!is_recorded)
        throw Failure(path + ": is neither in " + baseline.name() + " nor in its history");
    Lineages second_pass;
    std::optional<Provenance> pending;
    history.read({.take_provenance = [&](const Provenance& next) { pending = next; }},
                 baseline.notify(), [&](const HistoryRecord& record) {
                     if (!wanted.contains(second_pass.of(record))) return;
                     if (const auto due = std::exchange(pending, std::nullopt))
                         take_provenance(*due);
                     take(record);
                 });
}

}  // namespace fhash
