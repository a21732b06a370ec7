#pragma once

#include <unistd.h>

#include "app/coreutils/gnu_output.hpp"
#include "pipeline/file_feed.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash::coreutils {

struct NamedFile {
    std::string name;
    /// Null if the item only keeps its place in the order.
    const Algorithm* algorithm = nullptr;
    ReadResult result;

    const Digest& digest() const { return result.checksums[0].digest; }
};

/// Hashes whatever is named. Regular files share the lanes; anything whose content depends on when
/// it is read waits for its turn, so that the results are those of a program that reads one by one.
template <std::derived_from<NamedFile> Item>
class NamedFiles {
public:
    NamedFiles(const Algorithm& algorithm, GnuOutput& out, std::function<void(const Item&)> deliver)
        : out_(out), deliver_(std::move(deliver)) {
        context_.choice(algorithm);  // so that its warnings come on this thread
        pipeline_.on_tick = [this] { out_.flush(); };
    }

    /// "-" is standard input.
    void hash(const std::string& name, const Algorithm& algorithm, Item item = {}) {
        item.name = name;
        item.algorithm = &algorithm;
        pass(std::move(item));
    }

    /// Delivers `item` in its place among the files.
    void pass(Item item) { pipeline_.add(std::move(item)); }

    /// Delivers and prints all that is outstanding. More may be submitted afterwards.
    void finish() {
        pipeline_.finish();
        out_.flush();
    }

private:
    /// The pipeline looks at a listed name before it opens it, and opens only regular files.
    bool must_be_read_in_turn(const Item& item) const {
        const auto& status = item.result.status;
        return item.name == "-" || (status && (status->type != FileType::file ||
                                               (output_ && status->id == output_->id)));
    }

    void deliver(Item& item) {
        if (item.algorithm != nullptr && must_be_read_in_turn(item)) {
            out_.flush();
            const bool is_input = item.name == "-";
            Ticket ticket{
                {{item.name}, is_input ? Access::standard_input : Access::stream, *item.algorithm}};
            FileFeed::read_stream(context_, ticket);
            item.result = std::move(ticket.result);
            if (is_input && item.result.error) out_.note_input_error(*item.result.error);
        }
        deliver_(item);
    }

    void relay(Severity severity, const std::string& text) {
        if (severity == Severity::error) out_.fail(text);
        if (severity == Severity::warning) out_.say(text);
    }

    GnuOutput& out_;
    std::function<void(const Item&)> deliver_;
    Result<FileStatus> output_ =
        status_of(STDOUT_FILENO);  // among the files in `sha256sum * >SUMS`
    ReadContext context_{
        {}, [this](Severity severity, const std::string& text) { relay(severity, text); }};
    Executor executor_{context_};
    Pipeline<Item, Delivered<Item>> pipeline_{
        executor_,
        {.request =
             [](Item& item, Workspace&, ReadRequests& requests) {
                 if (item.algorithm != nullptr && item.name != "-")
                     requests.push_back({{item.name}, Access::listed, *item.algorithm});
             },
         .conclude =
             [](Item& item, std::span<Ticket> reads, Delivered<Item>& items) {
                 if (!reads.empty()) item.result = std::move(reads.front().result);
                 items.push_back(std::move(item));
             },
         .deliver =
             [this](Delivered<Item>& items) {
                 for (Item& item : items) deliver(item);
             }}};
};

}  // namespace fhash::coreutils
