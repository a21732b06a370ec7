#include "ops/list_verifier.hpp"

#include "lists/list_reader.hpp"

namespace fhash {
namespace {

Verdict judge_result(const Listed& file, const Checksum& checksum, const FileResult& result) {
    if (result.error && result.error->is_absence())
        return {.status = Status::missing, .path = file.path};
    Entry found{.path = file.path, .digest = result.digest};
    if (result.error) {
        found.error = result.error->message;
        if (result.status) found.type = result.status->type;
    } else if (result.status) {
        found.size = result.status->size;
    }
    return judge(file.entry(checksum), found);
}

}  // namespace

ListVerifier::ListVerifier(ReadContext& context, Tally& tally, Shard shard)
    : context_(context),
      tally_(tally),
      shard_(shard),
      pipeline_(context, [this](Job& job) { deliver(job); }) {}

void ListVerifier::check_list(Input& input, const std::string& path, const ListOptions& options,
                              std::set<std::string>& folders) {
    ListRoot root(input, path, options, notify());
    ListReader reader(input, options.algorithm, notify());
    begin(input.name());
    std::optional<bool> was_elsewhere;
    while (auto file = reader.next()) {
        const bool elsewhere = root.is_elsewhere(file->path);
        if (std::exchange(was_elsewhere, elsewhere) != elsewhere)
            folders.insert(elsewhere ? "/" : root.folder());
        Location location{root.place_of(file->path)};
        const bool is_standard_input =
            file->path == "-" && path != "-" && !status_of(location.path);
        check(std::move(*file), std::move(location),
              is_standard_input ? FileJob::Source::standard_input : FileJob::Source::listed);
        if (stopped()) return;
    }
    end();
}

void ListVerifier::begin(std::string name) {
    has_other_shards_ = false;
    in_turn([this, name = std::move(name)] {
        current_ = {.name = name};
        tally_.begin_input();
    });
}

void ListVerifier::check(Listed file, Location location, FileJob::Source source) {
    if (!shard_.holds(file.path)) {
        has_other_shards_ = true;
        return;
    }
    const auto job_for = [&](const Checksum& checksum, Location place) {
        Job job;
        job.location = std::move(place);
        job.algorithm = checksum.algorithm;
        job.source = source;
        return job;
    };
    for (std::size_t i = 0; i + 1 < file.checksums.size(); ++i)
        pipeline_.submit(job_for(file.checksums[i], location));
    Job last = job_for(file.checksums.back(), std::move(location));
    last.file = std::move(file);
    pipeline_.submit(std::move(last));
}

void ListVerifier::add(Verdict verdict) {
    // A folder that cannot be read may hide new files of any shard.
    if (verdict.status == Status::unreadable || shard_.holds(verdict.path))
        in_turn([this, verdict = std::move(verdict)] { tally_.add(verdict); });
}

void ListVerifier::end() {
    in_turn([this, has_other_shards = has_other_shards_] {
        if (current_.failed_guess != nullptr && !current_.matched) {
            notify()(Severity::warning,
                     current_.name + ": no file matches. Its digests were taken for " +
                         std::string(current_.failed_guess->name) + "; -a names another algorithm");
        }
        demand_something_verified(tally_, current_.name, has_other_shards, notify());
    });
}

void ListVerifier::in_turn(std::function<void()> action) {
    Job job;
    job.action = std::move(action);
    pipeline_.submit(std::move(job));
}

void ListVerifier::deliver(Job& job) {
    if (job.action) {
        job.action();
    } else {
        current_.results.push_back(std::move(job.result));
        if (job.file) conclude(*job.file);
    }
    if (tally_.should_stop()) pipeline_.stop();
}

void ListVerifier::conclude(const Listed& file) {
    Verdict verdict;
    for (std::size_t i = 0; i < file.checksums.size() && verdict.status == Status::ok; ++i)
        verdict = judge_result(file, file.checksums[i], current_.results[i]);
    current_.results.clear();

    if (file.may_be_cut && (verdict.status == Status::missing || verdict.type == FileType::dir))
        return notify()(Severity::error, cut_short(current_.name, file));
    if (verdict.status == Status::ok) current_.matched = true;
    if (verdict.status == Status::modified && verdict.changes.empty() && file.guessed)
        current_.failed_guess = file.checksums[0].algorithm;
    tally_.add(std::move(verdict));
}

void demand_something_verified(const Tally& tally, const std::string& name, bool has_other_shards,
                               const Notify& notify) {
    if (tally.verified_something() || tally.input_has_findings()) return;
    if (has_other_shards && !tally.input_has_absent_files()) return;
    notify(Severity::error, name + ": nothing was verified");
}

}  // namespace fhash
