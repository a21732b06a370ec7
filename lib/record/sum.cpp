#include "record/sum.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "base/path.hpp"
#include "baseline/tree_check.hpp"
#include "container/container.hpp"
#include "container/member_source.hpp"
#include "debian/dpkg_database.hpp"
#include "entry/content.hpp"
#include "fs/byte_spool.hpp"
#include "lists/list_reader.hpp"
#include "lists/list_writer.hpp"
#include "manifest/manifest_reader.hpp"
#include "manifest/manifest_writer.hpp"
#include "pipeline/pipeline.hpp"
#include "record/inner_records.hpp"
#include "record/recording.hpp"
#include "record/sum_output.hpp"
#include "walk/examine.hpp"
#include "walk/operands.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

AlgorithmList algorithms_of(const SumRequest& request, const std::deque<Destination>& destinations,
                            std::size_t index) {
    return destinations.size() == 1 ? request.algorithms : request.algorithms[index];
}

/// Only with a slash, as `sum FILE` is about the file itself.
bool names_members(const std::string& operand) {
    return operand.ends_with('/') && Container::is_at(operand);
}

class Summer {
public:
    Summer(Executor& executor, const SumRequest& request, std::deque<Destination>& destinations)
        : executor_(executor), notify_(executor.context().notify()), request_(request) {
        Tree tree{.scope = {.walk = request.walk,
                            .xattrs = request.xattrs,
                            .rules = request.rules,
                            .shard = request.shard},
                  .reads_pipes = true,
                  .checks_excludes = true,
                  .reports_absence = true};
        tree.selection = {.shards = {request.shard}, .unreadable_folders = true};
        const bool has_input =
            std::count(request.operands.begin(), request.operands.end(), "-") > 0;
        if (has_input && !request.root.empty())
            throw Failure("standard input is not inside --root");
        has_members_ =
            Container::is_at(request.root) || std::ranges::any_of(request.operands, names_members);
        if (has_members_) {
            place_container(tree);
        } else if ((request.format == Format::json && !has_input) || !request.root.empty()) {
            tree.root = place_operands(request.operands, request.root, tree.scope,
                                       [&](Severity, const std::string& text) { report(text); });
            record_excluded_paths(tree.scope, tree.root, notify_);
            tree.selection.files_only = request.format != Format::json;
            if (request.format == Format::json)
                tree.is_packaged = packaged_paths(tree.root, notify_);
        } else if (request.format == Format::json && request.operands.size() > 1) {
            throw Failure("a manifest holds either files or standard input, not both");
        } else {
            tree.scope.paths = request.operands;
            tree.reads_standard_input = true;
        }
        root_ = request.format == Format::json ? tree.root : "";
        for (Destination& destination : destinations) {
            const SumOutput& output =
                outputs_.emplace_back(executor, destination,
                                      algorithms_of(request, destinations, outputs_.size()), root_);
            const AlgorithmList& wanted = output.algorithms();
            for (std::size_t i = 0; i < wanted.size(); ++i) algorithms_.add(wanted[i]);
        }
        const SumOutput& first = outputs_.front();
        parity_ =
            request.parity.value_or(outputs_.size() == 1 ? first.old_parity() : ParityShare());
        if ((request.resumes || parity_) && (!destinations.front().output().is_file() || has_input))
            throw Failure("--resume and --parity need files to read, and -o FILE");
        if (has_members_ &&
            (request.resumes || parity_ || request.xattrs || !request.walk.excluded_paths.empty()))
            throw Failure(
                "--resume, --parity, --xattrs, --rules and --exclude-path are not for the members "
                "of a tar or zip file");
        recording_.take_as_read(request.known_content, algorithms_);
        recording_.heed(first.damage());
        if (request.resumes)
            recording_.keep_journal(first.folder(), algorithms_,
                                    first.destination().key().has_value(), notify_);
        if (parity_ || (outputs_.size() == 1 && first.old_parity()))
            recording_.keep_parity(executor, first.folder(), parity_);
        for (const SumOutput& output : outputs_) add_writer(output, tree);
        tree_ = std::move(tree);
    }

    SumTotals run() {
        if (!has_members_) {
            sum_tree(std::move(tree_));
        } else if (!tree_.root.empty()) {
            sum_members(tree_.root, "");
        } else {
            sum_in_turn();
        }
        for (const auto& writer : writers_) writer->finish();
        return totals_;
    }

    /// Returns how many files are not recorded as they are.
    std::uint64_t commit() {
        std::uint64_t kept = 0;
        for (std::size_t i = 0; i < outputs_.size(); ++i)
            kept = std::max(
                kept,
                outputs_[i].commit(i < headers_.size() ? std::optional(headers_[i]) : std::nullopt,
                                   inner_records_, recording_));
        recording_.finish();
        return kept;
    }

private:
    struct Lines {
        std::vector<EntryText> texts;  // for each writer
        std::vector<Range> spilled;    // where they are, if not here
        std::vector<std::string> problems;
        std::vector<std::string> inner_records;
        std::uint64_t files = 0;
        std::uint64_t bytes = 0;

