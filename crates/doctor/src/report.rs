//! Prints each finding as it is made.

use std::fmt::Display;
use std::process::ExitCode;

use cloche_process::print;
use serde_json::Value;

const MAX_CHARS: usize = 1000;

#[derive(Default)]
pub(crate) struct Report {
    failures: usize,
    warnings: usize,
}

/// What is wrong, and how to fix it.
pub(crate) struct Problem(String, String);

pub(crate) fn problem(what: impl Display, fix: impl Display) -> Problem {
    Problem(what.to_string(), fix.to_string())
}

pub(crate) fn causes(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Report {
    pub fn ok(&mut self, check: &str, found: impl Display) {
        line("ok", check, found);
    }

    /// For what leaves sessions working.
    pub fn warn(&mut self, check: &str, what: impl Display, fix: impl Display) {
        self.warnings += 1;
        line("warn", check, what);
        line("", "to fix", fix);
    }

    pub fn fail(&mut self, check: &str, what: impl Display, fix: impl Display) {
        self.failures += 1;
        line("FAIL", check, what);
        line("", "to fix", fix);
    }

    /// For a step that later ones need.
    pub fn need<T>(&mut self, check: &str, outcome: Result<T, Problem>) -> Option<T> {
        outcome.map_err(|Problem(what, fix)| self.fail(check, what, fix)).ok()
    }

    pub fn note(&mut self, check: &str, outcome: Result<impl Display, Problem>) -> Option<()> {
        self.need(check, outcome).map(|found| self.ok(check, found))
    }

    pub fn finish(self) -> ExitCode {
        print(format_args!("\nFailures: {}. Warnings: {}.", self.failures, self.warnings));
        if self.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

/// Much of the text comes from a server, and must not steer the terminal or pass for a finding.
fn line(mark: &str, check: &str, text: impl Display) {
    let line = format!("{mark:<4}  {check}: {text}");
    let plain = line.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    print(String::from_iter(plain.take(MAX_CHARS)).trim_end());
}
