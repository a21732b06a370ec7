#include "lists/list_writer.hpp"

#include <cctype>

#include "base/text.hpp"
#include "lists/algorithm_names.hpp"
#include "lists/etag.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash {
namespace {

class LineWriter : public EntryWriter {
public:
    LineWriter(Output& output, const AlgorithmList& algorithms)
        : output_(output), algorithms_(algorithms) {}

    void write(const EntryText& text) override { output_.write(text.text); }

protected:
    Output& output_;
    AlgorithmList algorithms_;
};

/// The lines of sha256sum, with or without --tag.
class SumWriter final : public LineWriter {
public:
    SumWriter(Output& output, const AlgorithmList& algorithms, bool tagged, bool nul_terminated)
        : LineWriter(output, algorithms), tagged_(tagged), nul_terminated_(nul_terminated) {}

    std::optional<Error> format(const Entry& entry, EntryText& out) const override {
        std::string escaped;
        if (output_.is_terminal()) {
            escaped = printable(entry.path);
        } else if (!nul_terminated_ && needs_gnu_escapes(entry.path)) {
            escaped = gnu_escaped(entry.path);
        }
        const std::string& name = escaped.empty() ? entry.path : escaped;
        std::string& text = out.text;
        for (std::size_t i = 0; i < entry.checksums.size(); ++i) {
            const Algorithm* const algorithm = entry.checksums[i].algorithm;
            if (!algorithms_.contains(*algorithm)) continue;
            if (name.size() != entry.path.size()) text += '\\';
            // Without their tags, those would pass for a plain SHA-256 and an XXH64.
            if (tagged_ || algorithm == &fsverity_algorithm() || algorithm->name == "xxh3") {
                text.append(algorithm->tag).append(" (").append(name).append(") = ");
                append_digest_text(text, entry.checksums[i]);
            } else {
                append_digest_text(text, entry.checksums[i]);
                text.append("  ").append(name);
            }
            text += nul_terminated_ ? '\0' : '\n';
        }
        return std::nullopt;
    }

private:
    bool tagged_;
    bool nul_terminated_;
};

class HashdeepWriter final : public LineWriter {
public:
    HashdeepWriter(Output& output, const AlgorithmList& algorithms)
        : LineWriter(output, algorithms) {
        std::string columns;
        for (std::size_t i = 0; i < algorithms.size(); ++i) {
            const std::string name(algorithms[i].name);
            if (name != "md5" && name != "sha1" && name != "sha256")
                throw Failure("hashdeep's format holds md5, sha1 or sha256, not " + name);
            columns += name + ',';
        }
        output_.write("%%%% HASHDEEP-1.0\n%%%% size," + columns + "filename\n");
    }

    std::optional<Error> format(const Entry& entry, EntryText& out) const override {
        if (entry.checksums.empty()) return std::nullopt;
        std::string digests;
        for (std::size_t i = 0; i < algorithms_.size(); ++i) {
            const Checksum* const checksum = entry.checksums.find(algorithms_[i]);
            if (checksum == nullptr)
                return Error{0, "has no " + std::string(algorithms_[i].name) + " digest"};
            digests += checksum->digest.hex() + ',';
        }
        if (!entry.size) return Error{0, "hashdeep's format needs its size, which is not known"};
        if (entry.path.find('\n') != std::string::npos || entry.path.ends_with('\r'))
            return Error{0, "hashdeep's format cannot hold a name with a line break"};
        out.text += std::to_string(*entry.size) + ',' + digests +
                    (output_.is_terminal() ? printable(entry.path) : entry.path) + '\n';
        return std::nullopt;
    }
};

class SfvWriter final : public LineWriter {
public:
    SfvWriter(Output& output, const AlgorithmList& algorithms) : LineWriter(output, algorithms) {
        if (algorithms != sfv_algorithm())
            throw Failure("SFV holds crc32 digests and no others, not " + algorithms.names());
    }

    std::optional<Error> format(const Entry& entry, EntryText& out) const override {
        if (entry.checksums.empty()) return std::nullopt;
        const Checksum* const checksum = entry.checksums.find(sfv_algorithm());
        if (checksum == nullptr) return Error{0, "has no crc32 digest"};
        const std::string& name = entry.path;
        if (name.find_first_of("\n\r") != std::string::npos)
            return Error{0, "SFV cannot hold a name with a line break"};
        if (name.ends_with(' ') || name.ends_with('\t'))
            return Error{0, "SFV cannot hold a name that ends in a blank"};
        std::string hex = checksum->digest.hex();
        for (char& digit : hex) digit = static_cast<char>(std::toupper(digit));
        // It would be taken for a comment, indentation or JSON.
        if (name.find_first_of(";# \t{") == 0) out.text += "./";
        out.text += (output_.is_terminal() ? printable(name) : name) + ' ' + hex + '\n';
        return std::nullopt;
    }
};

}  // namespace

std::unique_ptr<EntryWriter> list_writer(Output& output, Format format,
                                         const AlgorithmList& algorithms, bool nul_terminated) {
    if (format == Format::bagit) throw Failure("a bag is a folder, not a list");
    if (format == Format::sfv) return std::make_unique<SfvWriter>(output, algorithms);
    if (format == Format::hashdeep) return std::make_unique<HashdeepWriter>(output, algorithms);
    return std::make_unique<SumWriter>(output, algorithms, format == Format::bsd, nul_terminated);
}

}  // namespace fhash
