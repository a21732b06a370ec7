#include "base/path.hpp"
#include "baseline/folder.hpp"
#include "manifest/manifest_reader.hpp"
#include "parity/store.hpp"
#include "pipeline/read_now.hpp"
#include "repair/file_repair.hpp"
#include "sign/signature.hpp"

namespace fhash {
namespace {

using Version = parity::Store::OfManifest;

struct Reading {
    bool is_sound = false;
    std::optional<Header> header;
};

Reading try_to_read(Executor& executor, const std::string& path, const Trust& trust) {
    Reading reading;
    try {
        Input input = trust.open(path, say_nothing);
        ManifestReader manifest(input, &executor);
        if (!manifest.header_error().empty()) return reading;
        reading.header = manifest.header();
        while (manifest.next()) {
        }
        reading.is_sound = true;
    } catch (const Failure& failure) {
        if (failure.code() == EACCES) throw;
    }
    return reading;
}

/// The parity leads to an older manifest, or one from before an edit.
class NotThisManifest : public Failure {
public:
    NotThisManifest() : Failure("") {}
};

}  // namespace

std::optional<Verdict> repair_manifest(Executor& executor, const RepairRequest& request,
                                       const std::string& damaged_folder) {
    ReadContext& context = executor.context();
    const std::string folder = BaselineFolder(request.manifest)[BaselineFolder::Part::parity];
    if (!parity::is_supported() || !status_of(folder)) return std::nullopt;
    const parity::Store store(context, folder, false);
    const std::string path = real_path(request.manifest).or_fail(request.manifest);
    const ReadResult now = read_now(context, {.location = {path}, .algorithms = sha256()});
    const auto is_as_covered = [&](const auto& covered) {
        return !now.error && covered.digest == now.checksums[0].digest;
    };
    if (std::any_of(store.manifests().begin(), store.manifests().end(), is_as_covered))
        return std::nullopt;
    const Reading reading = try_to_read(executor, path, request.trust);
    if (reading.is_sound && request.trust.key) return std::nullopt;

    Entry found{.path = std::string(base_name(path))};
    found.set_status(status_of(path).or_fail(path));
    const auto approve = [&](const std::string& rebuilt) {
        Input input(rebuilt);
        if (request.trust.key) check_signature(input, path, *request.trust.key);
        const Header header = ManifestReader(input).header();
        request.trust.check_generation(input, header.generation);
        if (reading.header && header.generation != reading.header->generation)
            throw NotThisManifest();
    };
    const auto rebuild = [&](const Version& version, bool dry_run) {
        const Entry wanted{.size = version.size, .checksums = {sha256(), version.digest}};
        try {
            return repair_file(executor,
                               {.recorded = wanted,
                                .names = {{path}},
                                .found = &found,
                                .parity = store.open(version),
                                .keep_as = join_path(damaged_folder, found.path),
                                .approve = approve},
                               dry_run);
        } catch (const NotThisManifest&) {
            return Damage();
        } catch (const Untrusted&) {
            return Damage();
        }
    };

    // `update -o` and a killed run leave the parity of another version beside this one's.
    std::vector<Version> versions = store.manifests();
    const auto is_as_long = [&](const Version& version) { return version.size == found.size; };
    // A flip may leave it readable, but never of another size.
    if (reading.is_sound || std::any_of(versions.begin(), versions.end(), is_as_long))
        std::erase_if(versions, std::not_fn(is_as_long));
    // Nothing tells the versions apart then, and the one that can be rebuilt may be the wrong one.
    const bool is_unclear = !reading.header && !request.trust.key;
    if (versions.size() > 1 && !is_unclear)
        std::erase_if(versions, [&](const Version& version) {
            return !rebuild(version, true).is_repairable;
        });
    if (versions.size() > 1)
        throw Failure(request.manifest + " is damaged, and " + folder + " has the parity of " +
                      std::to_string(versions.size()) +
                      " versions of it; move away all files 'manifest-*' but the one to rebuild");
    if (versions.empty()) return std::nullopt;
    const Damage damage = rebuild(versions.front(), request.dry_run);
    if (!damage.is_repairable) return std::nullopt;
    Verdict verdict{.status = Status::repaired, .damage = std::make_shared<const Damage>(damage)};
    verdict.after = found;
    return verdict;
}

}  // namespace fhash
