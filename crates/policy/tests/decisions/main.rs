//! The policy's decisions, as tables and as properties.

#![allow(clippy::unwrap_used, reason = "tests")]

mod actions;
mod addresses;
mod audit_mode;
mod blocklists;
mod effects;
mod flows;
mod hosts;
mod inspection;
mod kinds;
mod names;
mod owners;
mod requests;
mod suggestions;
mod values;

use cloche_policy::risk::{Evidence, Initiator, Source};
use cloche_policy::{Content, Placement, Policy, RequestClass, Target, web_url};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A policy named `shop` with this `egress`, in YAML.
fn policy(egress: &str) -> Policy {
    let egress = serde_yaml::from_str(egress).unwrap();
    Policy { name: "shop".into(), egress, ..Policy::default() }
}

fn allows(policy: &Policy, url: &str, placement: Placement) -> bool {
    let target = web_url(url).and_then(|url| Target::of_url(&url));
    target.is_ok_and(|target| policy.route(&target, placement).is_ok())
}

/// A policy with this whole spec, in YAML.
fn spec(yaml: &str) -> Policy {
    serde_yaml::from_str(yaml).unwrap()
}

fn url(text: &str) -> url::Url {
    text.parse().unwrap()
}

/// What the rules and then the mode make of a request of the agent's. None if it is refused.
fn class_of(policy: &Policy, method: &str, address: &str, body: &str) -> Option<RequestClass> {
    let (url, source) = (&url(address), &Source::default());
    let content_type = if body.starts_with(['{', '[']) { "application/json" } else { "" };
    let content = &Content::of_request(url, content_type, body.as_bytes(), true);
    let request = Evidence { method, url, content, source, initiator: Initiator::Agent };
    let class = policy.check_request(&request).ok()?;
    (class != RequestClass::Write || policy.check_write(&request).is_ok()).then_some(class)
}
