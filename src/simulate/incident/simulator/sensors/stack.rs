//! The calls that lead one process to open another, innermost first, as Sysmon writes them.

use std::fmt::Write;

use crate::simulate::incident::simulator::activity::Process;

const NTDLL: &str = r"C:\Windows\SYSTEM32\ntdll.dll";
const KERNEL_BASE: &str = r"C:\Windows\System32\KERNELBASE.dll";
const RPC: &str = r"C:\Windows\System32\RPCRT4.dll";
/// These answer other processes, on a thread of the pool.
const RPC_SERVERS: [&str; 4] = ["lsasrv.dll", "lsm.dll", "rpcss.dll", "services.exe"];

/// `through` is the library that makes the call.
pub(super) fn call_trace(source: &Process, through: &str) -> String {
    let mut trace = format!("{NTDLL}+9d4c4");
    // A call lies at the same place in a file wherever that file runs, and a path's calls lie near each other.
    let mut calls = |file: &str, least: u64, most: u64| {
        let seed = file
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |seed, byte| (seed ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let (mut bits, region) = (seed, 0x1000 + (seed >> 20) % 0x5_0000);
        for _ in 0..least + (seed >> 50) % (most - least + 1) {
            bits = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
            let spread = if bits & 3 == 0 { 0x6_0000 } else { 0x3000 };
            _ = write!(trace, "|{file}+{:x}", region + (bits >> 8) % spread);
        }
    };
    calls(KERNEL_BASE, 1, 1);
    let is_direct = through.eq_ignore_ascii_case("KERNELBASE.dll");
    if !is_direct {
        calls(&format!(r"C:\Windows\system32\{through}"), 2, 5);
    }
    let caller = if is_direct { source.name() } else { through };
    if is_direct || !RPC_SERVERS.contains(&caller) {
        let is_host = source.name() == "svchost.exe";
        calls(&source.image, if is_host { 1 } else { 3 }, if is_host { 1 } else { 6 });
        if is_host {
            calls(r"C:\Windows\System32\sechost.dll", 1, 1);
        }
    }
    if RPC_SERVERS.contains(&caller) {
        calls(RPC, 9, 11);
        calls(NTDLL, 2, 2);
    }
    trace + r"|C:\Windows\System32\KERNEL32.DLL+17344|C:\Windows\SYSTEM32\ntdll.dll+526b1"
}
