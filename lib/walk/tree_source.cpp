#include "walk/tree_source.hpp"

#include <fcntl.h>

namespace fhash {
namespace {

/// Turns the steps of a walk into entries.
class EntryMaker {
public:
    EntryMaker(const WalkRules& rules, Resolver& resolver)
        : rules_(rules), resolver_(resolver), describes_(!rules.root.empty()) {
        entries.reserve(batch_size);
    }

    void add(const WalkStep& step, const WalkOperands& operands) {
        for (std::size_t i = step.begin; i < step.end; ++i) {
            switch (step.kind) {
                case WalkStep::Kind::operands: add_operand(operands[i]); break;
                case WalkStep::Kind::folder: add_folder(*step.folder, step.path); break;
                case WalkStep::Kind::names: add_name(*step.folder, step.path, i); break;
            }
        }
    }

    Entries entries;

private:
    Entry& begin(Location location, FileType type) {
        Entry& entry = entries.emplace_back();
        entry.path = rules_.relative(location.path);
        entry.type = type;
        entry.access = Access::walked;
        entry.location = std::move(location);
        rule_ = rules_.scope.rules.of(entry.path, entry.type);
        prepare_for(rule_, entry);
        return entry;
    }

    /// Without a root, shards go by the path below the operand, so that they are a manifest's.
    void end(std::size_t operand_size = 0) {
        Entry& entry = entries.back();
        const bool wanted = describes_ ? rules_.selection.holds(entry)
                                       : !entry.error.empty() ||
                                             rules_.selection.is_in_shards(
                                                 std::string_view(entry.path).substr(operand_size));
        // A folder that is skipped was entered only for something in it.
        const bool is_skipped = rule_.watch == Watch::skip && entry.error.empty();
        if (wanted && !is_skipped) complete_for(rule_, entry, resolver_, rules_.scope.xattrs);
        entry.is_packaged = rules_.is_packaged && rules_.is_packaged(entry.path);
        if (!wanted || is_skipped || (entry.access == Access::gone && !rules_.reports_absence))
            entries.pop_back();
    }

    void add_operand(const WalkOperand& operand) {
        Entry& entry = begin(operand.location, operand.type);
        entry.access = operand.access;
        if (operand.error != 0) {
            set_error(entry, Error::system(operand.error));
        } else if (describes_ && operand.access == Access::stream) {
            entry.type = FileType::file;
        } else if (describes_ && !entry.is_file()) {
            examine(entry, resolver_, rules_.scope.xattrs);
        }
        if (entry.location.path == rules_.prefix && operand.error != 0)
            throw Failure(rules_.prefix + ": " + entry.error);
        end();
    }

    void add_folder(const Folder& folder, const std::string& path) {
        if (describes_ ? path == rules_.prefix : !folder.error) return;
        Entry& entry = begin({path, folder.location.followed, folder.location.root}, FileType::dir);
        if (describes_ && folder.status)
            describe(entry, *folder.status, resolver_, rules_.scope.xattrs);
        entry.is_mount = folder.is_mount;
        if (folder.error) entry.error = folder.error->message;
        end();
    }

    void add_name(const Folder& folder, const std::string& prefix, std::size_t index) {
        const FileType type = folder.listing[index].type;
        if (!describes_ && type != FileType::file) return;
        Entry& entry =
            begin(folder.location_of(prefix, index, rules_.scope.walk.follow_links), type);
        if (type != FileType::file) examine(entry, resolver_, rules_.scope.xattrs);
        end(describes_ || !folder.origin ? 0 : folder.origin->prefix_size);
    }

    const WalkRules& rules_;
    Resolver& resolver_;
    bool describes_;
    PathRule rule_;  // of the last entry
};

}  // namespace

TreeSource::TreeSource(Executor& executor, Tree tree, Notify notify)
    : executor_(executor),
      rules_(std::make_shared<const WalkRules>(std::move(tree))),
      walker_(executor, rules_, std::move(notify)) {}

std::vector<std::string> TreeSource::misread_excludes() const {
    std::vector<std::string> messages = rules_->hints.messages();
    for (const std::string& warning : rules_->excluded_places.warnings())
        messages.push_back(warning);
    return messages;
}

bool TreeSource::request_batch() {
    std::vector<WalkStep> steps;
    for (std::size_t room = executor_.batch_size(); room > 0;) {
        auto step = walker_.next(room);
        if (!step) break;
        steps.push_back(std::move(*step));
    }
    if (steps.empty()) return false;
    batches_.emplace_back(executor_, [rules = rules_, operands = walker_.operands(),
                                      steps = std::move(steps)](Workspace& workspace) {
        EntryMaker maker(*rules, workspace.resolver);
        for (const WalkStep& step : steps) maker.add(step, *operands);
        return std::move(maker.entries);
    });
    return true;
}

Entries TreeSource::next_batch() {
    while (true) {
        while ((batches_.empty() ||
                (batches_.size() < executor_.look_ahead() && !batches_.front().ready())) &&
               request_batch()) {
        }
        if (batches_.empty()) return {};
        Entries batch = std::move(batches_.front().get());
        batches_.pop_front();
        if (!batch.empty()) return batch;
    }
}

}  // namespace fhash
