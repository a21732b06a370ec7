#include "sign/trust.hpp"

#include "base/text.hpp"
#include "fs/output.hpp"
#include "sign/signature.hpp"
#include "text/lines.hpp"

namespace fhash {

namespace {

/// Changes whenever the file or its signature is replaced.
std::vector<std::pair<FileId, Timestamp>> versions_of(const std::string& path) {
    std::vector<std::pair<FileId, Timestamp>> versions;
    for (const std::string& name : {path, signature_path(path, signature_suffix)}) {
        if (const auto status = status_of(name)) versions.emplace_back(status->id, status->ctime);
    }
    return versions;
}

}  // namespace

Input Trust::open(const std::string& path, const Notify& notify) const {
    if (key && path == "-") throw Untrusted("standard input has no signature beside it");
    if (!key) {
        Input input(path);
        if (path != "-" && has_signature(path))
            notify(Severity::note, path + " is signed, but without --pubkey that is not checked");
        return input;
    }
    // The file and its signature are two reads, and an update may come between them.
    constexpr int most_tries = 5;
    for (int tries = 1;; ++tries) {
        const auto versions = versions_of(path);
        Input input(path);
        try {
            check_signature(input, path, *key);
            return input;
        } catch (const Untrusted&) {
            if (tries == most_tries || input.location().empty() || versions_of(path) == versions)
                throw;
        }
    }
}

void Trust::check_generation(const Input& input, std::optional<std::uint64_t> generation) const {
    if (!min_generation) return;
    if (!generation) throw Untrusted(input.name() + ": a checksum list has no generation");
    if (*generation < *min_generation) {
        throw Untrusted(
            input.name() + ": generation " + std::to_string(*generation) +
            " is older than the required " + std::to_string(*min_generation) +
            (generation_file.empty() ? "" : ", which " + generation_file + " has seen"));
    }
    remember_generation(*generation);
}

void Trust::remember_generation(std::uint64_t generation) const {
    if (generation_file.empty() || generation <= remembered_generation(generation_file)) return;
    Output output(generation_file);
    output.write(std::to_string(generation) + '\n');
    output.commit();
}

std::uint64_t remembered_generation(const std::string& path) {
    const auto status = status_of(path);
    if (!status && status.error().is_absence()) return 0;
    constexpr std::size_t longest = 64;
    if (!status) throw Failure(path, status.error());
    if (status->type == FileType::file && status->size <= longest) {
        std::string text;
        for (const std::string& line : read_lines(path, '\n')) text += line + ' ';
        if (const auto number = parse_number<std::uint64_t>(trimmed(text))) return *number;
    }
    throw Failure("--min-generation " + path + ": does not hold a number");
}

}  // namespace fhash
