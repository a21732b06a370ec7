// libarchive parses the headers. It is lent blocks of the tar, so most members need no copy.
#include <sys/stat.h>

#include "container/decompressor.hpp"
#include "container/libarchive.hpp"
#include "container/member.hpp"
#include "hash/tree_hash.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t tar_record = 512;
constexpr std::size_t shortest_block = 16 * kib;
constexpr std::size_t longest_block = mib;
constexpr std::uint64_t largest_blocking = 4 * mib;

/// Writers pad the end to a multiple of their block: 10 KiB, 126 records, or a power of two.
bool is_padding(Range zeros) {
    const auto fits = [&](std::uint64_t block) {
        return zeros.end % block == 0 && zeros.size() < block + 2 * tar_record;
    };
    for (std::uint64_t block = tar_record; block <= largest_blocking; block *= 2) {
        if (fits(block)) return true;
    }
    return fits(20 * tar_record) || fits(126 * tar_record) || zeros.size() <= 21 * tar_record;
}

struct TarBlock {
    Window window;
    std::shared_ptr<const void> owner;
};

class TarBlocks {
public:
    virtual ~TarBlocks() = default;
    /// An empty one at the end.
    virtual TarBlock next() = 0;
    virtual std::uint64_t skip(std::uint64_t /*count*/) { return 0; }
};

class PlainBlocks final : public TarBlocks {
public:
    PlainBlocks(ReadContext& context, std::shared_ptr<ContainerFile> container)
        : context_(context), container_(std::move(container)) {}

    TarBlock next() override {
        const Range range{offset_, std::min(offset_ + length_, container_->file.status.size)};
        if (range.size() == 0) return {{range}};
        offset_ = range.end;
        length_ = std::min(2 * length_, longest_block);
        const auto view = std::make_shared<View>(context_, container_);
        Window window = view->reader.window(range).or_fail(container_->name);
        if (window.data == nullptr) window.data = zeros(range.size()).data();
        return {window, view};
    }

    std::uint64_t skip(std::uint64_t count) override {
        count = std::min(count, container_->file.status.size - offset_);
        offset_ += count;
        // Among big members, only the headers are read here.
        if (count > length_) length_ = shortest_block;
        return count;
    }

private:
    struct View {
        View(ReadContext& context, std::shared_ptr<ContainerFile> of)
            : container(std::move(of)), reader(context) {
            reader.start_part(container->file, {0, UINT64_MAX}, FileReader::any_size, false);
        }
        View(const View&) = delete;
        ~View() {
            if (!reader.release()) container->is_poisoned = true;
        }

        std::shared_ptr<ContainerFile> container;
        FileReader reader;
    };

    ReadContext& context_;
    std::shared_ptr<ContainerFile> container_;
    std::uint64_t offset_ = 0;
    std::size_t length_ = shortest_block;
};

/// A worker decompresses the next block while this one is parsed.
class CompressedBlocks final : public TarBlocks {
public:
    CompressedBlocks(Executor& executor, std::shared_ptr<ContainerFile> container)
        : executor_(executor),
          state_(std::make_shared<State>(executor.context(), std::move(container))) {
        request();
    }

    TarBlock next() override {
        if (!ahead_) return {{{state_->offset, state_->offset}}};
        TarBlock block = std::move(ahead_->get());
        ahead_.reset();
        if (block.window.range.size() == longest_block) request();
        return block;
    }

private:
    struct State {
        State(ReadContext& context, std::shared_ptr<ContainerFile> of)
            : container(std::move(of)), input(context, container->file, container->name) {}

        std::shared_ptr<ContainerFile> container;
        Decompressor input;
        std::uint64_t offset = 0;
    };

    void request() {
        ahead_.emplace(executor_, [state = state_](Workspace&) {
            const auto buffer = uninitialised_bytes(longest_block);
            const std::uint64_t begin = state->offset;
            state->offset += state->input.read({buffer.get(), longest_block});
            return TarBlock{{{begin, state->offset}, buffer.get()}, buffer};
        });
    }

    Executor& executor_;
    std::shared_ptr<State> state_;
    std::optional<Future<TarBlock>> ahead_;
};

/// An empty tar is only its end marker.
bool begins_as_tar(std::string_view start) {
    return start.size() >= tar_record &&
           (has_tar_checksum(start) || start.find_first_not_of('\0') >= tar_record);
}

Entry entry_of(archive_entry* header) {
    const auto text = [](const char* bytes) { return bytes != nullptr ? bytes : ""; };
    const unsigned mode = LIBARCHIVE(archive_entry_mode)(header);
    const char* const linked = LIBARCHIVE(archive_entry_hardlink)(header);
    Entry entry{.path = text(LIBARCHIVE(archive_entry_pathname)(header))};
    entry.set_status(
        {.size = static_cast<std::uint64_t>(LIBARCHIVE(archive_entry_size)(header)),
         .device_number = LIBARCHIVE(archive_entry_rdev)(header),
         .mtime = {LIBARCHIVE(archive_entry_mtime)(header),
                   static_cast<std::uint32_t>(LIBARCHIVE(archive_entry_mtime_nsec)(header))},
         .uid = static_cast<std::uint32_t>(LIBARCHIVE(archive_entry_uid)(header)),
         .gid = static_cast<std::uint32_t>(LIBARCHIVE(archive_entry_gid)(header)),
         .mode = static_cast<std::uint16_t>(mode & ALLPERMS),
         .type = linked != nullptr ? FileType::file : file_type_of(mode)});
    if (linked != nullptr) entry.target = linked;
    if (entry.type == FileType::symlink)
        entry.target = text(LIBARCHIVE(archive_entry_symlink)(header));
    return entry;
}

