#include "record/recording.hpp"

namespace fhash {

void Recording::keep_journal(const BaselineFolder& folder, const AlgorithmList& algorithms,
                             bool is_signed, const Notify& notify) {
    journal_folder_.emplace(folder).create();
    journal_ = std::make_unique<Journal>(folder[BaselineFolder::Part::journal], algorithms,
                                         is_signed, notify);
}

void Recording::foresee_parity(Executor& executor, const BaselineFolder& folder,
                               ParityShare share) {
    parity_ = std::make_unique<ParityKeeper>(executor, folder, share);
    wants_parity_ = static_cast<bool>(share);
}

void Recording::keep_parity(Executor& executor, const BaselineFolder& folder, ParityShare share) {
    foresee_parity(executor, folder, share);
    makes_parity_ = wants_parity_;
    if (share) parity_->create();
}

void Recording::attach(const Entry& file, ReadRequest& request) const {
    if (makes_parity_ && !is_damaged(file)) parity_->attach(request);
}

void Recording::on_read(Ticket& read) const {
    if (parity_) parity_->on_read(read);
    const ReadResult& result = read.result;
    if (journal_ && result.status && !result.error && !read.request.is_stream())
        journal_->add(read.request.location.path, *result.status, result.checksums);
}

void Recording::commit(Destination& destination, const std::string& root, Reclaim reclaim,
                       DamageRecord* settled) const {
    Output& output = destination.output();
    output.flush();
    if (parity_) parity_->complete(output.temporary_path(), root);
    destination.commit();
    if (!output.is_file()) return;
    if (settled != nullptr) settled->save();
    if (parity_ && reclaim == Reclaim::all) parity_->reclaim();
    if (parity_ && reclaim == Reclaim::manifests) parity_->reclaim_manifests();
    const BaselineFolder folder(output.path());
    folder.remove_if_empty();
    if (status_of(folder.path())) folder.create();  // the manifest may have fewer readers now
}

void Recording::keep(const std::string& path, const std::string& root) const {
    if (!parity_) return;
    parity_->complete(path, root);
    parity_->reclaim();
}

void Recording::finish() const {
    if (!journal_ || !journal_folder_) return;
    journal_->remove();
    journal_folder_->remove_if_empty();
}

}  // namespace fhash
