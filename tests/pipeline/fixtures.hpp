#pragma once

#include <unistd.h>

#include "fs/output.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash::test {

struct Workers {
    explicit Workers(ReadOptions options)
        : context(std::move(options), [](Severity, const std::string&) {}) {}

    ReadContext context;
    Executor executor{context};
};

/// A real file that leaves nothing behind.
class ScratchFile {
public:
    explicit ScratchFile(std::string_view content = "") { write_at(0, content); }

    void write_at(std::uint64_t offset, std::string_view content) const {
        if (pwrite(fd_.get(), content.data(), content.size(), static_cast<off_t>(offset)) !=
            std::ssize(content))
            throw Failure("a scratch file", Error::last());
    }
    void resize(std::uint64_t size) const {
        if (ftruncate(fd_.get(), static_cast<off_t>(size)) != 0)
            throw Failure("a scratch file", Error::last());
    }
    Location location() const { return {"/proc/self/fd/" + std::to_string(fd_.get())}; }
    ReadRequest request() const { return {.location = location(), .algorithms = sha256()}; }

private:
    Fd fd_ = open_scratch_file().or_fail("a scratch file");
};

}  // namespace fhash::test
