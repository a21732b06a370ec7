#include "repair/disputes.hpp"

#include <algorithm>

namespace fhash::repair {
namespace {

constexpr std::uint64_t most_combinations = 6561;  // three variants for each choice

std::size_t votes_for(const Dispute& dispute, const std::string& variant) {
    return std::count(dispute.readings.begin(), dispute.readings.end(), variant);
}

std::vector<std::string> readable(const Dispute& dispute) {
    std::vector<std::string> texts;
    for (const auto& reading : dispute.readings) {
        if (reading) texts.push_back(*reading);
    }
    return texts;
}

std::optional<std::string> majority_by_bytes(const std::vector<std::string>& texts) {
    std::string majority = texts.front();
    for (std::size_t i = 0; i < majority.size(); ++i) {
        const auto has_majority = [&](const std::string& text) {
            return 2 * std::count_if(
                           texts.begin(), texts.end(),
                           [&](const std::string& other) { return other[i] == text[i]; }) >
                   std::ssize(texts);
        };
        const auto winner = std::find_if(texts.begin(), texts.end(), has_majority);
        if (winner == texts.end()) return std::nullopt;
        majority[i] = (*winner)[i];
    }
    return majority;
}

std::vector<Dispute> joined_into_runs(const std::vector<Dispute>& blocks) {
    const auto same_are_readable = [](const Dispute& a, const Dispute& b) {
        return std::equal(
            a.readings.begin(), a.readings.end(), b.readings.begin(),
            [](const auto& x, const auto& y) { return x.has_value() == y.has_value(); });
    };
    std::vector<Dispute> runs;
    for (const Dispute& block : blocks) {
        if (runs.empty() || runs.back().end() != block.offset ||
            !same_are_readable(runs.back(), block)) {
            runs.push_back(block);
            continue;
        }
        for (std::size_t i = 0; i < block.readings.size(); ++i) {
            if (auto& reading = runs.back().readings[i]) *reading += block.readings[i].value_or("");
        }
    }
    return runs;
}

/// It stops once there are too many.
std::vector<Dispute> split_into_bytes(const std::vector<Dispute>& blocks) {
    std::vector<Dispute> parts;
    for (const Dispute& block : blocks) {
        const std::vector<std::string> texts = readable(block);
        const auto is_agreed = [&](std::size_t i) {
            return std::all_of(texts.begin(), texts.end(),
                               [&](const std::string& text) { return text[i] == texts[0][i]; });
        };
        for (std::size_t begin = 0, end = 0;
             begin < texts[0].size() && parts.size() <= most_choices; begin = end + 1) {
            for (end = begin; end < texts[0].size() && !is_agreed(end);) ++end;
            if (end == begin) continue;
            Dispute& part = parts.emplace_back(Dispute{block.offset + begin});
            for (const std::string& text : texts)
                part.readings.emplace_back(text.substr(begin, end - begin));
        }
    }
    return parts;
}

}  // namespace

std::uint64_t Dispute::end() const {
    std::size_t size = 0;
    for (const auto& reading : readings) size = reading ? reading->size() : size;
    return offset + size;
}

std::vector<std::string> Dispute::variants() const {
    std::vector<std::string> texts = readable(*this);
    std::stable_sort(texts.begin(), texts.end(), [&](const std::string& a, const std::string& b) {
        return votes_for(*this, a) > votes_for(*this, b);
    });
    if (auto majority = majority_by_bytes(texts)) texts.insert(texts.begin(), std::move(*majority));
    std::vector<std::string> distinct;
    for (std::string& text : texts) {
        if (std::find(distinct.begin(), distinct.end(), text) == distinct.end())
            distinct.push_back(std::move(text));
    }
    return distinct;
}

bool Dispute::has_winner() const {
    const std::vector<std::string> all = variants();
    return all.size() == 1 || votes_for(*this, all[0]) != votes_for(*this, all[1]);
}

std::vector<Choices> ways_to_choose(const std::vector<Dispute>& blocks) {
    std::vector<Choices> ways;
    const auto add = [&](const std::vector<Dispute>& disputes) {
        if (disputes.empty() || disputes.size() > most_choices) return false;
        Choices choices;
        for (const Dispute& dispute : disputes)
            choices.push_back({dispute.offset, dispute.variants()});
        if (combinations_of(choices) > most_combinations) return false;
        ways.push_back(std::move(choices));
        return true;
    };
    if (!add(blocks)) {
        std::vector<Dispute> ties;
        std::copy_if(blocks.begin(), blocks.end(), std::back_inserter(ties),
                     [](const Dispute& block) { return !block.has_winner(); });
        if (!add(ties)) add(joined_into_runs(ties));
    }
    if (const auto parts = split_into_bytes(blocks); parts.size() > blocks.size()) add(parts);
    return ways;
}

std::uint64_t combinations_of(const Choices& choices) {
    std::uint64_t count = 1;
    for (const Choice& choice : choices) count *= choice.variants.size();
    return count;
}

std::vector<std::string_view> combination(const Choices& choices, std::uint64_t number) {
    std::vector<std::string_view> chosen;
    for (const Choice& choice : choices) {
        chosen.emplace_back(choice.variants[number % choice.variants.size()]);
        number /= choice.variants.size();
    }
    return chosen;
}

}  // namespace fhash::repair
