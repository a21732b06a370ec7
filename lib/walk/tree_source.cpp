#include "walk/tree_source.hpp"

#include <fcntl.h>

namespace fhash {
namespace {

void set_error(Entry& entry, const Error& error) {
    entry.error = error.message;
    if (error.is_absence()) entry.access = Access::gone;
}

void describe(Entry& entry, const FileStatus& status, Resolver& resolver, bool with_xattrs) {
    entry.set_status(status);
    if (entry.type == FileType::symlink) {
        auto target = resolver.link_target(entry.location);
        if (target) entry.target = std::move(*target);
        if (!target) entry.error = target.error().message;
    } else if (with_xattrs && (entry.is_folder() || entry.is_file())) {
        const auto opened = resolver.open(entry.location, entry.is_file() ? 0 : O_DIRECTORY);
        auto xattrs = opened ? read_xattrs(opened->fd.get()) : opened.error();
        if (xattrs) entry.xattrs = std::move(*xattrs);
        if (!xattrs) entry.error = xattrs.error().message;
    }
}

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
        return entry;
    }

    /// Without a root, shards go by the path below the operand, so that they are a manifest's.
    void end(std::size_t operand_size = 0) {
        const Entry& entry = entries.back();
        const bool wanted = describes_ ? rules_.selection.holds(entry)
                                       : !entry.error.empty() ||
                                             rules_.selection.is_in_shards(
                                                 std::string_view(entry.path).substr(operand_size));
        if (!wanted || (entry.access == Access::gone && !rules_.reports_absence))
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
};

}  // namespace

void examine(Entry& entry, Resolver& resolver, bool with_xattrs) {
    const auto status = resolver.status(entry.location);
    if (!status) return set_error(entry, status.error());
    // A folder sorts apart from the other types, so the entry's place would be wrong.
    if ((status->type == FileType::dir) != entry.is_folder())
        return set_error(entry, Error::system(EISDIR));
    describe(entry, *status, resolver, with_xattrs);
}

Entry examine_root(const std::string& root, bool with_xattrs) {
    Entry entry{.path = ".", .type = FileType::dir, .access = Access::walked, .location = {root}};
    Resolver resolver;
    examine(entry, resolver, with_xattrs);
    if (!entry.error.empty()) throw Failure(root + ": " + entry.error);
    return entry;
}

TreeSource::TreeSource(Executor& executor, Tree tree, Notify notify)
    : executor_(executor),
      rules_(std::make_shared<const WalkRules>(std::move(tree))),
      walker_(executor, rules_, std::move(notify)) {}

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
