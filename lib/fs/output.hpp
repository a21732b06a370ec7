#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fs/fd.hpp"
#include "fs/interrupts.hpp"
#include "fs/metadata.hpp"

namespace fhash {

/// Buffered output to a file or to standard output. Any failure throws.
///
/// A regular file is written under a temporary name, and replaces the old one only in commit(),
/// so that whatever happens, the path holds the whole old content or the whole new one.
class Output {
public:
    /// "-" is standard output. A new file gets `mode` less the umask; a replaced one keeps its own.
    explicit Output(std::string path, unsigned mode = 0666);

    const std::string& path() const { return path_; }
    bool is_terminal() const { return terminal_; }
    /// Whether commit() replaces a file, as opposed to ending a stream.
    bool is_file() const { return temporary_.has_value(); }
    /// The file's real path, also when the shell has redirected to one; else "".
    std::string location() const;

    /// Where the content is until commit(); "" unless is_file().
    std::string temporary_path() const { return temporary_ ? temporary_->path() : ""; }

    /// The file's mode will be and-ed with `mask`, also if it replaces one. Until sync(), only its
    /// owner can open it.
    void restrict_mode(unsigned mask) { permissions_.mode = permissions_.mode.value_or(0) & mask; }
    /// The group that the file will have. Only if is_file().
    std::uint32_t group() const { return group_; }

    /// Never splits `text` between two system calls, unless the system takes only part of it.
    void write(std::string_view text);
    void flush();
    /// Makes the content durable, but does not yet put it in place.
    void sync();
    void commit();

    /// The observer sees every byte just before it is written.
    void observe(std::function<void(Bytes)> observer) { observers_.push_back(std::move(observer)); }

private:
    void write_through(std::string_view text);
    void open_temporary(unsigned mode);
    [[noreturn]] void fail(const Error& error) const;

    std::string path_;
    std::string target_;
    std::optional<TemporaryName> temporary_;
    Fd owned_;
    Metadata permissions_;
    std::uint32_t group_ = 0;
    int fd_ = 1;
    bool terminal_ = false;
    std::string buffer_;
    std::size_t unsynced_ = 0;
    std::vector<std::function<void(Bytes)>> observers_;
};

/// The reader of our output has gone. Ends the run without a message.
class OutputClosed : public Failure {
public:
    using Failure::Failure;
};

/// Makes the file's name durable.
void sync_folder_of(const std::string& path);
/// Renames `from` to `to`, which share a folder, and makes that durable.
void rename_durably(const std::string& from, const std::string& to);

/// The folder for what does not fit in memory: TMPDIR, or /var/tmp, since /tmp is often memory.
std::string scratch_folder();
/// A file there that has no name.
Result<Fd> open_scratch_file();

/// At most `size` bytes of it, and no part of a character, which NTFS and exFAT would refuse.
std::string_view shortened_name(std::string_view name, std::size_t size);

inline constexpr std::string_view temporary_mark = ".fhash-tmp-";
/// How the names of the temporary files that stand in for the file `name` begin.
std::string temporary_prefix(std::string_view name);
/// Whether a file of this name stands in for another.
bool is_temporary_name(std::string_view name);
/// A name that no other process will think of, for a temporary file beside `path`.
std::string temporary_path_for(const std::string& path);

}  // namespace fhash
