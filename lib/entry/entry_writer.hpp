// Writing entries as a manifest or as another tool's checksum list.
#pragma once

#include "entry/entry.hpp"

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

}  // namespace fhash
