#pragma once

#include "container/container.hpp"
#include "source/operand.hpp"

namespace fhash {

/// A tar or zip file, which stands for its members.
class ContainerOperand final : public Operand {
public:
    /// `algorithm` is for when the other side has none, and may be null.
    ContainerOperand(Executor& executor, const std::string& path, const Algorithm* algorithm);

    Kind kind() const override { return Kind::container; }
    ContainerOperand* container() override { return this; }
    std::string location() const override { return root_; }
    OwnFiles own_files() const override;
    std::optional<AlgorithmList> algorithms() override { return std::nullopt; }

    bool contains(const std::string& path) override;
    bool contains_folder(const std::string& path) override { return contains(path); }
    /// `tar cf x.tar dir` puts all in one folder. That is taken for the root if more names fit so.
    void align_with(Operand& other) override;
    std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand& other) override;
    std::unique_ptr<EntrySource> entries(const WalkOptions& walk) override;

    Container& file() { return container_; }
    /// Those by which entries() and find() give digests.
    void read_by(const AlgorithmList& algorithms);
    /// In place of align_with(): the folder that paths are relative to; "" for the top.
    void set_folder(std::string folder) { folder_ = std::move(folder); }
    /// The path of a manifest among the members, which is left out with all that belongs to it.
    void set_manifest(std::string path) { manifest_ = std::move(path); }
    std::optional<Entry> find(const std::string& path);

private:
    const MemberIndex& members() { return container_.members(algorithms_); }
    bool fits_better_without(const std::string& top, Operand& other);

    Container container_;
    const Algorithm& default_algorithm_;
    AlgorithmList algorithms_;
    std::optional<std::string> folder_;
    std::string manifest_;
};

}  // namespace fhash
