fn main() -> std::process::ExitCode {
    huntproof::main()
}
