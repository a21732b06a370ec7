#include <fmt/core.h>

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/progress_bar.hpp"
#include "base/text.hpp"
#include "hash/kernel_choice.hpp"
#include "hash/timing.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

using kernels::Kernel;

constexpr std::size_t headline_set = 1;  // the set for which the table has room to say more
constexpr std::size_t long_message = workloads.size() - 1;

struct Contender {
    const Algorithm* algorithm;
    Kernel kernel;
    bool shown;  // or else timed only for others to be compared with
    std::array<double, workloads.size()> speeds{};

    bool portable() const { return kernel.compress == algorithm->portable; }
    bool serial_sha256() const { return algorithm == &sha256() && kernel.lanes == 1; }
};

/// Null for the sizes that SHA-2 does not come in.
const Algorithm* sha2_of_same_size(const Algorithm& algorithm) {
    return find_algorithm("sha" + std::to_string(8 * algorithm.digest_size));
}

/// A null algorithm or an empty kernel name means all of them.
std::vector<Contender> choose_contenders(const Algorithm* only, const std::string& only_kernel) {
    std::vector<Contender> contenders;
    bool any_shown = false;
    for (const Algorithm& algorithm : algorithms()) {
        for (const Kernel& kernel : kernels_of(algorithm)) {
            const bool shown = (only == nullptr || only == &algorithm) &&
                               (only_kernel.empty() || only_kernel == kernel.name);
            const Contender contender{&algorithm, kernel, shown};
            const bool yardstick =
                contender.serial_sha256() ||
                (only != nullptr && sha2_of_same_size(*only) == &algorithm && contender.portable());
            if (!kernel.supported() || !(shown || yardstick)) continue;
            contenders.push_back(contender);
            any_shown |= shown;
        }
    }
    // Forcing the kernel fails with the reason, and names those that would do.
    if (!any_shown) kernel_hasher(only != nullptr ? *only : sha256(), only_kernel);
    return contenders;
}

struct Figures {
    double megabytes_per_second;
    std::optional<double> cycles_per_byte;
    std::optional<double> relative;
};

class Results {
public:
    Results(std::vector<Contender> contenders, Seconds budget) : timed_(std::move(contenders)) {
        std::vector<Hasher> hashers;
        hashers.reserve(timed_.size());
        for (const Contender& c : timed_)
            hashers.push_back(kernel_hasher(*c.algorithm, c.kernel.name));
        const Timings timings = time_in_turn(hashers, workloads, budget);
        cycles_per_second_ = timings.cycles_per_second;
        rounds_ = timings.speeds.front().front().size();
        for (std::size_t c = 0; c < timed_.size(); ++c) {
            for (std::size_t load = 0; load < workloads.size(); ++load) {
                timed_[c].speeds[load] = timings.median(c, load);
            }
            if (timed_[c].serial_sha256() &&
                timed_[c].speeds[long_message] > serial().speeds[long_message]) {
                serial_ = c;
            }
            if (timed_[c].shown) shown_.push_back(timed_[c]);
        }
    }

    const std::vector<Contender>& shown() const { return shown_; }
    std::size_t rounds() const { return rounds_; }
    std::optional<double> cycles_per_second() const { return cycles_per_second_; }
    /// The fastest SHA-256 kernel with one lane.
    const Contender& serial() const { return timed_[serial_]; }

    Figures against_serial(const Contender& contender, std::size_t load) const {
        return figures(contender, load, &serial());
    }

    /// For the long message, against portable code.
    Figures against_sha2(const Contender& contender) const {
        const Algorithm* sha2 = sha2_of_same_size(*contender.algorithm);
        const auto found = std::find_if(timed_.begin(), timed_.end(), [&](const Contender& other) {
            return other.algorithm == sha2 && other.portable();
        });
        return figures(contender, long_message, found == timed_.end() ? nullptr : &*found);
    }

private:
    Figures figures(const Contender& contender, std::size_t load, const Contender* other) const {
        const double speed = contender.speeds[load];
        Figures result{speed / 1e6};
        if (cycles_per_second_) result.cycles_per_byte = *cycles_per_second_ / speed;
        if (other != nullptr) result.relative = speed / other->speeds[load];
        return result;
    }

    std::vector<Contender> timed_;
    std::vector<Contender> shown_;
    std::size_t serial_ = 0;  // portable SHA-256 comes first, and is always timed
    std::size_t rounds_ = 0;
    std::optional<double> cycles_per_second_;
};

void add_figures(JsonObject& object, const Figures& figures) {
    const auto add = [&](std::string_view key, std::optional<double> value) {
        value ? object.real(key, *value) : object.null(key);
    };
    add("mb_per_second", figures.megabytes_per_second);
    add("cycles_per_byte", figures.cycles_per_byte);
    add("relative", figures.relative);
}

