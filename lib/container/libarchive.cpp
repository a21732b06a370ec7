#include "container/libarchive.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace fhash {

void* libarchive_function([[maybe_unused]] const char* name) {
#ifdef FHASH_STATIC
    throw Failure("the static fhash reads no tar or zip files, nor any compressed but by gzip");
#else
    static void* const library = dlopen("libarchive.so.13", RTLD_LAZY);
    void* const function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr)
        throw Failure("tar, zip and compressed files need libarchive.so.13; install libarchive");
    return function;
#endif
}

void fail_as_damaged(const std::string& name, std::string_view cause) {
    throw Failure(name + ": is damaged or cut short: " + std::string(cause));
}

// No exception may pass through C.
template <class Call>
la_int64_t ArchiveReader::guarded(Call call) noexcept {
    try {
        return static_cast<la_int64_t>(call());
    } catch (...) {
        failure_ = std::current_exception();
        return ARCHIVE_FATAL;
    }
}

ArchiveReader::ArchiveReader(std::string name, Source source,
                             const std::function<void(archive*)>& configure)
    : name_(std::move(name)),
      source_(std::move(source)),
      archive_(LIBARCHIVE(archive_read_new)(), LIBARCHIVE(archive_read_free)) {
    if (!archive_) throw std::bad_alloc();
    configure(archive_.get());
    const auto next = [](archive*, void* self, const void** data) {
        auto& reader = *static_cast<ArchiveReader*>(self);
        return static_cast<la_ssize_t>(reader.guarded([&] {
            const Bytes bytes = reader.source_.next();
            *data = bytes.data();
            return bytes.size();
        }));
    };
    const auto skip = [](archive*, void* self, la_int64_t count) {
        auto& reader = *static_cast<ArchiveReader*>(self);
        return reader.guarded([&] { return reader.source_.skip ? reader.source_.skip(count) : 0; });
    };
    if (LIBARCHIVE(archive_read_open2)(archive_.get(), this, nullptr, next, skip, nullptr) !=
        ARCHIVE_OK)
        fail();
}

void ArchiveReader::fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* const cause = LIBARCHIVE(archive_error_string)(archive_.get());
    const std::string text = cause != nullptr ? cause : "it cannot be read to its end";
    if (text.starts_with("Unsupported") || text.find("too much memory") != std::string::npos)
        throw Failure(name_ + ": is compressed in a way that libarchive cannot read: " + text);
    fail_as_damaged(name_, text);
}

archive_entry* ArchiveReader::next_entry() {
    archive_entry* entry = nullptr;
    const int result = LIBARCHIVE(archive_read_next_header)(archive_.get(), &entry);
    if (failure_) fail();
    if (result == ARCHIVE_EOF) return nullptr;
    if (result == ARCHIVE_OK) return entry;
    // We run in the C locale, so that names stay the bytes that they are. It warns of that.
    const char* const cause = LIBARCHIVE(archive_error_string)(archive_.get());
    if (result != ARCHIVE_WARN || cause == nullptr ||
        std::string_view(cause).find("to current locale") == std::string_view::npos)
        fail();
    return entry;
}

std::size_t ArchiveReader::read(std::span<std::uint8_t> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const la_ssize_t got =
            LIBARCHIVE(archive_read_data)(archive_.get(), &buffer[filled], buffer.size() - filled);
        if (got < 0 || failure_) fail();
        if (got == 0) break;
        filled += got;
    }
    return filled;
}

std::uint64_t ArchiveReader::position() const {
    return LIBARCHIVE(archive_filter_bytes)(archive_.get(), 0);
}

std::uint64_t ArchiveReader::entry_position() const {
    return LIBARCHIVE(archive_read_header_position)(archive_.get());
}

}  // namespace fhash
