#include "baseline/recording.hpp"

#include "manifest/header.hpp"

namespace fhash {

void Recording::keep_journal(const std::string& output, const AlgorithmList& algorithms,
                             bool is_signed, OwnFiles& own_files, const Notify& notify) {
    const std::string path = beside_manifest(output, journal_suffix);
    journal_ = std::make_unique<Journal>(path, algorithms, is_signed, notify);
    own_files.add(path);
}

void Recording::keep_parity(Executor& executor, const std::string& manifest, ParityShare share,
                            OwnFiles& own_files) {
    parity_ = std::make_unique<ParityKeeper>(executor, manifest, share);
    makes_parity_ = static_cast<bool>(share);
    if (share) parity_->store().create();
    own_files.add_folder(parity_->store().folder());
}

void Recording::attach(ReadRequest& request) const {
    if (parity_) parity_->attach(request);
}

void Recording::on_read(Ticket& read) const {
    if (parity_) parity_->on_read(read);
    const ReadResult& result = read.result;
    if (journal_ && result.status && !result.error && !read.request.is_stream())
        journal_->add(read.request.location.path, *result.status, result.checksums);
}

void Recording::complete(const std::string& file, const std::string& root) const {
    if (parity_) parity_->complete(file, root);
}

void Recording::finish(const std::string& manifest, Reclaim reclaim) const {
    if (journal_) journal_->remove();
    if (parity_ && reclaim == Reclaim::all) parity_->reclaim(manifest);
    if (parity_ && reclaim == Reclaim::manifests) parity_->reclaim_manifests();
}

}  // namespace fhash
