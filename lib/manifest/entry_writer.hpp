// Writing entries as a manifest or as another tool's checksum list.
#pragma once

#include <memory>

#include "fs/output.hpp"
#include "manifest/entry.hpp"
#include "manifest/header.hpp"

namespace fhash {

enum class Format { gnu, bsd, json, hashdeep };

class EntryWriter {
public:
    virtual ~EntryWriter() = default;

    /// An error if the format cannot hold this entry; the writer can go on with the next.
    [[nodiscard]] virtual std::optional<Error> add(const Entry& entry) = 0;
    /// Completes the text. The caller commits the Output.
    virtual void finish() {}
};

/// Entries must come in order, and with digests of the header's algorithm.
std::unique_ptr<EntryWriter> manifest_writer(Output& output, const Header& header);

/// For any format but json. Only files that have a digest get a line. With `nul_terminated`, lines
/// end in NUL and names are not escaped. hashdeep's heading names `algorithm`.
std::unique_ptr<EntryWriter> list_writer(Output& output, Format format, const Algorithm& algorithm,
                                         bool nul_terminated);

}  // namespace fhash
