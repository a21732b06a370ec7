#include "ops/sum.hpp"

#include <unistd.h>

#include <algorithm>

#include "lists/list_reader.hpp"
#include "lists/list_writer.hpp"
#include "manifest/manifest_reader.hpp"
#include "manifest/manifest_writer.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/stream.hpp"
#include "walk/operands.hpp"
#include "walk/tree_scan.hpp"

namespace fhash {
namespace {

class Summer {
public:
    Summer(ReadContext& context, const SumRequest& request, Output& output)
        : context_(context), request_(request), output_(output), location_(output.location()) {
        own_files_.add(output.is_file() ? output.path() : location_);
        // Without /proc, a file that the shell redirected us to is known only by its inode.
        const auto standard_output = status_of(STDOUT_FILENO);
        if (!output.is_file() && standard_output && standard_output->type == FileType::file)
            redirected_to_ = standard_output->id;
    }

    void write_list() {
        writer_ =
            list_writer(output_, request_.format, *request_.algorithm, request_.nul_terminated);
        Pipeline<> pipeline(context_, [&](FileJob& job) { add_line(job); });
        Walker walker(request_.walk, own_files_, context_.notify());
        for (const std::string& operand : request_.operands) {
            if (operand == "-") {
                if (request_.shard.holds(operand)) pipeline.submit(standard_input());
                continue;
            }
            walker.begin({operand});
            const std::size_t prefix_size = operand.size() + (operand.ends_with('/') ? 0 : 1);
            while (auto entry = walker.next()) {
                const bool is_stream = entry->is_start && entry->type != FileType::file &&
                                       entry->type != FileType::dir;
                const auto relative = std::string_view(entry->location.path)
                                          .substr(entry->is_start ? 0 : prefix_size);
                const bool wanted =
                    (entry->type == FileType::file || is_stream) && request_.shard.holds(relative);
                if (!wanted && !entry->error) continue;

                FileJob job;
                job.location = std::move(entry->location);
                job.source = is_stream ? FileJob::Source::stream : FileJob::Source::found;
                job.algorithm = entry->error ? nullptr : request_.algorithm;
                job.result.error = std::move(entry->error);
                pipeline.submit(std::move(job));
            }
        }
        pipeline.finish();
    }

    void write_manifest() {
        Header header{
            .algorithm = request_.algorithm,
            .created = creation_time(),
            .scope = {.walk = request_.walk, .xattrs = request_.xattrs, .shard = request_.shard}};
        if (std::find(request_.operands.begin(), request_.operands.end(), "-") !=
            request_.operands.end()) {
            return write_manifest_of_standard_input(header);
        }
        const std::string root = place_operands(request_.operands, header.scope,
                                                [&](Severity severity, const std::string& text) {
                                                    ++totals.failures;
                                                    context_.notify()(severity, text);
                                                });
        header.root = root_to_record(root, header.scope, location_);
        writer_ = manifest_writer(output_, header);

        Pipeline<ScanJob> pipeline(context_, [&](ScanJob& job) { add_entry(job); });
        TreeScan scan(root, header.scope, own_files_, context_.notify(), true);
        for (ScanJob job; scan.next(job); job = {}) {
            if (job.found && request_.shard.holds(job.found->path)) {
                job.read_with(*request_.algorithm);
            } else if (job.result.error) {
                job.found.reset();  // another shard's entry, but it may hide files of ours
            } else {
                continue;
            }
            pipeline.submit(std::move(job));
        }
        pipeline.finish();
        writer_->finish();
    }

    SumTotals totals;

private:
    FileJob standard_input() const {
        FileJob job;
        job.location = {"-"};
        job.source = FileJob::Source::standard_input;
        job.algorithm = request_.algorithm;
        return job;
    }

    void write_manifest_of_standard_input(Header header) {
        if (request_.operands.size() > 1)
            throw Failure("a manifest holds either files or standard input, not both");
        header.root = real_path(".").or_fail("the current folder");
        header.scope.paths = {"-"};
        writer_ = manifest_writer(output_, header);
        ScanJob job;
        static_cast<FileJob&>(job) = standard_input();
        job.found = Entry{.path = "-"};
        hash_stream(context_, job);
        add_entry(job);
        writer_->finish();
    }

    bool is_our_output(const FileJob& job) const {
        return job.result.status && job.result.status->id == redirected_to_ &&
               job.source == FileJob::Source::found;
    }

    void add_line(FileJob& job) {
        if (is_our_output(job)) return;
        if (job.result.error) return report(job.location.path, job.result.error->message);
        line_.path = std::move(job.location.path);
        line_.size = job.result.status->size;
        line_.algorithm = job.algorithm;
        line_.digest = job.result.digest;
        write(line_);
    }

    void add_entry(ScanJob& job) {
        if (is_our_output(job)) return;
        job.take_result();
        if (!job.found) return report(job.location.path, job.result.error->message);
        if (!job.found->error.empty()) report(job.location.path, job.found->error);
        write(*job.found);
    }

    void write(const Entry& entry) {
        if (const auto error = writer_->add(entry)) return report(entry.path, error->message);
        if (entry.digest.empty()) return;
        ++totals.files;
        totals.bytes += *entry.size;
    }

    void report(const std::string& path, const std::string& problem) {
        ++totals.failures;
        context_.notify()(Severity::error, path + ": " + problem);
    }

    ReadContext& context_;
    const SumRequest& request_;
    Output& output_;
    std::string location_;
    OwnFiles own_files_;
    std::optional<FileId> redirected_to_;
    std::unique_ptr<EntryWriter> writer_;
    Entry line_;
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

SumTotals sum(ReadContext& context, const SumRequest& request, Destination& destination) {
    destination.expect_signable(*request.algorithm);
    context.choice(*request.algorithm);  // an unknown kernel is an error even with no file to hash
    Output& output = destination.output();
    if (output.is_file() && names_the_output(request, output) &&
        !is_empty_or_a_list(output.path())) {
        throw Failure(output.path() +
                      " is both a file to hash and the output, so it stays as it was");
    }
    Summer summer(context, request, output);
    if (request.format == Format::json) {
        summer.write_manifest();
    } else {
        summer.write_list();
    }
    // A mistyped command must not cost the user a good manifest.
    const SumTotals& totals = summer.totals;
    if (output.is_file() && totals.files == 0 &&
        (totals.failures > 0 || request.operands.empty() || names_the_output(request, output)) &&
        status_of(output.path())) {
        throw Failure("nothing was hashed, so " + output.path() + " stays as it was");
    }
    destination.commit();
    return totals;
}

}  // namespace fhash
