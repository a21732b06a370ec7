#include "app/reports/machine_report.hpp"

#include <fmt/core.h>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"
#include "base/text.hpp"
#include "fs/host.hpp"
#include "hash/kernel_choice.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

std::vector<std::string> cpu_feature_names() {
    const auto names = kernels::feature_names(kernels::cpu_features());
    return {names.begin(), names.end()};
}

}  // namespace

std::string machine_as_json() {
    JsonObject cpu;
    cpu.text("model", kernels::cpu_model())
        .number("usable", usable_cpus())
        .names("features", cpu_feature_names());
    std::vector<JsonObject> list;
    for (const Algorithm& algorithm : algorithms()) {
        std::vector<JsonObject> kernels;
        for (const auto& kernel : kernels_of(algorithm)) {
            kernels.emplace_back()
                .text("name", kernel.name)
                .number("lanes", kernel.lanes)
                .boolean("supported", kernel.supported());
        }
        list.emplace_back()
            .text("name", algorithm.name)
            .number("bits", 8 * algorithm.digest_size)
            .boolean("broken", algorithm.broken)
            .text("code", algorithm.library.empty() ? "fhash" : algorithm.library)
            .objects("kernels", kernels);
    }
    return JsonObject()
        .text("version", FHASH_VERSION)
        .object("cpu", cpu)
        .objects("algorithms", list)
        .line();
}

std::string machine_as_text(const Console& console) {
    constexpr std::size_t indent = 15;
    constexpr std::size_t width = 79;
    std::string text = fmt::format("CPU: {}, {} usable\nFeatures:", printable(kernels::cpu_model()),
                                   usable_cpus());
    for (const std::string& feature : cpu_feature_names()) text += " " + feature;
    text +=
        "\n\nAlgorithms and their kernels, which are fhash's own unless a library is named;\nthose "
        "in brackets need another CPU:\n";
    for (const Algorithm& algorithm : algorithms()) {
        // Padded apart from the name, because colour codes take no room.
        text += fmt::format("{}{:{}}", console.paint(Colour::bold, algorithm.name), "",
                            indent - 1 - algorithm.name.size());
        std::size_t column = indent;
        const auto add = [&](const std::string& word, std::optional<Colour> colour) {
            if (column + word.size() > width) {
                text += fmt::format("\n{:{}}", "", indent - 1);
                column = indent;
            }
            text += ' ' + (colour ? console.paint(*colour, word) : word);
            column += word.size() + 1;
        };
        for (const auto& kernel : kernels_of(algorithm)) {
            const std::string name(kernel.name);
            kernel.supported() ? add(name, std::nullopt) : add('[' + name + ']', Colour::dim);
        }
        if (!algorithm.library.empty()) add("from " + std::string(algorithm.library), std::nullopt);
        if (algorithm.broken) add("(unfit against an attacker)", Colour::yellow);
        text += '\n';
    }
    return text;
}

}  // namespace fhash::app
