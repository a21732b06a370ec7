#pragma once

#include "lists/list_reader.hpp"
#include "lists/sorted_list.hpp"
#include "source/list_root.hpp"
#include "source/operand.hpp"

namespace fhash {

/// Any tool's checksum list. A command either streams it, by reader() and a ListRoot, or takes it
/// as entries, for which it is read once into a spool.
class ListOperand final : public Operand {
public:
    /// `input` is the file at `path`. `algorithm` is for digests without a tag, and may be null.
    ListOperand(Executor& executor, std::string path, std::shared_ptr<Input> input,
                const Algorithm* algorithm);
    /// `catalog` has been read from `input`.
    ListOperand(Executor& executor, std::string path, std::shared_ptr<Input> input,
                Catalog catalog);

    Kind kind() const override { return Kind::list; }
    ListOperand* list() override { return this; }
    std::string location() const override { return location_; }
    OwnFiles own_files() const override;
    std::optional<AlgorithmList> algorithms() override { return spool().shared_algorithms(); }

    void align_with(Operand& other) override;
    std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand& other) override;
    std::unique_ptr<EntrySource> entries(const WalkOptions& walk) override;
    std::string place_of(const std::string& path) override;

    const std::string& path() const { return path_; }
    Input& input() const { return *input_; }
    /// Null for a list that is read line by line.
    const Catalog* catalog() const { return catalog_ ? &*catalog_ : nullptr; }
    /// From the first line.
    ListReader reader(Notify notify);
    /// For --strip, before anything is read.
    void set_strip(std::string prefix) { strip_ = std::move(prefix); }
    /// For entries(): its files need not be there.
    void set_offline() { is_offline_ = true; }
    /// For when no file has matched: says so, if its algorithm was a guess.
    void warn_of_guessed_algorithm() const;

private:
    const ListSpool& spool();
    std::string strippable_prefix(Operand& other);
    void for_each_path(const std::function<void(const std::string&)>& visit) override;

    std::string path_;
    std::shared_ptr<Input> input_;
    std::string location_;
    std::optional<Catalog> catalog_;
    const Algorithm* algorithm_;
    const Algorithm* guessed_algorithm_ = nullptr;
    std::string strip_;
    bool is_offline_ = false;
    bool is_streamed_ = false;
    std::shared_ptr<ListSpool> files_;
    std::string common_prefix_;  // of all its paths
    std::optional<ListRoot> search_root_;
};

/// The list in `input`, which is the file at `path`.
std::unique_ptr<Operand> list_operand(Executor& executor, const std::string& path,
                                      std::shared_ptr<Input> input, const OperandOptions& options);
/// The list that a folder stands for: its ASC MHL history, or the names in a store. Else null.
std::unique_ptr<Operand> open_folder_list(Executor& executor, const std::string& folder,
                                          const OperandOptions& options);

}  // namespace fhash
