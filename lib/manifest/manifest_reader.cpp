#include "manifest/manifest_reader.hpp"

#include <fcntl.h>

#include <algorithm>

#include "manifest/entry_json.hpp"

namespace fhash {
namespace {

constexpr std::size_t block_size = 32 * kib;
constexpr std::string_view between_lines = "},\n{";
constexpr std::string_view salvage_hint =
    "; 'fhash convert' salvages the rest of a damaged manifest";
constexpr std::string_view repair_hint =
    "; 'fhash repair' may rebuild the manifest from its parity";

bool read_line(std::string_view line, const AlgorithmList& algorithms, Entry& entry) {
    if (read_plain_entry(line, algorithms, entry)) return true;
    try {
        Input input = Input::from_memory("", line);
        JsonStream stream(input);
        entry = read_entry(stream, algorithms);
        stream.expect_end();
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// Nothing unless the text is lines that each hold a valid entry and a comma, in order.
std::optional<ManifestReader::Block> parse_block(std::string_view text,
                                                 const AlgorithmList& algorithms,
                                                 const Selection& selection) {
    ManifestReader::Block block;
    Entries& entries = block.selected;
    entries.reserve(text.size() / 160);
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n', 1));
        text.remove_prefix(line.size());
        if (!line.starts_with("\n{") || !line.ends_with("},") ||
            !read_line(line.substr(1, line.size() - 2), algorithms, entries.emplace_back()) ||
            (entries.size() > 1 && compare_order(entries.end()[-2], entries.back()) >= 0))
            return std::nullopt;
    }
    block.count = entries.size();
    block.first_key = entries.front().order_key();
    block.last_key = entries.back().order_key();
    std::erase_if(entries, [&](const Entry& entry) { return !selection.holds(entry); });
    return block;
}

}  // namespace

bool looks_like_manifest(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    const auto has = [&](std::string_view text) {
        return start.find(text) != std::string_view::npos;
    };
    // What PowerShell, rclone and the AWS CLI print is a list.
    constexpr std::array keys_of_lists{
        "\"Hash\":",           "\"IsDir\":",    "\"Contents\":",
        "\"CommonPrefixes\":", "\"KeyCount\":", "\"RequestCharged\":"};
    const bool is_list =
        !has('"' + std::string(manifest_format) + '"') && std::ranges::any_of(keys_of_lists, has);
    return first != std::string_view::npos && start[first] == '{' && !is_list;
}

bool begins_like_manifest(const std::string& path) {
    const auto file = Fd::open(path, O_RDONLY | O_NONBLOCK);
    const auto start = file ? read_text_at(file->get(), 64, 0) : file.error();
    return start && start->find(manifest_format) != std::string::npos;
}

ManifestReader::ManifestReader(Input& input, Executor* executor)
    : input_(input), executor_(executor), frame_(input) {
    JsonStream& stream = frame_.stream();
    const JsonStream::Place start = stream.place();
    stream.keep_from(start.offset);
    ended_ = stream.accept(']');
    if (ended_) {
        frame_.read_ending(0);
    } else {
        stream.go_back(start);
    }
}

void ManifestReader::select(Selection selection) {
    selection_ = std::make_shared<const Selection>(std::move(selection));
}

/// Nothing if the stream must be read where it now stands.
std::optional<ManifestReader::Block> ManifestReader::next_block() {
    constexpr std::size_t most_blocks_ahead = 32;
    JsonStream& stream = frame_.stream();
    std::uint64_t offset = pending_.empty() ? stream.place().offset : pending_.front().offset;
    stream.keep_from(offset);
    const auto take_lines = [&] { return stream.take_through(between_lines, 2, block_size); };

    std::optional<Block> block;
    if (executor_ == nullptr) {
        if (const std::string_view text = take_lines(); !text.empty())
            block = parse_block(text, header().algorithms, *selection_);
    } else {
        while (pending_.size() < std::min(executor_->look_ahead(), most_blocks_ahead)) {
            const std::uint64_t start = stream.place().offset;
            std::string text(take_lines());
            if (text.empty()) break;
            pending_.push_back(
                {start,
                 {*executor_, [text = std::move(text), algorithms = header().algorithms,
                               selection = selection_](Workspace&) {
                      return parse_block(text, algorithms, *selection);
                  }}});
        }
        if (pending_.empty()) return std::nullopt;
        block = std::move(pending_.front().block.get());
        pending_.pop_front();
    }
    if (block && block->first_key > last_key_) return block;
    pending_.clear();
    stream.go_back({offset, stream.place().line});
    return std::nullopt;
}

void ManifestReader::count_entries(std::uint64_t count, const std::string& first_key,
                                   std::string last_key) {
    if (!gaps_.empty() && gaps_.back().second.empty()) gaps_.back().second = first_key;
    count_ += count;
    last_key_ = std::move(last_key);
}

void ManifestReader::read_from_stream(Entries& batch) {
    JsonStream& stream = frame_.stream();
    for (std::size_t i = 0; i < batch_size && !ended_; ++i) {
        const JsonStream::Place start = stream.place();
        Entry entry;
        try {
            entry = read_entry(stream, header().algorithms);
            ended_ = !stream.next_item(']', false);
        } catch (const JsonStream::Malformed& damage) {
            if (!on_damage_)
                throw JsonStream::Malformed(
                    damage.what() + std::string(header().parity ? repair_hint : salvage_hint));
            return skip_damage(damage, start);
        }
        const std::string key = entry.order_key();
        if (key <= last_key_) {
            stream.fail("the manifest is damaged: " + entry.path +
                        " is repeated or out of order after " + last_key_ +
                        "; entries are sorted by the bytes of their paths");
        }
        count_entries(1, key, key);
        if (selection_->holds(entry)) batch.push_back(std::move(entry));
    }
    if (ended_ && !is_damaged()) frame_.read_ending(count_);
}

void ManifestReader::skip_damage(const Failure& cause, JsonStream::Place start) {
    constexpr std::size_t most_messages = 100;
    JsonStream& stream = frame_.stream();
    stream.go_back(start);
    stream.skip_byte();  // the line break before the entry
    const std::uint64_t first_line = stream.place().line;
    const std::string_view message = cause.what();
    ended_ = !stream.skip_to("\n{\"path\":");
    // A manifest that merely ends too soon was never whole, and nothing of it is to be salvaged.
    if (ended_ && !is_damaged() && message.ends_with("cut short"))
        throw JsonStream::Malformed(cause.what());
    if (gaps_.empty() || !gaps_.back().second.empty()) gaps_.emplace_back(last_key_, "");
    if (gaps_.size() > most_messages) return;
    const std::uint64_t last_line = stream.place().line;
    const std::string lines =
        ended_ ? "all from line " + std::to_string(first_line) + " on is"
        : last_line > first_line
            ? "lines " + std::to_string(first_line) + " to " + std::to_string(last_line) + " are"
            : "line " + std::to_string(first_line) + " is";
    on_damage_(Severity::error, std::string(message) + "; " + lines + " damaged, and left out" +
                                    std::string(header().parity ? repair_hint : ""));
}

bool ManifestReader::may_have_lost(const Entry& entry) const {
    if (gaps_.empty()) return false;
    const std::string key = entry.order_key();
    const auto after = std::partition_point(gaps_.begin(), gaps_.end(),
                                            [&](const auto& gap) { return gap.first < key; });
    return after != gaps_.begin() && (after[-1].second.empty() || key < after[-1].second);
}

Entries ManifestReader::next_batch() {
    Entries batch;
    while (batch.empty() && !ended_) {
        if (auto block = next_block()) {
            frame_.stream().count_lines(block->count);
            count_entries(block->count, block->first_key, std::move(block->last_key));
            batch = std::move(block->selected);
        } else {
            read_from_stream(batch);
        }
    }
    return batch;
}

void ManifestReader::scan_records(const std::function<void(const Entry&)>& visit) {
    ManifestReader again(input_, executor_);
    if (on_damage_) again.tolerate_damage(say_nothing);
    for (Entries batch; !(batch = again.next_batch()).empty();) {
        for (const Entry& entry : batch) visit(entry);
    }
}

std::optional<Entry> ManifestReader::next() {
    if (taken_ == batch_.size()) {
        batch_ = next_batch();
        taken_ = 0;
    }
    if (batch_.empty()) return std::nullopt;
    return std::move(batch_[taken_++]);
}

}  // namespace fhash
