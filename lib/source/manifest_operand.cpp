#include "source/manifest_operand.hpp"

namespace fhash {
namespace {

/// A manifest's entries, with the damage that its baseline has learnt of since it was written.
class MarkedRecords final : public EntrySource {
public:
    MarkedRecords(Baseline& baseline, std::unique_ptr<EntrySource> records)
        : baseline_(baseline), records_(std::move(records)) {}

    Entries next_batch() override {
        Entries batch = records_->next_batch();
        for (Entry& entry : batch) entry.corrupt = baseline_.is_damaged(entry);
        return batch;
    }
    bool may_have_lost(const Entry& entry) const override { return records_->may_have_lost(entry); }

private:
    Baseline& baseline_;
    std::unique_ptr<EntrySource> records_;
};

class ManifestOperand final : public Operand {
public:
    ManifestOperand(Executor& executor, const std::string& operand, std::shared_ptr<Input> input,
                    const OperandOptions& options)
        : Operand(executor, input->name()),
          baseline_(executor, operand, std::move(input),
                    options.trust != nullptr ? Trust{options.trust->key} : Trust{}),
          marks_damage_(options.marks_damage) {
        root_ = baseline_.root_if_known();
    }

    Kind kind() const override { return Kind::manifest; }
    Baseline* baseline() override { return &baseline_; }
    std::string location() const override { return baseline_.folder().manifest(); }
    OwnFiles own_files() const override { return baseline_.own_files(); }
    std::optional<AlgorithmList> algorithms() override { return baseline_.header().algorithms; }

    std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand&) override {
        selection.unreadable_folders = false;
        return records(std::move(selection));
    }
    std::unique_ptr<EntrySource> entries(const WalkOptions&) override { return records({}); }

private:
    std::unique_ptr<EntrySource> records(Selection selection) {
        auto reader = baseline_.records();
        reader->tolerate_damage(notify());
        reader->select(std::move(selection));
        if (!marks_damage_) return reader;
        return std::make_unique<MarkedRecords>(baseline_, std::move(reader));
    }

    void for_each_path(const std::function<void(const std::string&)>& visit) override {
        baseline_.scan([&](const Entry& entry) {
            if (!entry.is_folder()) visit(entry.path);
        });
    }

    Baseline baseline_;
    bool marks_damage_;
};

}  // namespace

std::unique_ptr<Operand> manifest_operand(Executor& executor, const std::string& operand,
                                          std::shared_ptr<Input> input,
                                          const OperandOptions& options) {
    return std::make_unique<ManifestOperand>(executor, operand, std::move(input), options);
}

}  // namespace fhash
