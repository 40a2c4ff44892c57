fn main() -> std::process::ExitCode {
    cloche::main()
}
