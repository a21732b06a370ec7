#include "baseline/parity_keeper.hpp"

#include "base/path.hpp"
#include "manifest/manifest_reader.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/read_now.hpp"

namespace fhash {
namespace {

parity::Draft* parity_made_for(const Ticket& read) {
    const ReadResult& result = read.result;
    if (!read.request.sink || result.error || !result.status) return nullptr;
    return static_cast<parity::Encoder&>(*read.request.sink).result(result.status->size);
}

std::uint32_t owner_of(const Ticket& read) { return read.result.status.value_or(FileStatus()).uid; }

void for_each_protected(Executor& executor, const std::string& path,
                        const std::function<void(Entry)>& take) {
    Input input(path);
    ManifestReader manifest(input, &executor);
    while (auto entry = manifest.next()) {
        if (gets_parity(*entry, manifest.header().scope.rules)) take(std::move(*entry));
    }
}

}  // namespace

parity::Store::OfManifest identify_manifest(ReadContext& context, const std::string& path,
                                            ParityShare share, std::shared_ptr<WindowSink> sink) {
    const ReadResult read =
        read_now(context, {.location = {path}, .algorithms = sha256(), .sink = std::move(sink)});
    if (read.error) throw Failure(path, *read.error);
    return {read.checksums[0].digest, read.status.value_or(FileStatus()).size, share};
}

ParityKeeper::ParityKeeper(Executor& executor, BaselineFolder folder, ParityShare share, bool audit)
    : executor_(executor),
      folder_(std::move(folder)),
      share_(share),
      store_(executor.context(), folder_[BaselineFolder::Part::parity], audit) {}

void ParityKeeper::create() {
    if (!store_.exists()) folder_.shared().create();
    store_.create();
}

void ParityKeeper::attach(ReadRequest& request) {
    if (share_ && !request.is_stream() && !request.prefix)
        request.sink = std::make_shared<parity::Encoder>(store_.folder(), share_, budget_);
}

void ParityKeeper::on_read(Ticket& read) {
    if (parity::Draft* draft = parity_made_for(read))
        store_.add(parity_label(read.result.checksums, share_), *draft, owner_of(read));
    read.request.sink.reset();
}

Entries ParityKeeper::make_for(Entries files, bool replaces) {
    Entries failed;
    Pipeline<Entry, Delivered<Entry>> pipeline(
        executor_,
        {.request =
             [&](Entry& file, Workspace&, ReadRequests& requests) {
                 attach(requests.emplace_back(ReadRequest{
                     .location = file.location, .algorithms = file.checksums.algorithms()}));
             },
         .conclude =
             [&](Entry& file, std::span<Ticket> reads, Delivered<Entry>& out) {
                 parity::Draft* const draft = parity_made_for(reads[0]);
                 if (!reads[0].result.checksums.match(file.checksums))
                     return out.push_back(std::move(file));
                 if (draft != nullptr)
                     store_.add(parity_label(file.checksums, share_), *draft, owner_of(reads[0]),
                                replaces);
             },
         .deliver =
             [&](Delivered<Entry>& some) {
                 failed.insert(failed.end(), some.begin(), some.end());
             }});
    // So many at a time that no encoder is refused its memory.
    std::uint64_t memory = 0;
    for (Entry& file : files) {
        const std::uint64_t more = parity::Encoder::memory_for(file.size.value_or(0), share_);
        if ((memory += more) > parity::MemoryBudget::size) {
            pipeline.finish();
            memory = more;
        }
        pipeline.add(std::move(file));
    }
    pipeline.finish();
    return failed;
}

void ParityKeeper::complete(const std::string& file, const std::string& root) {
    if (!share_) return;
    Entries lacking;
    const auto make_lacking = [&] {
        for (const Entry& entry : make_for(std::exchange(lacking, {}), false))
            executor_.context().notify()(
                Severity::warning, entry.location.path + ": does not verify, so it gets no parity");
    };
    for_each_protected(executor_, file, [&](Entry entry) {
        if (entry.corrupt || has(entry.checksums, entry.size)) return;
        entry.location = {join_path(root, entry.path)};
        lacking.push_back(std::move(entry));
        if (lacking.size() == 32 * batch_size) make_lacking();
    });
    const std::string history = folder_[BaselineFolder::Part::history];
    for (const HistoryFile& link : HistoryFile::all_in(history)) {
        if (Entry entry = link.entry(history); !has(entry.checksums))
            lacking.push_back(std::move(entry));
    }
    make_lacking();
    cover(file);
}

void ParityKeeper::cover(const std::string& file) {
    const auto encoder = std::make_shared<parity::Encoder>(store_.folder(), share_, budget_);
    const parity::Store::OfManifest manifest =
        identify_manifest(executor_.context(), file, share_, encoder);
    current_ = manifest.name();
    const bool is_covered = [&] {
        auto record = store_.open(manifest);
        return record && record->is_intact();
    }();
    if (parity::Draft* draft = is_covered ? nullptr : encoder->result(manifest.size))
        draft->store_as(current_, {status_of(file).or_fail(file).uid});
    store_.commit();
}

bool ParityKeeper::awaits_signature() const {
    const auto generation_of = [](const std::string& path) {
        Input input(path);
        return ManifestReader(input).header().generation;
    };
    try {
        return folder_.is_of_draft() ||
               generation_of(folder_.draft()) > generation_of(folder_.manifest());
    } catch (const Failure&) {
        return begins_like_manifest(folder_.draft());
    }
}

void ParityKeeper::reclaim_manifests() const {
    if (share_ && !awaits_signature()) store_.remove_other_manifests(current_);
}

void ParityKeeper::reclaim() {
    if (awaits_signature()) return;
    if (!share_) return store_.reclaim("");
    Baseline baseline(executor_, folder_.manifest(), std::make_shared<Input>(folder_.manifest()));
    mark_needed_parity(baseline, store_) ? store_.reclaim(current_) : reclaim_manifests();
}

}  // namespace fhash