        std::size_t memory() const {
            std::size_t total = problems.size() * 200;
            for (const EntryText& text : texts) total += text.memory();
            return total;
        }
    };

    void place_container(Tree& tree) const {
        const std::vector<std::string>& operands = request_.operands;
        tree.reads_standard_input = true;
        if (request_.root.empty() && request_.format != Format::json) return;
        const std::string name = normal_path(operands.empty() ? "." : operands.front());
        if (operands.size() != 1 || (!request_.root.empty() && normal_path(request_.root) != name))
            throw Failure(
                "in a manifest or under --root, a tar or zip file must be the only operand");
        tree.root =
            real_path(operands.front().substr(0, operands.front().find_last_not_of('/') + 1))
                .or_fail(name);
        tree.scope.paths = {"."};
    }

    void sum_in_turn() {
        const std::vector<std::string>& operands = request_.operands;
        for (auto first = operands.begin(); first != operands.end();) {
            const auto container = std::find_if(first, operands.end(), names_members);
            Tree tree = tree_;
            tree.scope.paths.assign(first, container);
            if (first != container) sum_tree(std::move(tree));
            if (container == operands.end()) return;
            sum_members(*container, *container);
            first = container + 1;
        }
    }

    void sum_tree(Tree tree) {
        TreeSource source(executor_, std::move(tree), notify_);
        sum_entries(source, "");
        for (const std::string& hint : source.misread_excludes()) notify_(Severity::warning, hint);
    }

    void sum_members(const std::string& path, const std::string& prefix) {
        Container container(executor_, path);
        MemberSource::Options options{.algorithms = algorithms_};
        options.scope = tree_.scope;
        options.scope.paths = {"."};
        options.selection.files_only = request_.format != Format::json;
        MemberSource source(container.members(algorithms_), std::move(options));
        sum_entries(source, prefix);
    }

    void sum_entries(EntrySource& source, const std::string& prefix) {
        Pipeline<Entry, Lines> pipeline(
            executor_, {.request = std::bind_front(&Summer::plan_read, this),
                        .conclude = std::bind_front(&Summer::format, this),
                        .deliver = std::bind_front(&Summer::write, this),
                        .spill = std::bind_front(&Summer::spill, this),
                        .on_read = std::bind_front(&Recording::on_read, &recording_)});
        for (Entries batch; !(batch = source.next_batch()).empty();) {
            for (std::size_t i = 0; i < batch.size() && !prefix.empty(); ++i)
                batch[i].path.insert(0, prefix);
            pipeline.submit(std::move(batch));
        }
        pipeline.finish();
    }

    void add_writer(const SumOutput& target, Tree& tree) {
        Output& output = target.destination().output();
        const AlgorithmList& algorithms = target.algorithms();
        const std::string location = output.location();
        if (output.is_file()) tree.own_files.add(output.path());
        target.folder().leave_out_of(tree.own_files);
        tree.own_files.includes_leftovers = request_.format == Format::json;
        // Without /proc, a file that the shell redirected us to is known only by its inode.
        const auto standard_output = status_of(STDOUT_FILENO);
        if (location.empty() && standard_output && standard_output->type == FileType::file)
            redirected_to_ = standard_output->id;
        if (request_.format != Format::json) {
            writers_.push_back(
                list_writer(output, request_.format, algorithms, request_.nul_terminated));
            return;
        }
        Header header{.algorithms = algorithms,
                      .created = creation_time(),
                      .scope = tree.scope,
                      .parity = parity_};
        if (tree.root.empty()) {
            header.root = real_path(".").or_fail("the current folder");
        } else {
            set_root(header, tree.root, location);
        }
        if (!tree.root.empty() && !has_members_ &&
            std::count(tree.scope.paths.begin(), tree.scope.paths.end(), ".") > 0)
            header.top = examine_root(tree.root, request_.xattrs, request_.rules);
        header.packages = installed_packages(tree.root, tree.scope);
        writers_.push_back(manifest_writer(output, header));
        headers_.push_back(std::move(header));
    }

    void plan_read(Entry& entry, Workspace& workspace, ReadRequests& requests) const {
        if (recording_.knows_some() && entry.is_unread() && entry.access == Access::walked) {
            examine(entry, workspace.resolver, request_.xattrs);
            if (entry.is_unread()) entry.checksums = recording_.look_up(entry);
        }
        if (entry.is_unread() || entry.access == Access::stream)
            recording_.attach(
                entry, requests.emplace_back(request_for(entry, algorithms_, request_.xattrs)));
    }

