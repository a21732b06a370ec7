// Lists of any length in bounded memory, and in a manifest's order.
#pragma once

#include "entry/selection.hpp"
#include "entry/source.hpp"
#include "fs/sorter.hpp"
#include "lists/bagit.hpp"

namespace fhash {

/// Without "." parts and doubled slashes.
std::string normal_listed_path(std::string path);

/// What a ListRoot or an Entry needs of a file, as bytes that sort as its path does.
std::string pack_listed(const Listed& file);
Listed unpack_listed(std::string_view record);

/// Files in the order of adding, packed.
class ListSpool {
public:
    class Reader {
    public:
        explicit Reader(const ListSpool& files) : records_(files.records_) {}
        std::optional<Listed> next();

    private:
        Spool<std::string>::Reader records_;
    };
    void add(const Listed& file);
    void for_each(const std::function<void(Listed)>& visit) const;
    bool empty() const { return records_.empty(); }
    /// Those by which every file has a digest.
    const AlgorithmList& shared_algorithms() const { return shared_; }

private:
    Scratch scratch_{8 * mib};
    Spool<std::string> records_{scratch_};
    AlgorithmList shared_ = AlgorithmList::all();
};

/// In the order of their paths.
std::shared_ptr<ListSpool> spool_of(const BagFiles& files);

class ListSorter {
public:
    explicit ListSorter(std::uint64_t memory = 24 * mib) : sorter_(memory) {}

    void add(const Listed& file);
    /// Sorted by path, with all that is said of a path made one. Throws if that is contradictory.
    std::shared_ptr<ListSpool> finish(const std::string& subject);

private:
    Sorter<std::string> sorter_;
};

class ListSource final : public EntrySource {
public:
    ListSource(std::shared_ptr<const ListSpool> files, Selection selection)
        : files_(std::move(files)), reader_(*files_), selection_(std::move(selection)) {}

    Entries next_batch() override;

private:
    std::shared_ptr<const ListSpool> files_;
    ListSpool::Reader reader_;
    Selection selection_;
};

}  // namespace fhash
