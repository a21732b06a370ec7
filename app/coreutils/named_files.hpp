#pragma once

#include <unistd.h>

#include "app/coreutils/gnu_output.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/stream.hpp"

namespace fhash::coreutils {

/// Hashes whatever is named. Regular files share the lanes; anything whose content depends on when
/// it is read waits for its turn, so that the results are those of a program that reads one by one.
template <class Job>
class NamedFiles {
public:
    NamedFiles(const Algorithm& algorithm, GnuOutput& out, std::function<void(const Job&)> deliver)
        : algorithm_(algorithm), out_(out), deliver_(std::move(deliver)) {
        pipeline_.on_tick = [this] { out_.flush(); };
    }

    /// "-" is standard input.
    void hash(std::string name, Job job = {}) {
        FileJob& file = job;
        file.location.path = std::move(name);
        const bool is_input = file.location.path == "-";
        file.source = is_input ? FileJob::Source::standard_input : FileJob::Source::listed;
        file.algorithm = is_input ? nullptr : &algorithm_;  // conclude() reads standard input
        pipeline_.submit(std::move(job));
    }

    /// Delivers `job` in its place among the files, without reading anything.
    void pass(Job job) { pipeline_.submit(std::move(job)); }

    /// Delivers and prints all that is outstanding. More may be submitted afterwards.
    void finish() {
        pipeline_.finish();
        out_.flush();
    }

private:
    /// The pipeline looks at a listed name before it opens it, and opens only regular files.
    bool must_be_read_in_turn(const Job& job) const {
        if (job.source == FileJob::Source::standard_input) return true;
        const auto& status = job.result.status;
        return status && (status->type != FileType::file || (output_ && status->id == output_->id));
    }

    void conclude(Job& job) {
        if (must_be_read_in_turn(job)) {
            out_.flush();
            job.algorithm = &algorithm_;
            hash_stream(context_, job);
            if (job.source == FileJob::Source::standard_input && job.result.error)
                out_.note_input_error(*job.result.error);
        }
        deliver_(job);
    }

    void relay(Severity severity, const std::string& text) {
        if (severity == Severity::error) out_.fail(text);
        if (severity == Severity::warning) out_.say(text);
    }

    const Algorithm& algorithm_;
    GnuOutput& out_;
    std::function<void(const Job&)> deliver_;
    Result<FileStatus> output_ =
        status_of(STDOUT_FILENO);  // among the files in `sha256sum * >SUMS`
    ReadContext context_{
        {}, [this](Severity severity, const std::string& text) { relay(severity, text); }};
    Pipeline<Job> pipeline_{context_, [this](Job& job) { conclude(job); }};
};

}  // namespace fhash::coreutils