    void format(Entry& entry, std::span<Ticket> reads, Lines& lines) const {
        if (!reads.empty()) {
            const auto& status = reads.front().result.status;
            if (status && status->id == redirected_to_ && entry.access == Access::walked) return;
            take_result(entry, reads.front());
        }
        if (!entry.error.empty()) {
            lines.problems.push_back(entry.location.path + ": " + entry.error);
            // Another shard's folder is reported because it may hide files of ours.
            if (entry.access == Access::gone || !request_.shard.holds(entry.path)) return;
        }
        lines.texts.resize(writers_.size());
        const Checksums all = writers_.size() > 1 ? entry.checksums : Checksums();
        for (std::size_t i = 0; i < writers_.size(); ++i) {
            // A manifest takes an entry's digests as they come.
            if (!headers_.empty() && writers_.size() > 1)
                entry.checksums = checksums_by(headers_[i].algorithms, all);
            if (const auto error = writers_[i]->format(entry, lines.texts[i]))
                return lines.problems.push_back(entry.path + ": " + error->message);
        }
        if (entry.checksums.empty()) return;
        if (!root_.empty() && !has_members_ && is_inner_record(root_, entry))
            lines.inner_records.push_back(entry.path);
        ++lines.files;
        lines.bytes += entry.size.value_or(0);
    }

    /// Lets the other cores go on while one huge file holds up the output.
    void spill(Lines& lines) {
        const std::scoped_lock lock(spool_mutex_);
        for (EntryText& part : lines.texts) {
            const std::uint64_t offset = spool_.add(part.text);
            lines.spilled.push_back({offset, offset + part.text.size()});
            std::string().swap(part.text);
        }
    }

    void write(Lines& lines) {
        for (std::size_t i = 0; i < lines.spilled.size(); ++i) {
            const std::scoped_lock lock(spool_mutex_);
            lines.texts[i].text = spool_.get(lines.spilled[i].begin, lines.spilled[i].size());
        }
        for (std::size_t i = 0; i < lines.texts.size(); ++i) writers_[i]->write(lines.texts[i]);
        for (const std::string& problem : lines.problems) report(problem);
        inner_records_.insert(inner_records_.end(), lines.inner_records.begin(),
                              lines.inner_records.end());
        totals_.files += lines.files;
        totals_.bytes += lines.bytes;
    }

    void report(const std::string& problem) {
        ++totals_.failures;
        notify_(Severity::error, problem);
    }

    Executor& executor_;
    const Notify& notify_;
    const SumRequest& request_;
    std::string root_;  // of the manifests, if those of a tree are written
    AlgorithmList algorithms_;
    ParityShare parity_;
    std::deque<SumOutput> outputs_;
    Recording recording_;
    std::vector<Header> headers_;
    std::vector<std::string> inner_records_;
    std::optional<FileId> redirected_to_;
    std::vector<std::unique_ptr<EntryWriter>> writers_;
    Tree tree_;
    bool has_members_ = false;  // of a tar or zip file
    SumTotals totals_;
    std::mutex spool_mutex_;
    ByteSpool spool_{mib};
};

bool names_the_output(const SumRequest& request, const Output& output) {
    const auto existing = status_of(output.path());
    return existing && std::any_of(request.operands.begin(), request.operands.end(),
                                   [&](const std::string& operand) {
                                       const auto status = status_of(operand);
                                       return status && status->id == existing->id;
                                   });
}

/// Whether the file is what an earlier `fhash sum * -o FILE` could have left.
bool is_empty_or_a_list(const std::string& path) {
    try {
        Input input(path);
        if (input.peek().empty()) return true;
        if (looks_like_manifest(input)) return ManifestReader(input).header().generation > 0;
        ListReader list(input, nullptr, [](Severity severity, const std::string& text) {
            if (severity == Severity::error) throw Failure(text);
        });
        return list.next().has_value();
    } catch (const Failure&) {
        return false;
    }
}

}  // namespace

SumTotals sum(Executor& executor, const SumRequest& request,
              std::deque<Destination>& destinations) {
    // An unknown kernel is an error even with no file to hash.
    for (std::size_t i = 0; i < request.algorithms.size(); ++i)
        executor.context().choice(request.algorithms[i]);
    for (std::size_t i = 0; i < destinations.size(); ++i) {
        destinations[i].expect_signable(algorithms_of(request, destinations, i));
        const Output& output = destinations[i].output();
        if (output.is_file() && names_the_output(request, output) &&
            !is_empty_or_a_list(output.path()))
            throw Failure(output.path() +
                          " is both a file to hash and the output, so it stays as it was");
    }
    Summer summer(executor, request, destinations);
    SumTotals totals = summer.run();
    // A mistyped command must not cost the user a good manifest.
    for (Destination& destination : destinations) {
        const Output& output = destination.output();
        if (output.is_file() && totals.files == 0 &&
            (totals.failures > 0 || request.operands.empty() ||
             names_the_output(request, output)) &&
            status_of(output.path()))
            throw Failure("nothing was hashed, so " + output.path() + " stays as it was");
    }
    totals.kept = summer.commit();
    return totals;
}

}  // namespace fhash
