#pragma once

#include <deque>
#include <map>

#include "pipeline/executor.hpp"
#include "walk/folder.hpp"

namespace fhash {

using WalkOperands = std::vector<WalkOperand>;

/// A stretch of a walk.
struct WalkStep {
    enum class Kind {
        operands,  // from `begin` to `end`; none is a folder
        folder,    // itself
        names,     // from `begin` to `end` of the folder's listing; none is a folder
    };

    Kind kind;
    /// Without its path and prefix: in a deep tree, the open folders would hold the square of the
    /// depth.
    std::shared_ptr<const Folder> folder;
    std::size_t begin = 0;
    std::size_t end = 1;
    /// The folder's; before names, with a slash.
    std::string path;
};

/// Puts a tree in byte order, each folder just before its content. Workers list the folders ahead
/// of it, and it spends no time on single files. An operand that lies within another is walked in
/// its place in the order, whether or not that other would enter it.
class Walker {
public:
    Walker(Executor& executor, std::shared_ptr<const WalkRules> rules, Notify notify);

    /// Takes what the step needs off `room`, which is in entries; a long path counts as several.
    /// Throws a Failure if the root cannot be read.
    std::optional<WalkStep> next(std::size_t& room);
    const std::shared_ptr<const WalkOperands>& operands() const { return operands_; }

private:
    /// The folders that are being listed ahead, among a folder's content or among the operands.
    struct Ahead {
        std::deque<Future<Folder>> folders;
        std::size_t requested = 0;
    };

    struct Level {
        std::shared_ptr<const Folder> folder;
        std::size_t prefix_size = 0;
        std::size_t next = 0;
        std::size_t subfolders_entered = 0;
        Ahead ahead;
    };

    void examine_operands();
    Future<Folder> list(Folder folder, bool ahead_of_need);
    void list_ahead(Level& level);
    std::size_t names_before_operand(const Level& level) const;
    std::optional<WalkStep> step(std::size_t most);
    WalkStep next_operands(std::size_t most);
    WalkStep enter(Ahead& ahead);
    bool closes_loop(const Folder& folder);

    Executor& executor_;
    std::shared_ptr<const WalkRules> rules_;
    Notify notify_;
    std::shared_ptr<const WalkOperands> operands_;
    std::size_t next_operand_ = 0;
    Ahead operands_ahead_;
    std::deque<Level> levels_;
    std::string prefix_;  // of the deepest level
    std::multimap<FileId, const Level*> ancestors_;
};

}  // namespace fhash
