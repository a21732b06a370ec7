#include "copy/transfer.hpp"

#include "base/path.hpp"
#include "entry/content.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash::copy {
namespace {

/// On any thread.
void plan(Job& job, const Targets& targets, const AlgorithmList& algorithms, Resolver& resolver,
          ReadRequests& requests) {
    job.replicas.resize(targets.size());
    job.writer = std::make_shared<DraftWriter>();
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const Target& target = *targets[i];
        if (!target.takes(job.file.path)) continue;
        Replica& replica = job.replicas[i];
        const Location place = target.place_of(job.file.path);
        if (resolver.status(place)) {
            replica.state = Replica::State::existing;
        } else if (!job.linked_to.empty() && target.has_hard_links()) {
            replica.state = Replica::State::link;
        } else {
            replica.state = Replica::State::draft;
            job.writer->drafts.push_back({i, draft_of(place), target.needs_sync_of_each_file()});
        }
    }
    if (job.file.size >= mib) {
        const auto status = resolver.status(job.file.location);
        job.writer->is_sparse = status && status->allocated < status->size;
    }
    ReadRequest& request = requests.emplace_back(request_for(job.file, algorithms, true));
    if (!job.writer->drafts.empty()) request.sink = job.writer;
}

std::vector<std::uint64_t> keys_of_user_xattrs(const Xattrs& xattrs) {
    std::vector<std::uint64_t> keys;
    for (const auto& [name, value] : xattrs) {
        if (name.starts_with("user.")) keys.push_back(mix(text_key(name), text_key(value)));
    }
    std::ranges::sort(keys);
    return keys;
}

ReadRequest request_to_read_back(const Job& job, const Replica& replica, const Target& target) {
    const Entry& file = job.file;
    const bool is_draft = replica.state == Replica::State::draft;
    const Location place = target.place_of(file.path);
    ReadRequest request{
        .location = is_draft ? draft_of(place) : place,
        .access = is_draft ? Access::walked : Access::listed,
        .algorithms = target.algorithms(),
        .wants_xattrs = !is_draft && !job.user_xattrs.empty() && target.has_user_xattrs(),
        .expected = ExpectedContent::of(checksums_by(target.algorithms(), file.checksums)),
        .must_reach_disk = true};
    if (target.parity() != nullptr && is_draft) target.parity()->attach(request);
    return request;
}

void take_read_back(const Job& job, Replica& replica, const Ticket& read) {
    const Entry& file = job.file;
    const ReadResult& result = read.result;
    replica.status = result.status;
    if (!result.status || result.status->type == FileType::file) replica.error = result.error;
    replica.is_equal =
        result.checksums.match(file.checksums) && result.status && result.status->size == file.size;
    if (replica.is_equal && read.request.wants_xattrs &&
        !std::ranges::includes(keys_of_user_xattrs(result.xattrs), job.user_xattrs))
        replica.error = {0, "is there already, but lacks extended attributes of the source"};
}

/// On any thread. What is lacking after a failure is made with the manifest, or reported then.
void keep_parity(Ticket& read, const Targets& targets) {
    if (!read.request.sink) return;
    for (const auto& target : targets) {
        if (!is_within(read.request.location.path, target->root())) continue;
        Checksums all =
            std::exchange(read.result.checksums,
                          checksums_by(target->outcome().algorithms, read.result.checksums));
        try {
            target->parity()->on_read(read);
        } catch (const Failure&) {
            read.request.sink.reset();
        }
        read.result.checksums = std::move(all);
    }
}

}  // namespace

void write_drafts(Executor& executor, Jobs& jobs, const Targets& targets,
                  const AlgorithmList& algorithms) {
    using Item = std::reference_wrapper<Job>;
    Pipeline<Item, Delivered<Item>> pipeline(
        executor, {.request =
                       [&](Job& job, Workspace& workspace, ReadRequests& requests) {
                           plan(job, targets, algorithms, workspace.resolver, requests);
                       },
                   .conclude =
                       [](Job& job, std::span<Ticket> reads, Delivered<Item>&) {
                           job.status = reads.front().result.status;
                           take_result(job.file, reads.front());
                       },
                   .deliver = [](Delivered<Item>&) {},
                   .on_read =
                       [](Ticket& read) {
                           if (read.request.sink)
                               static_cast<DraftWriter&>(*read.request.sink).finish(read.result);
                       }});
    for (Job& job : jobs) pipeline.add(job);
    pipeline.finish();
    for (Job& job : jobs) {
        for (const DraftWriter::Draft& draft : job.writer->drafts) {
            job.replicas[draft.target].error = draft.error;
            targets[draft.target]->lost_attributes |= draft.lost_attributes;
        }
        job.writer.reset();
        job.user_xattrs = keys_of_user_xattrs(std::exchange(job.file.xattrs, {}));
    }
}

void read_back(ReadContext& disk, Jobs& jobs, const Targets& targets) {
    using Item = std::pair<Job*, std::size_t>;
    Executor executor(disk);
    Pipeline<Item, Delivered<Item>> pipeline(
        executor, {.request =
                       [&](Item& item, Workspace&, ReadRequests& requests) {
                           const auto [job, index] = item;
                           requests.push_back(
                               request_to_read_back(*job, job->replicas[index], *targets[index]));
                       },
                   .conclude =
                       [](Item& item, std::span<Ticket> reads, Delivered<Item>&) {
                           const auto [job, index] = item;
                           take_read_back(*job, job->replicas[index], reads.front());
                       },
                   .deliver = [](Delivered<Item>&) {},
                   .on_read = [&](Ticket& read) { keep_parity(read, targets); }});
    for (Job& job : jobs) {
        for (std::size_t i = 0; i < targets.size() && job.file.error.empty(); ++i) {
            const Replica& replica = job.replicas[i];
            if (!replica.error && (replica.state == Replica::State::draft ||
                                   replica.state == Replica::State::existing))
                pipeline.add({&job, i});
        }
    }
    pipeline.finish();
}

}  // namespace fhash::copy