class TarReader {
public:
    TarReader(Executor& executor, const std::shared_ptr<ContainerFile>& container)
        : container_(container),
          is_plain_(compression_of(read_text_at(container->file.fd.get(), tar_record, 0)
                                       .or_fail(container->name)) == Compression::none),
          blocks_(is_plain_ ? std::unique_ptr<TarBlocks>(
                                  std::make_unique<PlainBlocks>(executor.context(), container))
                            : std::make_unique<CompressedBlocks>(executor, container)),
          reader_(container->name,
                  {[this] { return next_block(); }, std::bind_front(&TarBlocks::skip, &*blocks_)},
                  LIBARCHIVE(archive_read_support_format_tar)) {}

    void run(const MemberVisitor& visit) {
        while (archive_entry* const header = next_header()) {
            Member member{entry_of(header)};
            if (member.entry.is_file())
                find_content(member, LIBARCHIVE(archive_entry_sparse_count)(header) > 0);
            visit(std::move(member));
        }
        expect_end();
    }

private:
    Bytes next_block() {
        const bool is_first = block_.window.range.end == 0;
        block_ = blocks_->next();
        is_block_paid_for_ = false;
        if (is_first && !begins_as_tar(text_of(block_.window.bytes())))
            throw Failure(container_->name +
                          (is_plain_ ? ": is not a tar file, or its beginning is damaged"
                                     : ": is compressed, but holds no tar"));
        return block_.window.bytes();
    }

    archive_entry* next_header() {
        archive_entry* const header = reader_.next_entry();
        if (const auto end = std::exchange(content_end_, std::nullopt);
            end && reader_.entry_position() - *end >= tar_record)
            fail_as_damaged(container_->name, "a member is not of the size that its header gives");
        return header;
    }

    void find_content(Member& member, bool is_sparse) {
        const std::uint64_t size = member.entry.size.value_or(0);
        const Range content{reader_.position(), reader_.position() + size};
        const Range block = block_.window.range;
        const bool is_in_block = content.begin >= block.begin && content.end <= block.end;
        if (is_sparse || !(is_in_block || is_plain_)) {
            // libarchive fills the holes with zeros, except the last.
            member.stream = [this, left = size](std::span<std::uint8_t> buffer) mutable {
                buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), left));
                std::ranges::fill(buffer.subspan(reader_.read(buffer)), 0);
                left -= buffer.size();
                return buffer.size();
            };
            return;
        }
        content_end_ = content.end;
        if (!is_in_block) {
            member.entry.location.part = part_of(container_, content.begin, size);
            return;
        }
        member.entry.location.part = std::make_shared<const FilePart>(
            FilePart{.owner = block_.owner, .size = size, .data = block_.window.at(content.begin)});
        if (!std::exchange(is_block_paid_for_, true)) member.memory = block.size();
    }

    /// libarchive stops quietly at a cut between two members, and at any sector of zeros.
    void expect_end() {
        const std::string& name = container_->name;
        const std::uint64_t end = reader_.entry_position();
        if (reader_.position() < end + tar_record) fail_as_damaged(name, "it has no end marker");
        for (; block_.window.range.size() > 0; next_block()) {
            const Range range = block_.window.range;
            const Range rest{std::clamp(end, range.begin, range.end), range.end};
            if (rest.size() > 0 && !block_.window.is_zeros(rest))
                throw Failure(name +
                              ": is damaged, or several tars in one: data follow the end "
                              "marker at byte " +
                              std::to_string(end));
            if (range.end > end + 2 * largest_blocking) break;
        }
        if (!is_padding({end, block_.window.range.end}))
            fail_as_damaged(name, "it is all zeros from byte " + std::to_string(end) + " on");
    }

    std::shared_ptr<ContainerFile> container_;
    bool is_plain_;
    std::unique_ptr<TarBlocks> blocks_;
    TarBlock block_;
    bool is_block_paid_for_ = false;
    std::optional<std::uint64_t>
        content_end_;  // of the last member, if we have bypassed libarchive
    ArchiveReader reader_;
};

}  // namespace

bool has_tar_checksum(std::string_view start) {
    constexpr std::size_t field = 148;
    constexpr std::size_t field_size = 8;
    if (start.size() < tar_record) return false;
    long sum = 0;
    long signed_sum = 0;  // as some old tars add
    for (std::size_t i = 0; i < tar_record; ++i) {
        const char byte = i - field < field_size ? ' ' : start[i];
        sum += static_cast<std::uint8_t>(byte);
        signed_sum += static_cast<std::int8_t>(byte);
    }
    const long stored =
        std::strtol(std::string(start.substr(field, field_size)).c_str(), nullptr, 8);
    return stored == sum || stored == signed_sum;
}

void read_tar(Executor& executor, const std::shared_ptr<ContainerFile>& container,
              const MemberVisitor& visit) {
    TarReader(executor, container).run(visit);
}

}  // namespace fhash
