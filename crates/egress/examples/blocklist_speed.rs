//! Measures how a blocklist's load time, memory and lookups grow with its size. Linux only.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use cloche_policy::Host;
use cloche_policy::blocklist::Blocklist;

const LOOKUPS: u32 = 200_000;

fn main() -> Result<(), Box<dyn Error>> {
    let unlisted = (0..LOOKUPS).map(|n| format!("www.shop-{n}.example.org").parse());
    let unlisted: Vec<Host> = unlisted.collect::<Result<_, _>>()?;
    for entries in [10, 1_000_000] {
        let text: String = (0..entries).map(|n| format!("0.0.0.0 ads-{n}.example.com\n")).collect();
        let (before, start) = (resident_kib()?, Instant::now());
        let list = Blocklist::parse(text.as_bytes())?;
        let (load, kib) = (start.elapsed(), resident_kib()?.saturating_sub(before));
        let pass = |_| {
            let start = Instant::now();
            black_box(unlisted.iter().filter(|host| list.holds(host)).count());
            start.elapsed() / LOOKUPS
        };
        let lookup = (0..5).map(pass).min().unwrap_or_default();
        println!(
            "{entries} entries: load {load:.1?}, {kib} KiB, {lookup:.0?} a lookup (best of 5)"
        );
    }
    Ok(())
}

fn resident_kib() -> Result<u64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