std::string as_json(const Results& results) {
    std::vector<JsonObject> rows;
    std::vector<JsonObject> comparison;
    for (const Contender& contender : results.shown()) {
        for (std::size_t load = 0; load < workloads.size(); ++load) {
            add_figures(rows.emplace_back()
                            .text("algorithm", contender.algorithm->name)
                            .text("kernel", contender.kernel.name)
                            .number("lanes", contender.kernel.lanes)
                            .text("workload", workloads[load].name)
                            .number("message_bytes", workloads[load].message_size)
                            .number("working_set_bytes", workloads[load].set_size),
                        results.against_serial(contender, load));
        }
        if (!contender.portable()) continue;
        add_figures(comparison.emplace_back()
                        .text("algorithm", contender.algorithm->name)
                        .number("bits", 8 * contender.algorithm->digest_size),
                    results.against_sha2(contender));
    }
    JsonObject report;
    report.text("cpu", kernels::cpu_model());
    if (const auto rate = results.cycles_per_second()) {
        report.object("clock", JsonObject().text("name", "tsc").real("mhz", *rate / 1e6));
    } else {
        report.null("clock");
    }
    return report.number("rounds", results.rounds())
        .text("serial_sha256", results.serial().kernel.name)
        .objects("results", rows)
        .objects("comparison", comparison)
        .line();
}

std::string cell(std::optional<double> value, int width, int decimals) {
    return value ? fmt::format("{:{}.{}f}", *value, width, decimals)
                 : fmt::format("{:>{}}", '-', width);
}

std::string label(std::string_view name) { return fmt::format("{:14.14}", name); }

std::string cost_cells(const Figures& figures) {
    return cell(figures.cycles_per_byte, 7, 2) + cell(figures.relative, 7, 2);
}

std::string long_message_cells(const Figures& figures) {
    return cell(figures.megabytes_per_second, 9, 0) + cost_cells(figures) + '\n';
}

std::string legend(const Results& results) {
    std::string text = "CPU:  " + printable(kernels::cpu_model()) +
                       "\nMB/s: on one core, the median of " + counted(results.rounds(), "round") +
                       "\nc/B:  ";
    if (const auto rate = results.cycles_per_second()) {
        text += fmt::format(
            "cycles per byte of the time-stamp counter ({:.0f} MHz), not of the core", *rate / 1e6);
    } else {
        text += "not known, as no cycle counter can be read here";
    }
    return text + "\nx:    speed relative to serial SHA-256 (" +
           std::string(results.serial().kernel.name) + ")\n";
}

std::string kernel_table(const Results& results, const Console& console) {
    std::string text = "\n" + label("") +
                       " 4 KiB messages, MB/s by set      256K set       one long message\n" +
                       label("");
    for (const Workload& load : std::span(workloads).first(long_message)) {
        text += fmt::format("{:>7}", load.name);
    }
    text += "    c/B      x     MB/s    c/B      x\n";
    const Algorithm* current = nullptr;
    for (const Contender& contender : results.shown()) {
        const Algorithm& algorithm = *contender.algorithm;
        if (kernels_of(algorithm).size() == 1) {
            text += console.paint(Colour::bold, label(algorithm.name));
        } else {
            if (current != &algorithm) text += console.paint(Colour::bold, algorithm.name) + '\n';
            text += label("  " + std::string(contender.kernel.name));
        }
        current = &algorithm;
        for (std::size_t load = 0; load < long_message; ++load) {
            text += cell(results.against_serial(contender, load).megabytes_per_second, 7, 0);
        }
        text += cost_cells(results.against_serial(contender, headline_set)) +
                long_message_cells(results.against_serial(contender, long_message));
    }
    return text;
}

std::string comparison_table(const Results& results) {
    std::string rows;
    for (const Contender& contender : results.shown()) {
        if (!contender.portable()) continue;
        rows += label(contender.algorithm->name) +
                cell(8 * contender.algorithm->digest_size, 7, 0) +
                long_message_cells(results.against_sha2(contender));
        // A library may choose vector code of its own, so its row must not pass for plain C++.
        if (const std::string_view library = contender.algorithm->library; !library.empty())
            rows.insert(rows.size() - 1, "  from " + std::string(library));
    }
    if (rows.empty()) return "";
    return "\nPortable code on one long message; x is relative to SHA-2 of the same size\n" +
           label("") + "   bits     MB/s    c/B      x\n" + rows;
}

class Bench final : public Command {
public:
    Options options() override {
        return {
            algorithm_option(algorithm_),
            kernel_option(kernel_),
            parsed("--for", budget_, parse_duration),
            flag("--json", json_),
        };
    }

    Exit run(Operands /*operands*/, Console& console) override {
        Progress progress;
        std::optional<ProgressBar> bar;
        if (console.wants_progress())
            bar.emplace(console, progress, ProgressBar::Goal{.time_limit = budget_});
        const Results results(choose_contenders(algorithm_, kernel_), budget_);
        bar.reset();
        console.print(json_ ? as_json(results)
                            : legend(results) + kernel_table(results, console) +
                                  comparison_table(results));
        return Exit::clean;
    }

private:
    const Algorithm* algorithm_ = nullptr;
    std::string kernel_;
    Seconds budget_{3};
    bool json_ = false;
};

}  // namespace

extern const CommandInfo bench_command{"bench", "",
                                       "Time the algorithms and kernels on this machine",
                                       R"(  fhash bench
  fhash bench -a sha256 --for 30s
  fhash bench --kernel portable --json
)",
                                       make_command<Bench>};

}  // namespace fhash::app
