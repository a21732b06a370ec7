#include "source/operand.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/unicode.hpp"
#include "lists/bag.hpp"
#include "source/container_operand.hpp"
#include "source/folder_operand.hpp"
#include "source/list_operand.hpp"
#include "source/manifest_operand.hpp"

namespace fhash {
namespace {

std::size_t exact_hash(const std::string& path) { return std::hash<std::string>()(path); }
std::size_t equivalence_hash(const std::string& path) { return ~exact_hash(composed(path)); }

std::shared_ptr<Input> open_input(const std::string& path, const OperandOptions& options,
                                  const Notify& notify) {
    if (options.pipes != nullptr && options.pipes->contains(path)) return options.pipes->at(path);
    auto input = std::make_shared<Input>(
        options.trust != nullptr ? options.trust->open(path, notify) : Input(path));
    if (options.pipes != nullptr && input->location().empty()) {
        input->allow_rereading();
        options.pipes->emplace(path, input);
    }
    return input;
}

}  // namespace

std::string Operand::describe() {
    const auto list = algorithms();
    if (!list) return name_;
    return name_ + " (" + (list->empty() ? "no one algorithm throughout" : list->names()) + ")";
}

bool Operand::contains(const std::string& path) {
    if (path_hashes_.empty()) {
        path_hashes_.push_back(0);  // so that an empty record, too, is read only once
        for_each_path([&](const std::string& own) {
            path_hashes_.push_back(exact_hash(own));
            if (!is_ascii(own)) path_hashes_.push_back(equivalence_hash(own));
        });
        std::sort(path_hashes_.begin(), path_hashes_.end());
    }
    return std::ranges::binary_search(path_hashes_, exact_hash(path));
}

bool Operand::contains_equivalent(const std::string& path) {
    return contains(path) ||
           (!is_ascii(path) && std::ranges::binary_search(path_hashes_, equivalence_hash(path)));
}

bool Operand::contains_folder(const std::string& path) {
    bool found = false;
    for_each_path([&](const std::string& own) { found |= own != path && is_within(own, path); });
    return found;
}

std::string Operand::place_of(const std::string& path) {
    return join_path(root_.empty() ? "/" : root_, path);
}

std::string manifest_or_bag(const std::string& operand) {
    const std::string manifest = manifest_meant_by(operand);
    return manifest == operand || Bag::is_at(operand) || !status_of(manifest) ? operand : manifest;
}

std::unique_ptr<Operand> open_operand(Executor& executor, const std::string& operand,
                                      const OperandOptions& options) {
    const std::string path = manifest_meant_by(operand);
    const bool is_folder = path != operand;
    if (is_folder) {
        const bool takes_bags = options.bags != OperandOptions::Bags::as_folder;
        if (takes_bags && Bag::is_at(operand)) return bag_operand(executor, operand, options);
        if (auto list = open_folder_list(executor, operand, options)) return list;
        if (options.folders == OperandOptions::Folders::as_tree)
            return folder_operand(executor, operand);
        if (!status_of(path)) {
            throw Failure(operand + ": has no manifest.json" +
                          (takes_bags ? ", and is not a BagIt bag: it has no bagit.txt" : ""));
        }
    }
    if (path != "-" && !is_folder && Container::is_at(path))
        return std::make_unique<ContainerOperand>(executor, path, options.algorithm);
    auto input = open_input(path, options, executor.context().notify());
    if (is_folder || looks_like_manifest(*input))
        return manifest_operand(executor, operand, std::move(input), options);
    return list_operand(executor, path, std::move(input), options);
}

}  // namespace fhash
