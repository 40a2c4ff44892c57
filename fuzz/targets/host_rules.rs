//! A rule and a host have one normal form each, and a rule matches only what it spells.

#![no_main]

use cloche_policy::{Host, HostPattern, Target, web_url};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((rule, asked)) = input.split_once('\n') else { return };
    let of_url = web_url(asked).ok().map(|url| Target::of_url(&url).expect("a checked address"));
    let targets = Vec::from_iter(of_url.into_iter().chain(asked.parse().ok()));
    for target in &targets {
        assert_eq!(target.to_string().parse().as_ref(), Ok(target));
    }
    let Ok(rule) = rule.parse::<HostPattern>() else { return };
    let written = rule.to_string();
    assert_eq!(written.parse().as_ref(), Ok(&rule));
    for host in targets.into_iter().map(|target| target.host).chain(asked.parse::<Host>().ok()) {
        let name = host.to_string();
        assert_eq!(name.parse().as_ref(), Ok(&host));
        match written.strip_prefix('*') {
            Some("") => assert!(!(rule.matches(&host) && host.is_localhost())),
            Some(ending) => assert_eq!(rule.matches(&host), name.ends_with(ending)),
            None => assert_eq!(rule.matches(&host), name == written),
        }
    }
});
