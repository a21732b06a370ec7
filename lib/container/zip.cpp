// Each member is found, and inflated by libarchive, on its own: all cores take part.
#include <climits>

#include "container/libarchive.hpp"
#include "container/member.hpp"
#include "container/zip_directory.hpp"

namespace fhash {
namespace {

/// libarchive takes one local header and what follows for a zip file that comes through a pipe.
class ZipStream {
public:
    ZipStream(ReadContext& context, const std::shared_ptr<ContainerFile>& container, Range stored)
        : file_{.part = part_of(container, stored.begin, stored.size())},
          input_(context),
          reader_(container->name, {[this, &name = container->name] { return next_input(name); }},
                  [this](archive* reader) {
                      file_.status = file_.part->status();
                      input_.start(file_, 0);
                      LIBARCHIVE(archive_read_support_format_zip_streamable)(reader);
                      // We check the central directory's.
                      LIBARCHIVE(archive_read_set_options)(reader, "zip:ignorecrc32");
                  }) {
        if (reader_.next_entry() == nullptr) fail_as_damaged(container->name, "a member is lost");
    }

    std::size_t read(std::span<std::uint8_t> buffer) { return reader_.read(buffer); }

private:
    Bytes next_input(const std::string& name) { return input_.next().or_fail(name).bytes(); }

    OpenFile file_;
    FileReader input_;
    ArchiveReader reader_;
};

}  // namespace

void read_zip(Executor& executor, const std::shared_ptr<ContainerFile>& container,
              const MemberVisitor& visit) {
    // A data descriptor, and a look at the next signature.
    constexpr std::uint64_t longest_trailer = 32;
    const std::uint64_t file_size = container->file.status.size;
    const auto directory = std::make_shared<ZipDirectory>(
        container->name,
        [container](std::uint64_t offset, std::size_t size) {
            return read_text_at(container->file.fd.get(), size, offset).or_fail(container->name);
        },
        file_size);
    const auto open = [=, &context = executor.context()](const ZipRecord& record, Member& member) {
        const std::uint64_t begin = directory->data_offset(record);
        if (!record.is_compressed || record.size == 0) {
            member.entry.location.part = part_of(container, begin, record.size);
            return;
        }
        const Range stored{record.header_offset,
                           std::min(begin + record.stored_size + longest_trailer, file_size)};
        member.stream = std::bind_front(&ZipStream::read,
                                        std::make_shared<ZipStream>(context, container, stored));
    };
    while (auto record = directory->next()) {
        Member member{.entry = record->entry,
                      .crc32 = record->crc32,
                      .memory = record->is_compressed
                                    ? std::min<std::uint64_t>(record->size, small_member)
                                    : 0};
        // A link's target is its content.
        if (member.entry.type == FileType::symlink) {
            if (record->size > PATH_MAX) fail_as_damaged(container->name, "a link is too long");
            member.entry.size = record->size;
        }
        member.open = std::bind_front(open, std::move(*record));
        visit(std::move(member));
    }
}

}  // namespace fhash
