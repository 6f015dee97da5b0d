//! The two functions that libFuzzer calls. `fuzz/run` links them with it, and with the library.
#![no_main]

use std::ffi::c_int;
use std::sync::LazyLock;

use huntproof::fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});

#[unsafe(no_mangle)]
extern "C" fn LLVMFuzzerInitialize() -> c_int {
    let (seeds, corpus) = ((TARGET.seeds)(), std::env::var("FUZZ_CORPUS"));
    for (number, seed) in seeds.iter().enumerate() {
        assert!((TARGET.run)(seed), "seed {number} is refused");
        if let Ok(corpus) = &corpus {
            std::fs::write(format!("{corpus}/seed-{number}"), seed).expect("the corpus is a folder");
        }
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer gives `length` readable bytes, and never a null pointer.
    (TARGET.run)(unsafe { std::slice::from_raw_parts(data, length) });
    0
}
