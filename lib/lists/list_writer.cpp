#include "lists/list_writer.hpp"

#include "base/text.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash {
namespace {

/// The lines of sha256sum, with or without --tag.
class SumWriter final : public EntryWriter {
public:
    SumWriter(Output& output, bool tagged, bool nul_terminated)
        : output_(output), tagged_(tagged), nul_terminated_(nul_terminated) {}

    std::optional<Error> add(const Entry& entry) override {
        if (entry.digest.empty()) return std::nullopt;
        std::string escaped;
        if (output_.is_terminal()) {
            escaped = printable(entry.path);
        } else if (!nul_terminated_ && needs_gnu_escapes(entry.path)) {
            escaped = gnu_escaped(entry.path);
        }
        const std::string& name = escaped.empty() ? entry.path : escaped;
        line_ = name.size() == entry.path.size() ? "" : "\\";
        // An untagged Merkle digest would pass for a plain SHA-256.
        if (tagged_ || entry.algorithm->merkle) {
            line_.append(entry.algorithm->tag).append(" (").append(name).append(") = ");
            entry.digest.append_hex(line_);
        } else {
            entry.digest.append_hex(line_);
            line_.append("  ").append(name);
        }
        output_.write(line_ += nul_terminated_ ? '\0' : '\n');
        return std::nullopt;
    }

private:
    Output& output_;
    bool tagged_;
    bool nul_terminated_;
    std::string line_;
};

class HashdeepWriter final : public EntryWriter {
public:
    HashdeepWriter(Output& output, const Algorithm& algorithm)
        : output_(output), algorithm_(algorithm) {
        if (algorithm.name != "md5" && algorithm.name != "sha1" && algorithm.name != "sha256") {
            throw Failure("hashdeep's format holds md5, sha1 or sha256, not " +
                          std::string(algorithm.name));
        }
        output_.write("%%%% HASHDEEP-1.0\n%%%% size," + std::string(algorithm.name) +
                      ",filename\n");
    }

    std::optional<Error> add(const Entry& entry) override {
        if (entry.digest.empty()) return std::nullopt;
        if (entry.algorithm != &algorithm_)
            return Error{0, "has no " + std::string(algorithm_.name) + " digest"};
        if (!entry.size) return Error{0, "hashdeep's format needs its size, which is not known"};
        if (entry.path.find('\n') != std::string::npos || entry.path.ends_with('\r')) {
            return Error{0, "hashdeep's format cannot hold a name with a line break"};
        }
        const std::string name = output_.is_terminal() ? printable(entry.path) : entry.path;
        output_.write(std::to_string(*entry.size) + ',' + entry.digest.hex() + ',' + name + '\n');
        return std::nullopt;
    }

private:
    Output& output_;
    const Algorithm& algorithm_;
};

}  // namespace

std::unique_ptr<EntryWriter> list_writer(Output& output, Format format, const Algorithm& algorithm,
                                         bool nul_terminated) {
    if (format == Format::hashdeep) return std::make_unique<HashdeepWriter>(output, algorithm);
    return std::make_unique<SumWriter>(output, format == Format::bsd, nul_terminated);
}

}  // namespace fhash
