#pragma once

#include <atomic>
#include <memory>

#include "entry/entry_writer.hpp"
#include "fs/output.hpp"
#include "manifest/header.hpp"
#include "text/json_object.hpp"

namespace fhash {

/// A manifest gives names away, and lets a short secret be guessed. So it is no more readable than
/// the most private file or folder that it records.
class ManifestPrivacy {
public:
    ManifestPrivacy(Output& output, const Header& header);
    /// Safe from any thread.
    void note(const Entry& entry);
    void apply() const { output_.restrict_mode(mask_); }

private:
    Output& output_;
    std::uint32_t group_;
    std::atomic<unsigned> mask_{0777};
};

JsonObject scope_to_json(const Scope& scope);

/// Entries must come in order, and with digests of the header's algorithms.
std::unique_ptr<EntryWriter> manifest_writer(Output& output, const Header& header);
/// All that stands before the first entry. The writer begins with that.
void write_header(Output& output, const Header& header);

}  // namespace fhash
