#pragma once

#include <nlohmann/json_fwd.hpp>

#include "lists/list_algorithms.hpp"
#include "lists/list_lines.hpp"
#include "text/json_stream.hpp"

namespace fhash {

class JsonFields;

/// The lists that are JSON: what `aws s3api list-objects-v2`, `rclone lsjson --hash` and
/// PowerShell's `Get-FileHash | ConvertTo-Json` print. Each has an object for every file.
class JsonList {
public:
    static bool is_in(Input& input);

    /// `lines` is for warnings.
    JsonList(Input& input, ListAlgorithms& algorithms, const ListLines* lines = nullptr);

    /// Anything wrong throws a Failure with the position, as does the end of a partial listing.
    std::optional<Listed> next();

private:
    enum class Place { start, in_array, in_contents, ended };

    std::optional<Listed> start();
    bool find_contents(bool is_first);
    void end();
    std::optional<Listed> read_item();
    std::optional<Listed> of_s3(const JsonFields& fields);
    std::optional<Listed> of_rclone(const JsonFields& fields, const nlohmann::json& item);
    Listed of_powershell(const JsonFields& fields);

    std::string name_;
    JsonStream stream_;
    ListAlgorithms& algorithms_;
    const ListLines* lines_;
    bool is_s3_response_;
    Place place_ = Place::start;
    bool is_first_ = true;
    std::string why_partial_;
    std::uint64_t line_of_folder_ = 0;  // the first that rclone lists
    bool has_nested_paths_ = false;
};

}  // namespace fhash
