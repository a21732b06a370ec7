// Writing entries as a manifest or as another tool's checksum list.
#pragma once

#include "entry/entry.hpp"

namespace fhash {

enum class Format { gnu, bsd, json, hashdeep, sfv, bagit, mhl };

/// Some neighbouring entries, as a writer has formatted them.
struct EntryText {
    std::string text;
    std::uint64_t count = 0;
    /// Order keys, where the format has an order.
    std::string first;
    std::string last;

    std::size_t memory() const { return text.capacity(); }
};

class EntryWriter {
public:
    virtual ~EntryWriter() = default;

    /// Safe from any thread. An error if the format cannot hold this entry; `out` is then as it
    /// was.
    [[nodiscard]] virtual std::optional<Error> format(const Entry& entry, EntryText& out) const = 0;
    virtual void write(const EntryText& text) = 0;
    /// Completes the text. The caller commits the Output.
    virtual void finish() {}

    [[nodiscard]] std::optional<Error> add(const Entry& entry) {
        EntryText text;
        auto error = format(entry, text);
        write(text);
        return error;
    }
};

}  // namespace fhash
