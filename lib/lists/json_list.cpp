#include "lists/json_list.hpp"

#include <nlohmann/json.hpp>

#include "text/json_fields.hpp"

namespace fhash {

bool JsonList::is_in(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t key = start.find_first_not_of("[{ \t\r\n");
    return key != std::string_view::npos && start[key] == '"' && start.find('{') < key;
}

JsonList::JsonList(Input& input, ListAlgorithms& algorithms, const ListLines*)
    : stream_(input), algorithms_(algorithms), is_array_(stream_.accept('[')) {}

std::optional<Listed> JsonList::next() {
    if (ended_) return std::nullopt;
    const bool is_first = std::exchange(is_first_, false);
    if (is_array_ ? !stream_.next_item(']', is_first) : !is_first) {
        ended_ = true;
        stream_.expect_end();
        return std::nullopt;
    }
    const nlohmann::json object = JsonFields::parse(stream_.value(), stream_);
    const JsonFields fields(object, stream_);
    Listed file{.path = fields.text("Path"), .line = stream_.place().line};
    if (file.path.find('\0') != std::string::npos) fields.fail("Path", "holds a NUL");
    const std::string tag = fields.has("Algorithm") ? fields.text("Algorithm") : "";
    if (const auto error = algorithms_.add(tag, std::string_view(fields.text("Hash")), file))
        stream_.fail(error->message);
    return file;
}

}  // namespace fhash
