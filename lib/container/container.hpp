#pragma once

#include <map>

#include "container/member.hpp"
#include "container/member_index.hpp"

namespace fhash {

/// A tar or zip file, which is only ever read. A method that reads it needs the executor to itself,
/// and throws a Failure unless the whole file is sound.
class Container {
public:
    /// Whether a regular file is there that looks like one. A slash after its name is ignored.
    static bool is_at(const std::string& path);

    Container(Executor& executor, const std::string& path);

    const std::string& name() const { return file_->name; }
    const std::string& real_path() const { return real_path_; }
    const FileStatus& status() const { return file_->file.status; }

    /// Its members, with digests by at least these algorithms. It reads only if it lacks one, and
    /// what it has given before is then void.
    const MemberIndex& members(const AlgorithmList& algorithms = {});
    /// The one folder that holds all else, or "".
    std::string top_folder();
    /// The places where these files can be read. What is compressed goes to a temporary file.
    std::map<std::string, Location> open(const std::vector<std::string>& paths);

    /// If set, open() will need no reading of its own for these.
    std::function<bool(std::string_view path)> will_open;

private:
    struct Item;

    void scan(const MemberVisitor& visit);
    void index(const AlgorithmList& algorithms);
    void prepare(Item& item, const AlgorithmList& algorithms, Schedulers& schedulers) const;
    void conclude(Item& item, const AlgorithmList& algorithms) const;
    void keep(std::uint32_t number, Member& member);

    Executor& executor_;
    std::shared_ptr<ContainerFile> file_;
    std::string real_path_;
    bool is_zip_ = false;
    bool is_compressed_tar_ = false;
    std::unique_ptr<MemberIndex> members_;
    AlgorithmList algorithms_;
    std::map<std::uint32_t, std::shared_ptr<const FilePart>> kept_;
    std::shared_ptr<ContainerFile> scratch_;
};

/// All of a member that open() has given, in an unnamed temporary file.
Fd scratch_copy(const Location& member);

}  // namespace fhash
