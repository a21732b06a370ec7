#include "ops/update.hpp"

#include "manifest/manifest_writer.hpp"
#include "ops/manifest_check.hpp"
#include "ops/mount_guard.hpp"
#include "ops/named_paths.hpp"
#include "ops/next_manifest.hpp"
#include "sign/destination.hpp"

namespace fhash {
namespace {

/// Whether the file could have been written again, after it was hashed, without a new mtime.
bool too_recent_to_trust(Timestamp mtime, Timestamp scan) {
    // Whole seconds suggest a file system that keeps no more; FAT keeps only even ones.
    const double tick = mtime.nanoseconds == 0 ? 2 : 0.05;
    return scan.seconds_since(mtime) <= tick;
}

/// The recorded content, if nothing shows that the file has been written.
Checksums unchanged_content(const Entry* recorded, const Entry& found, Timestamp last_scan) {
    const bool unchanged = recorded != nullptr && !recorded->corrupt &&
                           recorded->same_size_and_mtime(found) &&
                           !too_recent_to_trust(found.mtime.value_or(last_scan), last_scan);
    return unchanged ? recorded->checksums : Checksums();
}

/// The files that are marked corrupt stay a finding, also when they are not among the accepted.
void report_other_damage(ManifestReader& manifest, const Selection& accepted, Tally& tally) {
    manifest.scan_records([&](const Entry& entry) {
        if (entry.corrupt && !accepted.covers(entry.path)) tally.add(judge({entry, entry}, {}));
    });
}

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

UpdateResult update(Executor& executor, UpdateRequest request, Tally& tally) {
    const Notify& notify = executor.context().notify();
    if (request.manifest == "-" ||
        status_of(request.manifest).or_fail(request.manifest).type != FileType::file) {
        throw Failure(request.manifest + ": only a regular file can be updated");
    }
    settle_trust(request);
    std::optional<Destination> destination;  // before reading, so that the lock covers that too
    if (!request.dry_run) destination.emplace(request.manifest, request.key, notify);
    if (destination && !destination->output().is_file())
        throw Failure(request.manifest + " is also standard output");

    Input input = request.trust.open(request.manifest, notify);
    if (!looks_like_manifest(input)) {
        throw Failure(request.manifest +
                      ": not a manifest; 'fhash convert' makes one of a checksum list");
    }
    ManifestReader manifest(input, &executor);
    Header header = manifest.header();
    request.trust.check_generation(input, header.generation);
    if (destination) destination->expect_signable(header.algorithms);
    if (header.generation == UINT64_MAX)
        throw Failure(request.manifest + ": its generation cannot rise any further");
    if (!header.scope.shard.is_whole()) {
        throw Failure(request.manifest +
                      ": a shard cannot follow moves; join the shards with 'fhash convert' first");
    }
    ManifestCheck check{input, header, existing_root(header, input.location(), request.root)};
    check.own_files.add(request.manifest);
    NamedPaths accepted("--accept", request.accept);
    check.selection.paths = accepted.resolve(check.root);
    if (accepted.empty()) header.created = creation_time();  // else most of it is not scanned
    ++header.generation;

    Comparison::Options options = check.options();
    options.reads_new_files = true;
    options.holds = UpdatePlan::changes_record;
    if (accepted.empty()) {
        options.recall = [&](const Entry* recorded, const Entry& found) {
            return unchanged_content(recorded, found, check.header.created);
        };
    } else {
        options.observe = [&](const Verdict& verdict) { accepted.notice(verdict.subject().path); };
    }
    Comparison comparison(executor, std::move(options), tally);
    check.compare(comparison, manifest, executor, notify);
    accepted.expect_all_used();

    const MoveTracer& verdicts = comparison.trace_moves();
    UpdatePlan plan(!accepted.empty());
    MountGuard mounts(header.scope);
    for (std::size_t i = 0; i < verdicts.verdict_count(); ++i) plan.survey(verdicts.verdict(i));
    if (accepted.empty()) {
        for (std::size_t i = 0; i < verdicts.verdict_count(); ++i)
            mounts.add(plan.decide(verdicts.verdict(i)).report);
        if (mounts.has_losses())
            manifest.scan_records([&](const Entry& entry) { mounts.add_recorded(entry); });
        mounts.expect_mounted(check.root);
    } else {
        report_other_damage(manifest, check.selection, tally);
    }

    if (destination) {
        ManifestReader old(input, &executor);
        write_next_manifest(executor, old, verdicts, plan,
                            *manifest_writer(destination->output(), header));
        destination->commit();
    }
    for (std::size_t i = 0; i < verdicts.verdict_count(); ++i)
        tally.add(plan.decide(verdicts.verdict(i)).report);
    return {check.root, header.generation};
}

}  // namespace fhash
