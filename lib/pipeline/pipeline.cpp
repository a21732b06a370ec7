#include "pipeline/pipeline.hpp"

#include "pipeline/stream.hpp"

namespace fhash {
namespace {

// What finished results may occupy while they wait behind a huge file.
constexpr std::size_t window_memory = 32 * mib;
constexpr std::size_t path_memory = 160;  // a guess at what a job holds on the heap
constexpr std::size_t batch_size = 16;
constexpr std::size_t unopened_per_job = 256;

bool is_stream(const FileJob& job) {
    return job.source == FileJob::Source::stream || job.source == FileJob::Source::standard_input;
}

}  // namespace

UntypedPipeline::UntypedPipeline(ReadContext& context, std::size_t job_size,
                                 std::function<void(FileJob&)> deliver)
    : context_(context),
      deliver_(std::move(deliver)),
      window_limit_(window_memory / (sizeof(Ticket) + job_size + path_memory)),
      queue_(context),
      worker_(context, queue_),
      threads_([this] { work_until_closed(); }) {}

UntypedPipeline::~UntypedPipeline() { queue_.close(); }

void UntypedPipeline::submit(std::unique_ptr<FileJob> job) {
    if (stopped_) return;
    const Algorithm* const algorithm = job->algorithm;
    if (algorithm != nullptr && std::exchange(last_algorithm_, algorithm) != algorithm) {
        context_.choice(*algorithm);  // so that its warnings and errors come on this thread
    }
    Ticket& ticket = window_.emplace_back(std::move(job));
    if (algorithm == nullptr || is_stream(*ticket.job)) {
        ticket.done = true;
    } else {
        batch_.push_back(&ticket);
        // One small file is done before a thread could start.
        threads_.grow_to(
            std::min(context_.jobs() - 1, algorithm->merkle ? SIZE_MAX : files_submitted_));
        ++files_submitted_;
    }
    if (batch_.size() >= batch_size) {
        post_batch();
        worker_.work(false);  // what this thread already holds may be the next result
    }
    deliver_ready();
    while (!stopped_ && (window_.size() >= window_limit_ ||
                         queue_.unopened() >= unopened_per_job * context_.jobs()))
        help();
}

bool UntypedPipeline::finish() {
    while (!stopped_ && !window_.empty()) help();
    return window_.empty();
}

void UntypedPipeline::post_batch() {
    if (!batch_.empty()) queue_.post_unopened(batch_);
    batch_.clear();
}

void UntypedPipeline::help() {
    post_batch();
    if (!worker_.work()) queue_.wait(&window_.front());
    queue_.rethrow_failure();
    deliver_ready();
    if (on_tick) on_tick();
}

void UntypedPipeline::deliver_ready() {
    while (!stopped_ && !window_.empty() && window_.front().done) {
        FileJob& job = *window_.front().job;
        // Streams are read in their turn: one writer may be feeding several in order.
        if (job.algorithm != nullptr && is_stream(job)) hash_stream(context_, job);
        deliver_(job);
        window_.pop_front();
    }
}

void UntypedPipeline::work_until_closed() {
    try {
        Worker worker(context_, queue_);
        while (!queue_.closed()) {
            if (!worker.work()) queue_.wait();
        }
    } catch (...) {
        queue_.close(std::current_exception());
    }
}

}  // namespace fhash
