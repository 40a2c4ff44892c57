//! `spec.limits`: how many sessions, and for how long.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text_form::{Invalid, quoted, serde_as_text};

/// How many sessions may run, and for how long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// How many sessions of this policy may run at once.
    #[schemars(range(max = 100_000))]
    pub max_sessions: u32,
    /// A session ends this long after it was created. A session may ask for less.
    pub ttl: Span,
    /// A session ends after this long without a tool call.
    pub idle_timeout: Span,
    /// A session is suspended after this long without a tool call. It replaces idleTimeout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspend_after: Option<Span>,
    /// How long one action may wait for its target or its page.
    pub action_timeout: Span,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_sessions: 20,
            ttl: Span::minutes(60),
            idle_timeout: Span::minutes(10),
            suspend_after: None,
            action_timeout: Span(Duration::from_secs(10)),
        }
    }
}

/// A length of time above zero and of at most a year, written as `90s` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(Duration);

impl Span {
    const MAX: Duration = Duration::from_secs(365 * 24 * 3600);

    pub(crate) const fn minutes(count: u64) -> Self {
        Self(Duration::from_secs(60 * count))
    }

    pub fn duration(self) -> Duration {
        self.0
    }
}

impl FromStr for Span {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // In lower case, "10M" is ten minutes, as its writer meant, and not ten months.
        match humantime::parse_duration(&text.to_lowercase()) {
            Ok(span) if span.as_millis() > 0 && span <= Self::MAX => {
                // Whole milliseconds, so that a span is the same once written and read again.
                Ok(Self(Duration::from_millis(span.as_millis() as u64)))
            }
            _ => Err(Invalid(format!(
                "{} is not a length of time from 1ms to 8760h. Write one such as 90s or 1h30m",
                quoted(text)
            ))),
        }
    }
}

/// Writes only the units that Kubernetes reads too.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut rest = self.0.as_millis();
        for (unit, millis) in [("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)] {
            if rest >= millis {
                write!(f, "{}{unit}", rest / millis)?;
                rest %= millis;
            }
        }
        Ok(())
    }
}

serde_as_text!(Span);
