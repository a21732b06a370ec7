// An error on one file is a value, stored with its entry; an exception ends the run.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace fhash {

struct Error {
    int code = 0;  // errno, or 0 when the cause is not the system's
    std::string message;

    static Error system(int code);
    /// The failure of the system call that has just returned.
    static Error last();

    bool is_absence() const;
};

/// Ends the run with exit code 2.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    Failure(std::string_view subject, const Error& cause)
        : std::runtime_error(std::string(subject) + ": " + cause.message), code_(cause.code) {}

    /// As in Error.
    int code() const { return code_; }

private:
    int code_ = 0;
};

/// Ends the run with exit code 3: a manifest's signature or generation is not acceptable.
class Untrusted : public Failure {
public:
    using Failure::Failure;
};

template <class Value>
class [[nodiscard]] Result {
public:
    Result(Value value) : outcome_(std::move(value)) {}
    Result(Error error) : outcome_(std::move(error)) {}

    explicit operator bool() const { return outcome_.index() == 0; }
    Value& operator*() { return std::get<0>(outcome_); }
    const Value& operator*() const { return std::get<0>(outcome_); }
    Value* operator->() { return &**this; }
    const Value* operator->() const { return &**this; }
    const Error& error() const { return std::get<1>(outcome_); }

    /// Returns the value, or throws the error as a fatal Failure.
    Value or_fail(std::string_view subject) && {
        if (!*this) throw Failure(subject, error());
        return std::move(**this);
    }

private:
    std::variant<Value, Error> outcome_;
};

}  // namespace fhash
