//! The same program as `cloche`. Cargo rebuilds only a package's own binaries for its tests, so
//! with this one they never run a stale build.

fn main() -> std::process::ExitCode {
    cloche::main()
}
