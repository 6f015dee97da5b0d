/// Typesetting and parsing allocate heavily, and often free on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    huntproof::main()
}
