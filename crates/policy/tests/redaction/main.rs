//! What is scrubbed, and what is left alone.

#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod classes;
mod credentials;
mod properties;

use cloche_policy::redaction::{Redaction, Scrubber};

fn scrubber(spec: &str) -> Scrubber {
    serde_yaml::from_str::<Redaction>(spec).unwrap().scrubber()
}
