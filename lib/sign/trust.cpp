#include "sign/trust.hpp"

#include "sign/signature.hpp"

namespace fhash {

Input Trust::open(const std::string& path, const Notify& notify) const {
    if (key && path == "-") throw Untrusted("standard input has no signature beside it");
    Input input(path);
    if (key) {
        check_signature(input, path, *key);
    } else if (path != "-" && has_signature(path)) {
        notify(Severity::note, path + " is signed, but without --pubkey that is not checked");
    }
    return input;
}

void Trust::check_generation(const Input& input, std::optional<std::uint64_t> generation) const {
    if (!min_generation) return;
    if (!generation) throw Untrusted(input.name() + ": a checksum list has no generation");
    if (*generation < *min_generation) {
        throw Untrusted(input.name() + ": generation " + std::to_string(*generation) +
                        " is older than the required " + std::to_string(*min_generation));
    }
}

}  // namespace fhash
