#pragma once

#include "lists/bag.hpp"
#include "source/container_operand.hpp"
#include "verify/verify.hpp"
#include "walk/named_paths.hpp"

namespace fhash {

/// Checks the members of a tar or zip file. Each method needs the executor to itself.
class ContainerCheck {
public:
    ContainerCheck(Executor& executor, ContainerOperand& container, const VerifyRequest& request,
                   NamedPaths& only, Tally& tally);

    /// A manifest, list or bag that lies elsewhere. Returns the generation, if it has one.
    std::optional<std::uint64_t> against(Operand& record);
    /// The manifest or bag that is packed with the files.
    bool has_own_record();
    std::optional<std::uint64_t> against_own_record();

private:
    std::uint64_t check_manifest(Operand& manifest);
    std::uint64_t check_packed_manifest(const std::string& folder);
    void check_list(ListOperand& list);
    void check_bag(const Bag& bag);
    bool check_file(Entry listed);
    void check_unlisted(const std::function<bool(const Entry&)>& is_unlisted,
                        const WalkOptions& walk = {});
    Input open_member(const std::string& path, bool is_signed);

    Executor& executor_;
    const Notify& notify_;
    ContainerOperand& container_;
    const VerifyRequest& request_;
    NamedPaths& only_;
    Tally& tally_;
    Selection selection_;
};

/// Throws if a manifest or bag that is packed in the tar or zip file shows a member to be damaged.
void heed_packed_record(Executor& executor, const std::string& path);

/// The tar or zip file that `record` was made of by `sum FILE/`; else "". Nothing outside `only` is
/// examined, unless that is empty.
std::string container_recorded_by(Operand& record, const std::vector<std::string>& only);

}  // namespace fhash
