#include "ops/update.hpp"

#include "manifest/manifest_writer.hpp"
#include "ops/accepted.hpp"
#include "ops/merge.hpp"
#include "ops/mount_guard.hpp"
#include "ops/update_plan.hpp"
#include "pipeline/pipeline.hpp"
#include "sign/destination.hpp"

namespace fhash {
namespace {

/// Whether the file could have been written again, after it was hashed, without a new mtime.
bool too_recent_to_trust(Timestamp mtime, Timestamp scan) {
    // Whole seconds suggest a file system that keeps no more; FAT keeps only even ones.
    const double tick = mtime.nanoseconds == 0 ? 2 : 0.05;
    return scan.seconds_since(mtime) <= tick;
}

/// The walk of an update: it sorts out what is unchanged, and hashes the rest into a UpdatePlan.
class UpdateScan {
public:
    UpdateScan(ReadContext& context, const Header& header, Accepted& accepted, UpdatePlan& plan,
               Tally& tally)
        : mounts(header.scope),
          header_(header),
          accepted_(accepted),
          plan_(plan),
          tally_(tally),
          pipeline_(context, [this](Pairing& pairing) {
              pairing.take_result();
              plan_.add(std::move(pairing.recorded), std::move(pairing.found));
          }) {}

    void run(ManifestReader& manifest, TreeScan& scan) {
        Merge merge(manifest, scan);
        while (auto pairing = merge.next()) {
            if (pairing->recorded) mounts.add_recorded(*pairing->recorded);
            if (pairing->found) mounts.add_found(*pairing->found);
            const Entry& entry = pairing->recorded ? *pairing->recorded : *pairing->found;
            if (!accepted_.empty() && !accepted_.covers(entry.path)) {
                if (entry.corrupt) tally_.add({.status = Status::corrupt, .path = entry.path});
            } else if (pairing->hidden) {
                tally_.add({.status = Status::unreadable,
                            .path = entry.path,
                            .type = entry.type,
                            .error = pairing->found->error,
                            .implied = accepted_.empty()});
            } else {
                take(*pairing, scan);
            }
        }
        pipeline_.finish();
    }

    MountGuard mounts;

private:
    void take(Pairing& pairing, TreeScan& scan) {
        std::optional<Entry>& recorded = pairing.recorded;
        std::optional<Entry>& found = pairing.found;
        if (found && found->is_file()) scan.examine(pairing);
        if (found && found->is_file() && !(recorded && stamp_vouches(*recorded, *found))) {
            pairing.read_with(*header_.algorithm);
            return pipeline_.submit(std::move(pairing));
        }
        if (recorded && found) {
            if (found->is_file()) found->digest = recorded->digest;
            Verdict verdict = judge(*recorded, *found);
            if (verdict.status == Status::ok && recorded->mode == found->mode &&
                recorded->uid == found->uid) {
                return tally_.add(std::move(verdict));
            }
        }
        plan_.add(std::move(recorded), std::move(found));
    }

    bool stamp_vouches(const Entry& recorded, const Entry& found) const {
        return accepted_.empty() && !recorded.digest.empty() && !recorded.corrupt &&
               recorded.same_size_and_mtime(found) &&
               !too_recent_to_trust(*found.mtime, header_.created);
    }

    const Header& header_;
    Accepted& accepted_;
    UpdatePlan& plan_;
    Tally& tally_;
    Pipeline<Pairing> pipeline_;
};

/// A manifest that is to be signed must be signed already: else whoever can delete a signature
/// could have anything signed.
void settle_trust(UpdateRequest& request) {
    if (request.key && !has_signature(request.manifest)) {
        throw Untrusted(
            request.manifest + " has no signature to check before signing anew; 'fhash convert " +
            request.manifest + " -o " + request.manifest + " --sign KEY' signs it as it is");
    }
    if (request.key && !request.trust.key) request.trust.key = request.key->public_key();
    if (!request.key && !request.dry_run && has_signature(request.manifest)) {
        throw Untrusted(request.manifest +
                        " is signed; give --sign KEY, or remove its signature first");
    }
}

}  // namespace

UpdateResult update(ReadContext& context, UpdateRequest request, Tally& tally) {
    if (request.manifest == "-" ||
        status_of(request.manifest).or_fail(request.manifest).type != FileType::file) {
        throw Failure(request.manifest + ": only a regular file can be updated");
    }
    settle_trust(request);
    std::optional<Destination> destination;  // before reading, so that the lock covers that too
    if (!request.dry_run) destination.emplace(request.manifest, request.key, context.notify());
    if (destination && !destination->output().is_file())
        throw Failure(request.manifest + " is also standard output");

    Input input = request.trust.open(request.manifest, context.notify());
    if (!looks_like_manifest(input)) {
        throw Failure(request.manifest +
                      ": not a manifest; 'fhash convert' makes one of a checksum list");
    }
    ManifestReader manifest(input);
    Header header = manifest.header();
    request.trust.check_generation(input, header.generation);
    if (destination) destination->expect_signable(*header.algorithm);
    if (header.generation == UINT64_MAX)
        throw Failure(request.manifest + ": its generation cannot rise any further");
    if (!header.scope.shard.is_whole()) {
        throw Failure(request.manifest +
                      ": a shard cannot follow moves; join the shards with 'fhash convert' first");
    }
    if (request.accept.empty()) header.created = creation_time();  // else most of it is not scanned
    ++header.generation;

    const std::string root = existing_root(header, input.location(), request.root);
    OwnFiles own_files;
    own_files.add(request.manifest);
    TreeScan scan(root, header.scope, own_files, context.notify());
    Accepted accepted(request.accept, root);
    UpdatePlan plan(accepted.empty());
    UpdateScan survey(context, manifest.header(), accepted, plan, tally);
    survey.run(manifest, scan);
    accepted.expect_all_used();

    std::vector<Verdict> verdicts = plan.settle();
    for (const Verdict& verdict : verdicts) {
        if (verdict.status == Status::missing)
            survey.mounts.add_lost({.path = verdict.path, .type = verdict.type});
    }
    if (accepted.empty()) survey.mounts.expect_mounted(root);

    if (destination) {
        ManifestReader again(input);
        plan.write(again, *manifest_writer(destination->output(), header));
        destination->commit();
    }
    for (Verdict& verdict : verdicts) tally.add(std::move(verdict));
    return {root, header.generation};
}

}  // namespace fhash
